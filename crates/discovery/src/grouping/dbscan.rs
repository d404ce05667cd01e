//! DBSCAN (Ester and others, 1996), where a point of weight 2 counts as two points.

use std::sync::{Mutex, PoisonError};

use super::forest::Forest;
use super::heaviest_first;
use super::silhouette::silhouette;
use crate::Points;

/// Each point's cluster, numbered from the heaviest, or `None` for noise.
///
/// A core point has at least `least_weight` within `radius`, its own included. Any other point
/// joins the nearest core point within `radius`. The time is quadratic and the memory linear.
pub fn dbscan(points: &Points, radius: f32, least_weight: f32) -> Vec<Option<usize>> {
    let weight_within = points.map_distances(points, |_, distances| {
        let within = distances.iter().zip(points.weights()).filter(|(far, _)| **far <= radius);
        within.map(|(_, weight)| weight).sum::<f32>()
    });
    let cores: Vec<usize> =
        (0..points.len()).filter(|&index| weight_within[index] >= least_weight).collect();

    let forest = Mutex::new(Forest::new(cores.len()));
    let nearest_cores = points.map_distances(&points.select(&cores), |index, distances| {
        let within: Vec<usize> =
            (0..cores.len()).filter(|&core| distances[core] <= radius).collect();
        if let Ok(own) = cores.binary_search(&index) {
            let mut forest = forest.lock().unwrap_or_else(PoisonError::into_inner);
            within.iter().for_each(|&core| forest.join(own, core));
            return Some(own);
        }
        within.into_iter().min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
    });

    let mut forest = forest.into_inner().unwrap_or_else(PoisonError::into_inner);
    let roots: Vec<_> = nearest_cores.iter().map(|core| Some(forest.root((*core)?))).collect();
    heaviest_first(&roots, points.weights())
}

/// The knee of the sorted distances at which points become core points: past it, each further
/// point needs a much larger radius.
fn suggest_radius(points: &Points, least_weight: f32) -> f32 {
    let mut distances = core_distances(points, least_weight);
    distances.sort_by(f32::total_cmp);
    let (Some(first), Some(last)) = (distances.first(), distances.last()) else { return 0.0 };
    let slope = (last - first) / (distances.len() - 1).max(1) as f32;
    let below_chord = |rank: usize| slope * rank as f32 - distances[rank];
    let knee = (0..distances.len()).max_by(|&a, &b| below_chord(a).total_cmp(&below_chord(b)));
    knee.map_or(0.0, |knee| distances[knee])
}

/// A radius, and its clusters. Where topics touch, the knee is wide enough to chain them all, so
/// narrower ones are tried too, and the best silhouette wins.
pub(crate) fn dbscan_at_best_radius(
    points: &Points,
    least_weight: f32,
) -> (f32, Vec<Option<usize>>) {
    let knee = suggest_radius(points, least_weight);
    let tried = [0.55, 0.7, 0.85, 1.0].map(|share| {
        let clusters = dbscan(points, share * knee, least_weight);
        (silhouette(points, &clusters), share * knee, clusters)
    });
    let best = tried.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, radius, clusters)| (radius, clusters)).unwrap_or_default()
}

/// For each point, the least radius that holds `least_weight`, or else all the points.
fn core_distances(points: &Points, least_weight: f32) -> Vec<f32> {
    let lightest = points.weights().iter().copied().fold(f32::INFINITY, f32::min);
    let enough = ((least_weight / lightest).ceil() as usize).max(1);
    points.map_distances(points, |_, distances| {
        let mut nearest: Vec<_> = distances.iter().zip(points.weights()).collect();
        if enough < nearest.len() {
            nearest.select_nth_unstable_by(enough, |a, b| a.0.total_cmp(b.0));
            nearest.truncate(enough);
        }
        nearest.sort_by(|a, b| a.0.total_cmp(b.0));
        let mut held = 0.0;
        let reached = nearest.iter().find(|(_, weight)| {
            held += **weight;
            held >= least_weight
        });
        reached.or(nearest.last()).map_or(0.0, |(distance, _)| **distance)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_join_and_a_heavy_point_is_a_cluster_alone() {
        let line = Points::euclidean(1, vec![0.0, 1.0, 2.0, 3.0, 10.0, 20.0]);
        let points = line.weighted(vec![1.0, 1.0, 1.0, 1.0, 1.0, 9.0]);
        assert_eq!(dbscan(&points, 1.1, 3.0), [Some(1), Some(1), Some(1), Some(1), None, Some(0)]);
    }

    #[test]
    fn the_suggested_radius_finds_the_clouds() {
        let points = Points::clouds(5, 60);
        let clusters = dbscan(&points, suggest_radius(&points, 5.0), 5.0);
        let found = clusters.iter().enumerate().filter_map(|(i, found)| Some(((*found)?, i % 5)));
        assert!(found.clone().count() > 280);
        assert!(crate::Agreement::of(found).ari > 0.999);
    }
}
