//! A set of weighted vectors, and the way to measure between them.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

/// Rows in one matrix product: enough to repay packing the other side.
const BLOCK: usize = 192;
/// A squared distance below this share of the squared lengths is only rounding.
const ROUNDING: f32 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Metric {
    Cosine,
    Euclidean,
}

/// Vectors of one length. Each has a weight, such as how often its query was typed.
#[derive(Clone, Debug)]
pub struct Points {
    rows: Array2<f32>,
    weights: Vec<f32>,
    metric: Metric,
}

impl Points {
    /// `values` holds the rows one after another. They are scaled to unit length, and a distance
    /// is one minus the cosine, from 0 to 2. A row of zeros is at 0.5 from every other.
    pub fn cosine(dimensions: usize, values: Vec<f32>) -> Self {
        Self::directions(Self::euclidean(dimensions, values).rows)
    }

    /// As [`Self::cosine`], but the rows keep their lengths, and a distance is Euclidean.
    pub fn euclidean(dimensions: usize, values: Vec<f32>) -> Self {
        let len = values.len().checked_div(dimensions).unwrap_or(0);
        let rows = Array2::from_shape_vec((len, dimensions), values);
        Self::new(rows.expect("the values are whole rows"), Metric::Euclidean)
    }

    pub(crate) fn directions(mut rows: Array2<f32>) -> Self {
        for mut row in rows.rows_mut() {
            let length = row.dot(&row).sqrt();
            row /= length.max(f32::MIN_POSITIVE);
        }
        Self::new(rows, Metric::Cosine)
    }

    fn new(rows: Array2<f32>, metric: Metric) -> Self {
        Self { weights: vec![1.0; rows.nrows()], rows, metric }
    }

    /// Replaces the weights, which begin as 1.
    pub fn weighted(self, weights: Vec<f32>) -> Self {
        assert_eq!(weights.len(), self.len(), "each point has one weight");
        Self { weights, ..self }
    }

    pub fn len(&self) -> usize {
        self.rows.nrows()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.rows.ncols()
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub(crate) fn rows(&self) -> &Array2<f32> {
        &self.rows
    }

    pub(crate) fn into_rows(self) -> Array2<f32> {
        self.rows
    }

    /// These points, in this order.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            rows: self.rows.select(Axis(0), indices),
            weights: indices.iter().map(|&index| self.weights[index]).collect(),
            metric: self.metric,
        }
    }

    /// The weighted mean of each of `groups` groups, weighing as much as its members.
    pub(crate) fn centres(&self, group_of: &[Option<usize>], groups: usize) -> Self {
        let means = self.means(group_of, groups);
        match self.metric {
            Metric::Cosine => Self::directions(means.rows).weighted(means.weights),
            Metric::Euclidean => means,
        }
    }

    /// As [`Self::centres`], but not scaled. A unit vector's product with a mean of unit vectors is
    /// its mean cosine with them.
    pub(crate) fn means(&self, group_of: &[Option<usize>], groups: usize) -> Self {
        let mut sums = Array2::zeros((groups, self.dimensions()));
        let mut totals = vec![0.0; groups];
        for ((row, &weight), group) in self.rows.outer_iter().zip(&self.weights).zip(group_of) {
            if let Some(group) = *group {
                sums.row_mut(group).scaled_add(weight, &row);
                totals[group] += weight;
            }
        }
        for (mut sum, total) in sums.outer_iter_mut().zip(&totals) {
            sum /= f32::max(*total, f32::MIN_POSITIVE);
        }
        Self::new(sums, Metric::Euclidean).weighted(totals)
    }

    /// From one of these points to one of `others`.
    pub(crate) fn distance(&self, index: usize, others: &Self, other: usize) -> f32 {
        let (a, b) = (self.rows.row(index), others.rows.row(other));
        self.metric.distance(a.dot(&a) + b.dot(&b), a.dot(&b))
    }

    /// Gives `visit` each point's index and its distances to all of `others`, on every thread.
    /// The time is the product of the two sizes, and the memory only their sum.
    pub(crate) fn map_distances<T: Send>(
        &self,
        others: &Self,
        visit: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Vec<T> {
        let square = |row: ArrayView1<f32>| row.dot(&row);
        let other_squares: Array1<f32> = others.rows.outer_iter().map(square).collect();
        let blocks: Vec<_> = self.rows.axis_chunks_iter(Axis(0), BLOCK).enumerate().collect();
        let visit_block = |(number, block): (usize, ndarray::ArrayView2<f32>)| {
            let products = block.dot(&others.rows.t());
            let mut distances = Array1::zeros(others.len());
            let visit_row = |(offset, (row, products))| {
                let own = square(row);
                ndarray::azip!((distance in &mut distances, &other in &other_squares, &product in products) {
                    *distance = self.metric.distance(own + other, product);
                });
                visit(number * BLOCK + offset, distances.as_slice().unwrap_or_default())
            };
            let rows = block.outer_iter().zip(products.outer_iter());
            rows.enumerate().map(visit_row).collect::<Vec<T>>()
        };
        blocks.into_par_iter().flat_map_iter(visit_block).collect()
    }
}

impl Metric {
    #[inline]
    fn distance(self, squared_lengths: f32, product: f32) -> f32 {
        let squared = squared_lengths - 2.0 * product;
        let squared = if squared > ROUNDING * squared_lengths { squared } else { 0.0 };
        match self {
            Self::Cosine => squared / 2.0,
            Self::Euclidean => squared.sqrt(),
        }
    }
}

#[cfg(test)]
impl Points {
    /// `groups` well-separated clouds. Point `i` is in cloud `i % groups`.
    pub(crate) fn clouds(groups: usize, each: usize) -> Self {
        use rand::{Rng, SeedableRng};

        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        Self::directions(Array2::from_shape_fn((groups * each, groups + 4), |(point, axis)| {
            f32::from(point % groups == axis) + random.random_range(-0.1..0.1)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_metric_gives_its_distance() {
        let values = vec![3.0, 0.0, 0.0, 4.0, 6.0, 0.0];
        let from_first = |points: Points| points.map_distances(&points, |_, all| all.to_vec());
        assert_eq!(from_first(Points::cosine(2, values.clone()))[0], [0.0, 1.0, 0.0]);
        assert_eq!(from_first(Points::euclidean(2, values))[0], [0.0, 5.0, 3.0]);
    }

    #[test]
    fn a_centre_leans_to_its_heavier_members() {
        let points = Points::euclidean(1, vec![0.0, 4.0, 9.0]).weighted(vec![1.0, 3.0, 1.0]);
        let centres = points.centres(&[Some(0), Some(0), None], 1);
        assert_eq!((centres.rows[[0, 0]], centres.weights()), (3.0, &[4.0][..]));
    }
}
