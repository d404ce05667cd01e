//! The allocator that the program installs. A fuzz target keeps the sanitiser's own.

pub use mimalloc::MiMalloc as Allocator;

// SAFETY: this is mimalloc's own signature, and any thread may call it at any time.
#[expect(unsafe_code, reason = "the mimalloc crate does not wrap this function")]
unsafe extern "C" {
    safe fn mi_collect(force: bool);
}

/// Gives the system what has been free for a second or so. mimalloc does that only in the course
/// of other work, so an idle server would keep the bytes of every model file that it has read.
pub fn return_unused_memory() {
    mi_collect(false);
}
