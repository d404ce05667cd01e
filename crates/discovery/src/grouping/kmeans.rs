//! Weighted k-means. It starts from Ward's groups and not from random centres, which finds tighter
//! clusters than k-means++ when there are many, and offers every k at once.

use std::iter::successors;

use foldhash::HashSet;
use rayon::prelude::*;

use super::linkage::{cut, ward_links};
use super::silhouette::silhouette;
use super::{count, heaviest_first};
use crate::Points;

const MOST_STEPS: usize = 30;
const MOST_CHOSEN: usize = 400;

/// Each point's cluster, numbered from the heaviest. None is empty, and no point is left out.
/// Without `k`, it is the one with the best silhouette.
pub(crate) fn kmeans(points: &Points, k: Option<usize>) -> Vec<Option<usize>> {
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
