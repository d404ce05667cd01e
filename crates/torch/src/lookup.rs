use std::iter;

use tch::{TchError, Tensor};

use crate::{Delivery, Parcel, Slot};

/// A list of weighted sums of a table's rows: a sparse matrix, held on the host.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lookup {
    /// Where each sum begins in `rows` and `weights`.
    starts: Vec<i32>,
    rows: Vec<i32>,
    weights: Vec<f32>,
}

/// Where a [`Lookup`] lies in a parcel.
#[derive(Clone, Copy)]
pub struct PackedLookup {
    starts: Slot,
    rows: Slot,
    weights: Slot,
}

impl Lookup {
    /// Begins a sum, which is zero until rows are added.
    #[inline]
    pub fn begin(&mut self) {
        self.starts.push(self.rows.len() as i32);
    }

    #[inline]
    pub fn add(&mut self, rows: &[u32], weight: f32) {
        self.rows.extend(rows.iter().map(|&row| row as i32));
        self.weights.resize(self.rows.len(), weight);
    }

    pub(crate) fn sums(&self) -> usize {
        self.starts.len()
    }

    pub fn pack(&self, parcel: &mut Parcel) -> PackedLookup {
        PackedLookup {
            starts: parcel.push(&self.starts),
            rows: parcel.push(&self.rows),
            weights: parcel.push(&self.weights),
        }
    }

    /// A row for each sum, in a parcel of its own.
    pub fn apply(&self, table: &Tensor) -> Result<Tensor, TchError> {
        let mut parcel = Parcel::default();
        let packed = self.pack(&mut parcel);
        packed.apply(&parcel.seal(table.device())?.send()?, table)
    }

    /// The distinct rows in use from `first_row` on, and the lookup that turns the gradient of
    /// the sums into the gradient of those rows.
    pub fn transposed(&self, first_row: usize) -> (Vec<i64>, Self) {
        let ends = self.starts.iter().skip(1).copied().chain([self.rows.len() as i32]);
        let mut sum_of_entry = Vec::with_capacity(self.rows.len());
        for (sum, (start, end)) in (0..).zip(self.starts.iter().zip(ends)) {
            sum_of_entry.extend(iter::repeat_n(sum, (end - start) as usize));
        }
        // A row and an entry in one integer, which sorts several times as fast as a pair.
        let entries = self.rows.iter().zip(0..).filter(|&(&row, _)| row as usize >= first_row);
        let mut uses = Vec::from_iter(entries.map(|(&row, entry)| i64::from(row) << 32 | entry));
        uses.sort_unstable();

        let (mut rows, mut transposed) = (Vec::new(), Self::default());
        for of_one_row in uses.chunk_by(|a, b| a >> 32 == b >> 32) {
            rows.push(of_one_row[0] >> 32);
            transposed.begin();
            let entries = of_one_row.iter().map(|&packed| packed as u32 as usize);
            transposed.rows.extend(entries.clone().map(|entry| sum_of_entry[entry]));
            transposed.weights.extend(entries.map(|entry| self.weights[entry]));
        }
        (rows, transposed)
    }
}

impl PackedLookup {
    /// A row for each sum.
    pub fn apply(&self, delivery: &Delivery, table: &Tensor) -> Result<Tensor, TchError> {
        const SUM: i64 = 0;
        if self.rows.count() == 0 {
            let shape = [self.starts.count(), table.size2()?.1];
            return Tensor::f_zeros(shape, (table.kind(), table.device()));
        }
        let (rows, starts) = (delivery.get(self.rows)?, delivery.get(self.starts)?);
        let weights = Some(delivery.get(self.weights)?.f_to_kind(table.kind())?);
        Ok(Tensor::f_embedding_bag(table, &rows, &starts, false, SUM, false, weights, false)?.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::to_vec;

    #[test]
    fn the_transpose_gives_autograd_s_gradient_for_the_rows_in_use() -> Result<(), TchError> {
        let mut lookup = Lookup::default();
        for (rows, weight) in [(&[3, 1, 3][..], 0.5), (&[], 1.0), (&[0, 1], 2.0)] {
            lookup.begin();
            lookup.add(rows, weight);
        }
        let table =
            Tensor::from_slice(&[1.0f32, 2.0, 3.0, 4.0]).view([4, 1]).set_requires_grad(true);
        let upstream = Tensor::from_slice(&[10.0f32, 20.0, 30.0]).view([3, 1]);
        let sums = lookup.apply(&table)?;
        assert_eq!(to_vec(&sums)?, [5.0, 0.0, 6.0]);
        (sums * &upstream).sum(None).backward();
        assert_eq!(to_vec(&table.grad())?, [60.0, 65.0, 0.0, 10.0]);

        let (rows, transposed) = lookup.transposed(1);
        assert_eq!(rows, [1, 3]);
        assert_eq!(to_vec(&transposed.apply(&upstream)?)?, [65.0, 10.0]);
        Ok(())
    }
}
