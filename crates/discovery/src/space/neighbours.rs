//! Exact nearest neighbours.

use super::Points;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub index: usize,
    pub distance: f32,
}

impl Points {
    /// For each point, up to `count` of `others`, the nearest first.
    pub fn nearest(&self, others: &Points, count: usize) -> Vec<Vec<Neighbour>> {
        self.map_distances(others, |_, distances| smallest(distances, count))
    }

    /// For each point, up to `count` of the rest, the nearest first.
    pub(crate) fn neighbours(&self, count: usize) -> Vec<Vec<Neighbour>> {
        self.map_distances(self, |index, distances| {
            let mut nearest = smallest(distances, count.saturating_add(1));
            nearest.retain(|neighbour| neighbour.index != index);
            nearest.truncate(count);
            nearest
        })
    }
}

/// Of equal distances, the earlier comes first.
fn smallest(distances: &[f32], count: usize) -> Vec<Neighbour> {
    let mut nearest: Vec<Neighbour> = Vec::with_capacity(count.min(distances.len()) + 1);
    let mut bar = f32::INFINITY;
    for (index, &distance) in distances.iter().enumerate() {
        if distance < bar {
            let place = nearest.partition_point(|kept| kept.distance <= distance);
            nearest.insert(place, Neighbour { index, distance });
            if nearest.len() >= count {
                nearest.truncate(count);
                bar = nearest.last().map_or(0.0, |last| last.distance);
            }
        }
    }
    nearest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_match_a_search_pair_by_pair() {
        let points = Points::clouds(3, 150);
        for (index, found) in points.neighbours(4).iter().enumerate() {
            let others = (0..points.len()).filter(|&other| other != index);
            let mut all: Vec<f32> =
                others.map(|other| points.distance(index, &points, other)).collect();
            all.sort_by(f32::total_cmp);
            assert_eq!(found.len(), 4);
            assert!(found.iter().zip(all).all(|(found, all)| (found.distance - all).abs() < 1e-5));
        }
    }

    #[test]
    fn a_lone_point_has_no_neighbours() {
        assert_eq!(Points::cosine(2, vec![1.0, 0.0]).neighbours(3), [[]]);
        assert!(Points::cosine(2, Vec::new()).neighbours(3).is_empty());
    }
}
