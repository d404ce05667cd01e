//! The plane that keeps the most variance.

use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Points;

/// Power iteration is then exact to the eye, unless two axes keep about the same variance.
const ITERATIONS: usize = 60;

/// Each point's first two principal components. Weights play no part.
pub fn pca(points: &Points) -> Vec<[f32; 2]> {
    let Some(mean) = points.rows().mean_axis(Axis(0)) else { return Vec::new() };
    let mut rest = points.rows() - &mean;
    let [x, y] = [(); 2].map(|()| take_component(&mut rest));
    x.into_iter().zip(y).map(<[f32; 2]>::from).collect()
}

/// The rows' coordinates on their main axis, which is removed from them.
fn take_component(rows: &mut Array2<f32>) -> Array1<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let covariance = rows.t().dot(rows);
    let mut axis = Array1::from_shape_simple_fn(rows.ncols(), || random.random_range(-1.0..1.0));
    for _ in 0..ITERATIONS {
        axis = covariance.dot(&axis);
        axis /= f32::max(axis.dot(&axis).sqrt(), f32::EPSILON);
    }
    let coordinates = rows.dot(&axis);
    for (mut row, &coordinate) in rows.outer_iter_mut().zip(&coordinates) {
        row.scaled_add(-coordinate, &axis);
    }
    coordinates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_axis_comes_first() {
        let values = vec![1.0, 0.0, 7.0, -1.0, 0.0, 7.0, 0.0, 3.0, 7.0, 0.0, -3.0, 7.0];
        let places = pca(&Points::euclidean(3, values));
        let sizes: Vec<_> = places.iter().map(|place| place.map(|x| x.abs().round())).collect();
        assert_eq!(sizes, [[0.0, 1.0], [0.0, 1.0], [3.0, 0.0], [3.0, 0.0]]);
    }
}
