//! t-SNE (van der Maaten and Hinton, 2008): a plane on which neighbours stay neighbours.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Neighbour, Points, pca};

/// About how many neighbours each point attends to.
const PERPLEXITY: f32 = 20.0;
/// Steps, how much they exaggerate attraction, and their momentum.
const PHASES: [(usize, f32, f32); 2] = [(120, 12.0, 0.5), (280, 1.5, 0.8)];
/// Partial sums, so that the compiler can use SIMD for the repulsion.
const LANES: usize = 8;

/// A place for each point. Weights play no part. The time is quadratic, about a second for
/// [`Map::MOST_DOTS`](crate::Map::MOST_DOTS), so give it a sample.
pub fn tsne(points: &Points) -> Vec<[f32; 2]> {
    let affinities = affinities(points);
    let mut places = starting_places(points);
    let mut velocities = vec![[0.0; 2]; places.len()];
    for (steps, exaggeration, momentum) in PHASES {
        let rate = places.len() as f32 / exaggeration;
        for _ in 0..steps {
            let mut forces = repulsion(&places);
            for &(a, b, affinity) in &affinities {
                let gap = [0, 1].map(|axis| places[b][axis] - places[a][axis]);
                let pull = exaggeration * affinity * closeness(gap[0], gap[1]);
                for axis in 0..2 {
                    forces[a][axis] += pull * gap[axis];
                    forces[b][axis] -= pull * gap[axis];
                }
            }
            let coordinates = places.as_flattened_mut().iter_mut();
            let motion = velocities.as_flattened_mut().iter_mut().zip(forces.as_flattened());
            for (coordinate, (velocity, force)) in coordinates.zip(motion) {
                *velocity = momentum * *velocity + rate * force;
                *coordinate += *velocity;
            }
        }
    }
    places
}

fn closeness(dx: f32, dy: f32) -> f32 {
    1.0 / (1.0 + dx * dx + dy * dy)
}

/// The principal components, shrunk, and shaken so that equal points can part.
fn starting_places(points: &Points) -> Vec<[f32; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut places = pca(points);
    let extent = places.as_flattened().iter().fold(f32::EPSILON, |most, x| most.max(x.abs()));
    for coordinate in places.as_flattened_mut() {
        *coordinate = 1e-2 * (*coordinate / extent + random.random_range(-0.01..0.01));
    }
    places
}

/// Pairs of neighbours, and how strongly each attracts. The strengths sum to a half.
fn affinities(points: &Points) -> Vec<(usize, usize, f32)> {
    let perplexity = PERPLEXITY.min(points.len() as f32 / 4.0).max(1.0);
    let scale = 0.5 / points.len() as f32;
    let mut pairs = Vec::new();
    for (index, neighbours) in points.neighbours(3 * perplexity as usize).iter().enumerate() {
        let shares = neighbours.iter().zip(attention(neighbours, perplexity));
        pairs.extend(shares.map(|(neighbour, share)| (index, neighbour.index, scale * share)));
    }
    pairs
}

/// A softmax over distances, whose sharpness is bisected until it has the perplexity.
fn attention(neighbours: &[Neighbour], perplexity: f32) -> Vec<f32> {
    let (mut low, mut high, mut shares) = (-20.0_f32, 20.0, Vec::new());
    for _ in 0..20 {
        let middle = (low + high) / 2.0;
        let share =
            |other: &Neighbour| (middle.exp() * (neighbours[0].distance - other.distance)).exp();
        shares = neighbours.iter().map(share).collect();
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let entropy: f32 = shares.iter().map(|p| -p * p.max(f32::MIN_POSITIVE).ln()).sum();
        *(if entropy > perplexity.ln() { &mut low } else { &mut high }) = middle;
    }
    shares
}

/// How hard all the others push each place.
fn repulsion(places: &[[f32; 2]]) -> Vec<[f32; 2]> {
    // The padding is too far away to push.
    let padded = |axis: usize| {
        let mut all: Vec<f32> = places.iter().map(|place| place[axis]).collect();
        all.resize(places.len().next_multiple_of(LANES), 1e8);
        all
    };
    let (xs, ys) = (padded(0), padded(1));
    let push = |&[x, y]: &[f32; 2]| {
        let mut sums = [[0.0_f32; LANES]; 3];
        for (xs, ys) in xs.as_chunks::<LANES>().0.iter().zip(ys.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                let (dx, dy) = (x - xs[lane], y - ys[lane]);
                let close = closeness(dx, dy);
                sums[0][lane] += close * close * dx;
                sums[1][lane] += close * close * dy;
                sums[2][lane] += close;
            }
        }
        sums.map(|lanes| lanes.iter().sum::<f32>())
    };
    let pushes: Vec<[f32; 3]> = places.par_iter().with_min_len(256).map(push).collect();
    // Each place counted its closeness to itself.
    let total = pushes.iter().map(|push| push[2] - 1.0).sum::<f32>().max(f32::EPSILON);
    pushes.iter().map(|push| [push[0] / total, push[1] / total]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clouds_that_no_plane_separates_stay_apart() {
        let places = tsne(&Points::clouds(8, 25));
        let flat = Points::euclidean(2, places.into_flattened());
        for (index, neighbours) in flat.neighbours(10).iter().enumerate() {
            assert!(neighbours.iter().all(|neighbour| neighbour.index % 8 == index % 8));
        }
    }

    #[test]
    fn few_or_equal_points_get_finite_places() {
        for len in [0, 1, 2, 3, 40] {
            let places = tsne(&Points::cosine(2, [1.0, 0.0].repeat(len)));
            assert_eq!(places.iter().filter(|[x, y]| (x + y).is_finite()).count(), len);
        }
    }
}
