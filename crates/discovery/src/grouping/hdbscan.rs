//! HDBSCAN (Campello and others, 2013) on the graph of nearest neighbours: DBSCAN at every radius
//! at once, keeping the clusters that last longest.

use std::mem::take;

use super::forest::{Forest, Link};
use super::heaviest_first;
use crate::{Neighbour, Points};

const NEIGHBOURS: usize = 32;
/// Density is judged from no more weight than this, however large a cluster must be.
const MOST_CORE_WEIGHT: f32 = 5.0;

/// Each point's cluster, numbered from the heaviest, or `None` for noise. A cluster has at least
/// `least_weight`.
pub(crate) fn hdbscan(points: &Points, least_weight: f32) -> Vec<Option<usize>> {
    let mut forest = Forest::new(points.len());
    let mut cluster_of = vec![None; points.len()];
    let mut parts = Vec::from_iter(points.weights().iter().enumerate().map(|(index, &weight)| {
        Part { members: vec![index], weight, mass: weight * density(0.0), ..Part::default() }
    }));
    for Link { ends, height } in links(points, least_weight.min(MOST_CORE_WEIGHT)) {
        let [a, b] = ends.map(|end| forest.root(end));
        if a == b {
            continue;
        }
        forest.join(a, b);
        let mut pair = [take(&mut parts[a]), take(&mut parts[b])];
        // Equal points never part, however heavy each is.
        let is_split = height > 0.0 && pair.iter().all(|part| part.weight >= least_weight);
        for part in &mut pair {
            if is_split {
                part.end(density(height), &mut cluster_of);
            }
            if is_split || part.weight < least_weight {
                part.mass = part.weight * density(height);
            }
        }
        parts[a.min(b)] = Part::joined(pair);
    }
    parts.retain(|part| part.weight >= least_weight && !part.members.is_empty());
    let is_alone = parts.len() == 1;
    for part in parts.iter_mut().filter(|part| !is_alone || part.best_within == 0.0) {
        part.end(0.0, &mut cluster_of);
    }
    heaviest_first(&cluster_of, points.weights())
}

/// Points that are connected at the current radius.
#[derive(Default)]
struct Part {
    members: Vec<usize>,
    weight: f32,
    /// The sum of each weight times the density at which it leaves this cluster.
    mass: f32,
    /// The summed stability of the clusters chosen within it.
    best_within: f32,
}

impl Part {
    fn joined(mut pair: [Self; 2]) -> Self {
        pair.sort_by_key(|part| part.members.len());
        let [small, mut large] = pair;
        large.members.extend(small.members);
        large.weight += small.weight;
        large.mass += small.mass;
        large.best_within += small.best_within;
        large
    }

    /// It becomes a cluster, unless those within it are more stable.
    fn end(&mut self, density: f32, cluster_of: &mut [Option<usize>]) {
        let stability = self.mass - self.weight * density;
        if stability > self.best_within {
            self.best_within = stability;
            self.members.iter().for_each(|&member| cluster_of[member] = Some(self.members[0]));
        }
    }
}

/// A cosine distance is half a squared Euclidean one. The floor keeps a query's repeats from being
/// infinitely dense, which would make every popular query a cluster of its own.
fn density(distance: f32) -> f32 {
    distance.max(0.1).sqrt().recip()
}

/// Neighbours, by their mutual reachability distance.
fn links(points: &Points, core_weight: f32) -> Vec<Link> {
    let neighbours = points.neighbours(NEIGHBOURS);
    let core = |(index, neighbours): (usize, &Vec<Neighbour>)| {
        let (mut held, mut radius) = (points.weights()[index], 0.0);
        for neighbour in neighbours {
            if held >= core_weight {
                break;
            }
            (held, radius) = (held + points.weights()[neighbour.index], neighbour.distance);
        }
        radius
    };
    let cores: Vec<f32> = neighbours.iter().enumerate().map(core).collect();
    let mut links = Vec::new();
    for (index, neighbours) in neighbours.iter().enumerate() {
        links.extend(neighbours.iter().map(|other| Link {
            ends: [index, other.index],
            height: other.distance.max(cores[index]).max(cores[other.index]),
        }));
    }
    links.sort_by(|a, b| a.height.total_cmp(&b.height));
    links
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agreement;

    #[test]
    fn it_finds_clouds_whether_or_not_neighbours_connect_them() {
        for each in [12, 80] {
            let clusters = hdbscan(&Points::clouds(4, each), 5.0);
            assert!(clusters.iter().all(Option::is_some));
            assert_eq!(Agreement::of(clusters.iter().zip((0..4).cycle())).ari, 1.0);
        }
    }

    #[test]
    fn a_point_far_from_every_cluster_is_noise() {
        let values = [[1.0, 0.0].repeat(5), [0.6, 0.8].repeat(6), vec![-1.0, 0.0]].concat();
        let expected = [vec![Some(1); 5], vec![Some(0); 6], vec![None]].concat();
        assert_eq!(hdbscan(&Points::cosine(2, values), 5.0), expected);
    }
}
