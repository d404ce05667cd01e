use std::mem;

use bytes::Bytes;

use crate::ModelError;
use crate::error::require;

/// Rows of vectors, held as int8 with a scale for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) width: usize,
    /// Each byte is an `i8`.
    pub(crate) values: Bytes,
    pub(crate) scales: Vec<f32>,
}

impl Table {
    /// Rounds rows of `width` values, laid end to end. A row that is not finite gets a scale
    /// that is not either, which validation refuses.
    pub fn quantise(rows: &[f32], width: usize) -> Self {
        let (mut values, mut scales) = (Vec::with_capacity(rows.len()), Vec::new());
        for row in rows.chunks_exact(width.max(1)) {
            let largest = row.iter().map(|value| value.abs()).max_by(f32::total_cmp);
            let scale = largest.unwrap_or(0.0) / f32::from(i8::MAX);
            values.extend(row.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()));
            scales.push(scale);
        }
        Self { width, values: values.into(), scales }
    }

    /// Adds the rows of `other`, which has the same width.
    pub fn append(&mut self, other: &Self) {
        // Neither conversion copies, unless the bytes are shared.
        let mut values = Vec::from(mem::take(&mut self.values));
        values.extend_from_slice(&other.values);
        self.values = values.into();
        self.scales.extend_from_slice(&other.scales);
    }

    pub(crate) fn check(&self, name: &str, rows: usize, width: usize) -> Result<(), ModelError> {
        require!(
            (self.rows(), self.width, Some(self.values.len()))
                == (rows, width, rows.checked_mul(width)),
            "its {name} table is not {rows} by {width}"
        );
        require!(
            self.scales.iter().all(|scale| scale.is_finite()),
            "its {name} table has a weight that is not finite"
        );
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// A row before its scale.
    #[inline(always)]
    pub fn values(&self, row: u32) -> &[i8] {
        bytemuck::cast_slice(&self.values[row as usize * self.width..][..self.width])
    }

    /// Adds `weight` times a row to `sum`. Inlined, so that it takes its caller's instruction set.
    #[inline(always)]
    pub fn add_row(&self, row: u32, weight: f32, sum: &mut [f32]) {
        let scale = self.scales[row as usize] * weight;
        for (sum, &value) in sum.iter_mut().zip(self.values(row)) {
            *sum += scale * f32::from(value);
        }
    }

    /// Every row in f32, end to end.
    pub fn dequantise(&self) -> Vec<f32> {
        let mut rows = vec![0.0; self.values.len()];
        for (index, row) in (0..).zip(rows.chunks_exact_mut(self.width.max(1))) {
            self.add_row(index, 1.0, row);
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_keeps_its_own_scale() {
        let table = Table::quantise(&[127.0, -63.4, 0.0, 0.0, 0.5, -127.0 / 128.0], 2);
        assert_eq!(table.dequantise(), [127.0, -63.0, 0.0, 0.0, 0.5, -127.0 / 128.0]);
    }

    #[test]
    fn a_nan_is_not_rounded_away() {
        assert!(Table::quantise(&[1.0, f32::NAN], 2).scales[0].is_nan());
    }
}
