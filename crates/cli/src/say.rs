/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if the reader has gone,
/// which would lose a model that took minutes to train.
macro_rules! say {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}
pub(crate) use say;
