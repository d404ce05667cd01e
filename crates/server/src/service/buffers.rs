//! A cap on the memory that all requests' bodies hold together.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::ServiceError;

pub struct Buffers {
    free_bytes: AtomicUsize,
}

/// One request's share, which is returned when this is dropped.
pub struct Reservation<'b> {
    buffers: &'b Buffers,
    bytes: usize,
}

impl Buffers {
    pub fn new(bytes: usize) -> Self {
        Self { free_bytes: bytes.into() }
    }

    pub fn reservation(&self) -> Reservation<'_> {
        Reservation { buffers: self, bytes: 0 }
    }
}

impl Reservation<'_> {
    /// Call it as bytes arrive, so that a client cannot hold memory by only announcing them.
    pub fn grow(&mut self, bytes: usize) -> Result<(), ServiceError> {
        let taken =
            self.buffers.free_bytes.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes));
        taken.map_err(|_| ServiceError::Overloaded)?;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.buffers.free_bytes.fetch_add(self.bytes, Relaxed);
        }
    }
}
