//! DBSCAN over patterns, in time that grows only in step with the log.

use foldhash::HashMap;
use intent_discovery::{Points, dbscan};

use crate::corpus::PatternId;
use crate::features::Features;
use crate::tally::{Tally, add, commonest_first};

/// DBSCAN is quadratic, so it sees a sample of at most this many points.
const MOST_POINTS: usize = 6000;

/// How many of the other points have their vectors in memory at once.
const CHUNK: usize = 20_000;

/// The cosine distances that are tried, each about a third above the last.
const RADII: [f32; 12] =
    [0.01, 0.014, 0.02, 0.027, 0.035, 0.045, 0.06, 0.08, 0.11, 0.15, 0.2, 0.27];

/// Of radii this near to the best, the smallest is taken. Two intents that were joined are harder
/// to put right than one that was split.
const NEAR_BEST: f32 = 0.95;

/// The radius, and each pattern's cluster or `None` for noise. The largest cluster is 0.
pub(crate) fn cluster(
    features: &Features<'_>,
    radius: Option<f32>,
    min_size: usize,
) -> (f32, Vec<Option<usize>>) {
    // Patterns that differ only in their function words are one point.
    let (mut gists, mut pattern_of_point) = (Tally::default(), Vec::<PatternId>::new());
    let counts = features.corpus.patterns.values().enumerate();
    let point_of_pattern = Vec::from_iter(counts.map(|(pattern, &count)| {
        let gist = Vec::from_iter(features.corpus.gist(pattern));
        let point = (!gist.is_empty()).then(|| add(&mut gists, gist, count))?;
        pattern_of_point.resize(gists.len(), pattern);
        Some(point)
    }));

    let counts = Vec::from_iter(gists.into_values());
    let (sampled, weights): (Vec<usize>, Vec<f32>) =
        sample(&counts, MOST_POINTS).into_iter().unzip();
    let points = features.points(sampled.iter().map(|&point| pattern_of_point[point]));
    let points = points.weighted(weights);
    let radius = radius.unwrap_or_else(|| suggest_radius(&points, min_size as f32));
    let clusters = dbscan(&points, radius, min_size as f32);

    let mut cluster_of_point = vec![None; pattern_of_point.len()];
    sampled.iter().zip(&clusters).for_each(|(&point, &cluster)| cluster_of_point[point] = cluster);
    let members = Vec::from_iter((0..clusters.len()).filter(|&at| clusters[at].is_some()));
    let member_points = points.select(&members);
    let rest = (0..pattern_of_point.len()).filter(|point| sampled.binary_search(point).is_err());
    for chunk in Vec::from_iter(rest).chunks(CHUNK) {
        let others = features.points(chunk.iter().map(|&point| pattern_of_point[point]));
        for (&point, nearest) in chunk.iter().zip(others.nearest(&member_points, 1)) {
            let within = nearest.first().filter(|nearest| nearest.distance <= radius);
            cluster_of_point[point] = within.and_then(|nearest| clusters[members[nearest.index]]);
        }
    }

    // The sample gave only an estimate of each cluster's size.
    let sized = cluster_of_point.iter().zip(counts).filter_map(|(&at, count)| Some((at?, count)));
    let ranks = commonest_first(sized).into_iter().zip(0..);
    let ranks = HashMap::from_iter(ranks.map(|((cluster, _), rank)| (cluster, rank)));
    let rank_of = |&point: &Option<usize>| Some(ranks[&cluster_of_point[point?]?]);
    (radius, point_of_pattern.iter().map(rank_of).collect())
}

/// Marks the running total of `counts` at `most` even steps. A point weighs as much as its marks,
/// so every region keeps its density.
fn sample(counts: &[usize], most: usize) -> Vec<(usize, f32)> {
    let step = if counts.len() <= most { 1 } else { counts.iter().sum::<usize>().div_ceil(most) };
    let mut total = 0;
    let marked = counts.iter().enumerate().filter_map(|(point, count)| {
        let marks = (total + count) / step - total / step;
        total += count;
        (marks > 0).then_some((point, (marks * step) as f32))
    });
    marked.collect()
}

/// The radius whose clusters say the most. A small one leaves most sentences as noise, and a large
/// one chains them into one cluster. The usual knee of the neighbours' distances is no guide here:
/// patterns shade into each other, and it lies well past the chaining.
fn suggest_radius(points: &Points, min_size: f32) -> f32 {
    let (mut scores, mut best) = (Vec::new(), 0.0_f32);
    for radius in RADII {
        let score = entropy(&dbscan(points, radius, min_size), points.weights());
        best = best.max(score);
        scores.push((radius, score));
        if score < 0.8 * best {
            break;
        }
    }
    scores.iter().find(|(_, score)| *score >= NEAR_BEST * best).map_or(RADII[0], |found| found.0)
}

/// `-Σ p ln p`, where `p` is a cluster's share of all the weight. Noise adds nothing.
fn entropy(clusters: &[Option<usize>], weights: &[f32]) -> f32 {
    let total: f32 = weights.iter().sum();
    let mut shares = vec![0.0_f32; clusters.len()];
    for (cluster, weight) in clusters.iter().zip(weights) {
        if let Some(cluster) = cluster {
            shares[*cluster] += weight / total;
        }
    }
    shares.iter().filter(|&&share| share > 0.0).map(|share| -share * share.ln()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_keeps_the_weight_of_heavy_points_and_of_crowds() {
        assert_eq!(sample(&[1, 7], 2), [(0, 1.0), (1, 7.0)]);
        assert_eq!(sample(&[1, 1, 1, 1, 8, 1, 1, 1, 1], 4), [(3, 4.0), (4, 8.0), (8, 4.0)]);
    }

    #[test]
    fn the_radius_gathers_each_group_and_does_not_chain_them() {
        // Three groups of five: 0.05 apart within a group, and 0.1 between two.
        let places = (0..15).map(|point| 0.05 * (point + point / 5) as f32);
        assert_eq!(suggest_radius(&Points::euclidean(1, places.collect()), 3.0), 0.06);
    }
}
