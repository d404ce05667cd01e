const CACHE_LINE: usize = 64;

/// Starts to bring `values` into the second-level cache. A table's rows are read once and at
/// random, so without this each would be waited for in turn.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    for line in values.chunks(CACHE_LINE / size_of::<T>()) {
        // SAFETY: every x86-64 CPU has SSE, and a prefetch neither faults nor writes.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = line;
    }
}
