//! Joins the two nearest groups, again and again. Only groups that hold near neighbours are
//! compared, so no matrix of distances is kept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use ndarray::{Array2, Axis};

use super::forest::{Forest, Link};
use super::heaviest_first;
use crate::Points;

const NEIGHBOURS: usize = 12;

#[derive(Clone, Copy)]
enum Linkage {
    /// One minus the mean cosine between two groups' members.
    Average,
    /// What joining adds to the squared distances from the means (Ward, 1963).
    Ward,
}

/// Each point's group, once no two groups have a mean cosine of `least_cosine`.
pub(crate) fn average_linkage(points: &Points, least_cosine: f32) -> Vec<Option<usize>> {
    cut(points, &link(points, Linkage::Average, 1.0 - least_cosine))
}

/// The links that make all the points one group, the cheapest first.
pub(super) fn ward_links(points: &Points) -> Vec<Link> {
    let mut links = link(points, Linkage::Ward, f32::INFINITY);
    links.sort_by(|a, b| a.height.total_cmp(&b.height));
    links
}

/// The groups that `links` make.
pub(super) fn cut(points: &Points, links: &[Link]) -> Vec<Option<usize>> {
    let mut forest = Forest::new(points.len());
    links.iter().for_each(|link| forest.join(link.ends[0], link.ends[1]));
    heaviest_first(&Vec::from_iter(forest.roots().into_iter().map(Some)), points.weights())
}

fn link(points: &Points, linkage: Linkage, highest: f32) -> Vec<Link> {
    let mut groups = Groups {
        linkage,
        forest: Forest::new(points.len()),
        means: points.rows().clone(),
        weights: points.weights().to_vec(),
        heights: vec![0.0; points.len()],
        links: Vec::new(),
    };
    let mut roots = Vec::from_iter(0..points.len());
    // A large group's members may have no neighbours outside it, so groups look again.
    while roots.len() > 1 {
        let before = roots.len();
        groups.join_neighbours(&roots, highest);
        roots.retain(|&root| groups.forest.root(root) == root);
        if 4 * roots.len() > 3 * before {
            break;
        }
    }
    groups.links
}

/// A group's figures are at its root's index.
struct Groups {
    linkage: Linkage,
    forest: Forest,
    means: Array2<f32>,
    weights: Vec<f32>,
    heights: Vec<f32>,
    links: Vec<Link>,
}

impl Groups {
    /// A pair is costed when it leaves the queue, and goes back if it has become dearer. Costs are
    /// never negative, so their bits sort as they do.
    fn join_neighbours(&mut self, roots: &[usize], highest: f32) {
        let means = Points::directions(self.means.select(Axis(0), roots));
        let mut queue = BinaryHeap::new();
        for (&root, neighbours) in roots.iter().zip(means.neighbours(NEIGHBOURS)) {
            queue.extend(neighbours.iter().map(|other| Reverse((0, root, roots[other.index]))));
        }
        let mut queued = HashMap::default();
        while let Some(Reverse((promised, a, b))) = queue.pop() {
            let (a, b) = (self.forest.root(a), self.forest.root(b));
            if a == b {
                continue;
            }
            let (a, b, cost) = (a.min(b), a.max(b), self.cost(a, b));
            if cost.to_bits() <= promised {
                self.join(a, b, cost);
            } else if cost <= highest && queued.insert((a, b), cost) != Some(cost) {
                queue.push(Reverse((cost.to_bits(), a, b)));
            }
        }
    }

    fn cost(&self, a: usize, b: usize) -> f32 {
        let (x, y) = (self.means.row(a), self.means.row(b));
        let cost = match self.linkage {
            Linkage::Average => 1.0 - x.dot(&y),
            Linkage::Ward => {
                (x.dot(&x) + y.dot(&y) - 2.0 * x.dot(&y))
                    / (self.weights[a].recip() + self.weights[b].recip())
            }
        };
        cost.max(f32::MIN_POSITIVE)
    }

    /// `root` is the lesser, and so stays a root.
    fn join(&mut self, root: usize, other: usize, cost: f32) {
        self.weights[root] += self.weights[other];
        let share = self.weights[other] / self.weights[root];
        let gap = &self.means.row(other) - &self.means.row(root);
        self.means.row_mut(root).scaled_add(share, &gap);
        self.heights[root] = cost.max(self.heights[root]).max(self.heights[other]);
        self.forest.join(root, other);
        self.links.push(Link { ends: [root, other], height: self.heights[root] });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agreement;

    #[test]
    fn clouds_larger_than_a_neighbourhood_become_one_group_each() {
        let groups = average_linkage(&Points::clouds(6, 50), 0.5);
        assert_eq!(Agreement::of(groups.iter().zip((0..6).cycle())).ari, 1.0);
    }
}
