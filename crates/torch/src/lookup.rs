use tch::{TchError, Tensor};

/// A list of weighted sums of a table's rows: a sparse matrix, held on the host.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lookup {
    /// Where each sum begins in `rows` and `weights`.
    starts: Vec<i64>,
    rows: Vec<i64>,
    weights: Vec<f32>,
}

impl Lookup {
    /// Begins a sum, which is zero until rows are added.
    pub fn begin(&mut self) {
        self.starts.push(self.rows.len() as i64);
    }

    pub fn add(&mut self, rows: &[u32], weight: f32) {
        self.rows.extend(rows.iter().map(|&row| i64::from(row)));
        self.weights.resize(self.rows.len(), weight);
    }

    /// A row for each sum.
    pub fn apply(&self, table: &Tensor) -> Result<Tensor, TchError> {
        const SUM: i64 = 0;
        let device = table.device();
        if self.rows.is_empty() {
            return Tensor::f_zeros(
                [self.starts.len() as i64, table.size2()?.1],
                (table.kind(), device),
            );
        }
        let rows = Tensor::f_from_slice(&self.rows)?.f_to(device)?;
        let starts = Tensor::f_from_slice(&self.starts)?.f_to(device)?;
        let weights = Tensor::f_from_slice(&self.weights)?.f_to(device)?;
        Ok(Tensor::f_embedding_bag(
            table,
            &rows,
            &starts,
            false,
            SUM,
            false,
            Some(&weights),
            false,
        )?
        .0)
    }

    /// The distinct rows in use from `first_row` on, and the lookup that turns the gradient of
    /// the sums into the gradient of those rows.
    pub fn transposed(&self, first_row: usize) -> (Vec<i64>, Self) {
        let mut entries = Vec::with_capacity(self.rows.len());
        let ends = self.starts.iter().skip(1).copied().chain([self.rows.len() as i64]);
        for (sum, (&start, end)) in (0u32..).zip(self.starts.iter().zip(ends)) {
            entries.extend(
                (start as usize..end as usize)
                    .map(|at| (self.rows[at] as u32, sum, self.weights[at])),
            );
        }
        entries.retain(|&(row, ..)| row as usize >= first_row);
        entries.sort_unstable_by_key(|&(row, sum, _)| u64::from(row) << 32 | u64::from(sum));

        let (mut rows, mut transposed) = (Vec::new(), Self::default());
        for uses in entries.chunk_by(|a, b| a.0 == b.0) {
            rows.push(i64::from(uses[0].0));
            transposed.begin();
            uses.iter().for_each(|&(_, sum, weight)| transposed.add(&[sum], weight));
        }
        (rows, transposed)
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
