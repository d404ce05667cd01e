use std::ops::Range;

use intent_model::Table;
use intent_torch::{Delivery, Lookup, PackedLookup, Parcel, Slot, to_vec};
use tch::{Device, Kind, TchError, Tensor};

use crate::prepare::Spellings;

/// A table is filled and rounded this many rows at a time, so that it is never in memory twice.
const BLOCK_ROWS: usize = 2048;

/// A table that learns by Adagrad, touching only the rows that a batch used.
///
/// One accumulator serves a whole row, so the optimiser adds almost nothing to the table's memory.
pub struct SparseTable {
    pub rows: Tensor,
    /// `[rows, 1]`: the sum of each row's mean squared gradients.
    pub squares: Tensor,
}

/// Where a parcel has the rows that a lookup used, and the way from its gradient to theirs.
pub struct Update {
    used: Slot,
    transposed: PackedLookup,
}

impl Update {
    /// The rows before `first_trainable` are left alone.
    pub fn new(lookup: &Lookup, first_trainable: usize, parcel: &mut Parcel) -> Self {
        let (used, transposed) = lookup.transposed(first_trainable);
        Self { used: parcel.push(&used), transposed: transposed.pack(parcel) }
    }
}

impl SparseTable {
    pub fn zeros(rows: usize, width: usize, device: Device) -> Result<Self, TchError> {
        Ok(Self {
            rows: Tensor::f_zeros([rows as i64, width as i64], (Kind::Float, device))?,
            squares: Tensor::f_full([rows as i64, 1], 1e-12, (Kind::Float, device))?,
        })
    }

    /// Replaces the first `rows`. `values` is asked for them in order, a range at a time.
    pub fn fill(
        &mut self,
        rows: usize,
        mut values: impl FnMut(Range<usize>) -> Vec<f32>,
    ) -> Result<(), TchError> {
        blocks(rows).try_for_each(|block| {
            let mut part = self.rows.f_narrow(0, block.start as i64, block.len() as i64)?;
            part.f_copy_(&Tensor::f_from_slice(&values(block))?.f_view_as(&part)?)
        })
    }

    /// `gradient` is that of the sums of the lookup that `update` was made from.
    pub fn descend(
        &mut self,
        update: &Update,
        delivery: &Delivery,
        gradient: &Tensor,
        rate: f64,
    ) -> Result<(), TchError> {
        if update.used.count() == 0 {
            return Ok(());
        }
        let used = delivery.get(update.used)?;
        let mut gradient = update.transposed.apply(delivery, &gradient.f_contiguous()?)?;
        let width = gradient.size2()?.1;
        let squares =
            gradient.f_norm_scalaropt_dim(2, [1], true)?.f_square()?.f_div_scalar(width)?;
        let _ = self.squares.f_index_add_(0, &used, &squares)?;
        let step_sizes = self.squares.f_index_select(0, &used)?.f_rsqrt()?.f_mul_scalar(-rate)?;
        let _ = self.rows.f_index_add_(0, &used, &gradient.f_mul_(&step_sizes)?)?;
        Ok(())
    }

    /// The table as a model holds it: rounded, after each row that has a spelling has its n-grams
    /// added in.
    pub fn quantise(self, spellings: &Spellings) -> Result<Table, TchError> {
        let (rows, width) = self.rows.size2()?;
        let mut table = Table::quantise(&[], width as usize);
        for block in blocks(rows as usize) {
            let mut lookup = Lookup::default();
            for row in block.map(|row| row as u32) {
                let (ngrams, weight) = spellings.get(row);
                lookup.begin();
                lookup.add(&[row], 1.0);
                lookup.add(ngrams, weight);
            }
            table.append(&Table::quantise(&to_vec(&lookup.apply(&self.rows)?)?, width as usize));
        }
        Ok(table)
    }
}

fn blocks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(BLOCK_ROWS).map(move |start| start..rows.min(start + BLOCK_ROWS))
}
