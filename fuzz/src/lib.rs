//! What the targets that read tables share. The checks themselves are in `crates/properties`.

pub fn prepare_to_read_tables() {
    // libFuzzer's hook would abort even at the panics that a reader catches in its library.
    drop(std::panic::take_hook());
    // Handing so little work to another thread costs more than doing it.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}
