//! Weighted k-means. It starts from Ward's groups and not from random centres, which finds tighter
//! clusters than k-means++ when there are many, and offers every k at once.

use std::iter::successors;

use foldhash::HashSet;
use rayon::prelude::*;

use super::linkage::{cut, ward_links};
use super::{count, heaviest_first};
use crate::Points;

const MOST_STEPS: usize = 30;
const MOST_CHOSEN: usize = 400;

/// Each point's cluster, numbered from the heaviest. None is empty, and no point is left out.
/// Without `k`, it is the one with the best silhouette.
pub fn kmeans(points: &Points, k: Option<usize>) -> Vec<Option<usize>> {
    let links = ward_links(points);
    let start = |k: usize| cut(points, &links[..points.len().saturating_sub(k).min(links.len())]);
    let mut group_of = start(k.unwrap_or_else(|| {
        let tried = successors(Some(2), |k| Some(k + 1 + k / 10));
        let tried = tried.take_while(|&k| k <= MOST_CHOSEN.min(points.len() / 2));
        let scored =
            Vec::from_iter(tried).into_par_iter().map(|k| (silhouette(points, &start(k)), k));
        let best = scored.filter(|(score, _)| *score > 1e-3).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(1, |(_, k)| k)
    }));
    let k = count(&group_of);
    for _ in 0..MOST_STEPS {
        let nearest = points.nearest(&points.centres(&group_of, k), 1);
        let next = Vec::from_iter(nearest.iter().map(|centres| Some(centres.first()?.index)));
        if next == group_of || HashSet::from_iter(&next).len() < k {
            break;
        }
        group_of = next;
    }
    heaviest_first(&group_of, points.weights())
}

/// Rousseeuw's mean silhouette, on squared distances: the mean of those to a group's members is
/// the one to its mean, plus its variance, so no pair is visited.
fn silhouette(points: &Points, group_of: &[Option<usize>]) -> f32 {
    let points = points.clone().weighted(vec![1.0; points.len()]);
    let means = points.means(group_of, count(group_of));
    let points = Points::euclidean(points.dimensions(), points.into_rows().into_iter().collect());
    let mut variances = vec![0.0; means.len()];
    for (index, group) in group_of.iter().flatten().enumerate() {
        variances[*group] +=
            points.distance(index, &means, *group).powi(2) / means.weights()[*group];
    }
    let scores = points.map_distances(&means, |index, distances| {
        let own = group_of[index]?;
        let to_members = |group: usize| distances[group].powi(2) + variances[group];
        let size = means.weights()[own];
        let within = (size > 1.0).then(|| to_members(own) * size / (size - 1.0))?;
        let others = (0..means.len()).filter(|&group| group != own);
        let between = others.map(to_members).reduce(f32::min)?;
        Some((between - within) / between.max(within).max(f32::EPSILON))
    });
    scores.iter().flatten().sum::<f32>() / points.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agreement;

    #[test]
    fn it_chooses_the_number_of_clouds() {
        let groups = kmeans(&Points::clouds(7, 30), None);
        assert_eq!(Agreement::of(groups.iter().zip((0..7).cycle())).ari, 1.0);
    }

    #[test]
    fn equal_points_are_one_cluster_unless_more_are_asked_for() {
        let points = Points::cosine(2, [1.0, 0.0].repeat(30));
        assert_eq!([None, Some(4), Some(30)].map(|k| count(&kmeans(&points, k))), [1, 4, 30]);
    }
}
