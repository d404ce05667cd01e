//! Rousseeuw's silhouette, which judges groups without labels.

use super::count;
use crate::Points;

/// The mean over the points, from -1 to 1. One that is alone or in no group scores 0.
///
/// Distances are squared. The mean of those to a group's members is then the one to its mean, plus
/// its variance, so no pair is visited.
pub(super) fn silhouette(points: &Points, group_of: &[Option<usize>]) -> f32 {
    let points = Points::euclidean(points.dimensions(), points.rows().iter().copied().collect());
    let means = points.means(group_of, count(group_of));
    let mut variances = vec![0.0; means.len()];
    for (index, group) in group_of.iter().enumerate() {
        if let Some(group) = *group {
            variances[group] +=
                points.distance(index, &means, group).powi(2) / means.weights()[group];
        }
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
