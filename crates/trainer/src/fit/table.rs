use intent_torch::Lookup;
use tch::{Device, Kind, TchError, Tensor};

/// A table that learns by Adagrad, touching only the rows that a batch used.
///
/// One accumulator serves a whole row, so the optimiser adds almost nothing to the table's memory.
pub struct SparseTable {
    pub rows: Tensor,
    /// `[rows, 1]`: the sum of each row's mean squared gradients.
    squares: Tensor,
    /// The rows before this one never change.
    first_trainable: usize,
}

impl SparseTable {
    pub fn new(
        values: &[f32],
        rows: usize,
        width: usize,
        first_trainable: usize,
        device: Device,
    ) -> Result<Self, TchError> {
        Ok(Self {
            rows: Tensor::f_from_slice(values)?
                .f_view([rows as i64, width as i64])?
                .f_to(device)?,
            squares: Tensor::f_full([rows as i64, 1], 1e-12, (Kind::Float, device))?,
            first_trainable,
        })
    }

    /// `sums` came from `lookup`, and holds its gradient.
    pub fn descend(&mut self, lookup: &Lookup, sums: &Tensor, rate: f64) -> Result<(), TchError> {
        let (used, transposed) = lookup.transposed(self.first_trainable);
        if used.is_empty() {
            return Ok(());
        }
        let used = Tensor::f_from_slice(&used)?.f_to(self.rows.device())?;
        let mut gradient = transposed.apply(&sums.f_grad()?)?;
        let width = gradient.size2()?.1;
        let squares =
            gradient.f_norm_scalaropt_dim(2, [1], true)?.f_square()?.f_div_scalar(width)?;
        let _ = self.squares.f_index_add_(0, &used, &squares)?;
        let step_sizes = self.squares.f_index_select(0, &used)?.f_rsqrt()?.f_mul_scalar(-rate)?;
        let _ = self.rows.f_index_add_(0, &used, &gradient.f_mul_(&step_sizes)?)?;
        Ok(())
    }
}
