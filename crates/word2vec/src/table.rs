//! A table of vectors that all threads read and write at once.

use std::array;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rten_simd::Isa;
use rten_simd::ops::BitOps;

/// The values in a cache line, and in the widest SIMD vector.
pub const LINE: usize = 16;

/// Part of a thread's own copy of a row. A row is padded with zeros to whole lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Line(pub [f32; LINE]);

/// Threads copy rows out and back without locks. Now and then one overwrites another's step,
/// which gradient descent does not mind; the atomics make that race a defined one.
pub struct Table {
    lines: Vec<SharedLine>,
    dimension: usize,
}

#[repr(align(64))]
pub struct SharedLine([AtomicU64; LINE / 2]);

impl Table {
    pub fn new(rows: usize, dimension: usize, mut value: impl FnMut() -> f32) -> Self {
        let row_lines = dimension.div_ceil(LINE);
        let lines = (0..rows * row_lines).map(|line| {
            let columns = dimension - line % row_lines * LINE;
            let values: [f32; LINE] = array::from_fn(|at| if at < columns { value() } else { 0.0 });
            SharedLine(bytemuck::cast::<_, [u64; LINE / 2]>(values).map(AtomicU64::new))
        });
        Self { lines: lines.collect(), dimension }
    }

    #[inline(always)]
    pub fn row_lines(&self) -> usize {
        self.dimension.div_ceil(LINE)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[SharedLine] {
        &self.lines[row as usize * self.row_lines()..][..self.row_lines()]
    }

    #[inline(always)]
    pub fn prefetch(&self, isa: impl Isa, row: u32) {
        for line in self.row(row) {
            isa.f32().prefetch(std::ptr::from_ref(line).cast());
        }
    }

    /// Row after row, without the padding.
    pub fn into_values(self) -> Vec<f32> {
        let mut line = Line::default();
        let mut values = Vec::with_capacity(self.lines.len() * LINE);
        for row in self.lines.chunks(self.row_lines()) {
            let end = values.len() + self.dimension;
            for shared in row {
                shared.load(&mut line);
                values.extend(line.0);
            }
            values.truncate(end);
        }
        values
    }
}

impl SharedLine {
    #[inline(always)]
    pub fn load(&self, into: &mut Line) {
        for (shared, pair) in self.0.iter().zip(into.0.as_chunks_mut::<2>().0) {
            *pair = bytemuck::cast(shared.load(Relaxed));
        }
    }

    #[inline(always)]
    pub fn store(&self, line: &Line) {
        for (shared, &pair) in self.0.iter().zip(line.0.as_chunks::<2>().0) {
            shared.store(bytemuck::cast(pair), Relaxed);
        }
    }
}
