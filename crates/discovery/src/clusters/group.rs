//! A group of the sample, and then of the whole log.

use crate::grouping::count;
use crate::queries::{Match, Vectors};
use crate::{DiscoveryError, Points};

pub(super) struct Group {
    pub tightness: f32,
    /// Indices into the log, each with its mean cosine with the sampled members.
    pub members: Vec<(usize, f32)>,
    /// The sampled members, as indices into the points.
    pub points: Vec<usize>,
}

/// The groups of the sample, and their means.
pub(super) fn groups_of(vectors: &Vectors<'_>, group_of: &[Option<usize>]) -> (Vec<Group>, Points) {
    let means = vectors.points.means(group_of, count(group_of));
    let mut groups = Vec::from_iter(means.rows().outer_iter().map(|mean| Group {
        tightness: mean.dot(&mean).min(1.0),
        members: Vec::new(),
        points: Vec::new(),
    }));
    for (point, group) in group_of.iter().enumerate() {
        if let Some(group) = *group {
            let cosine = vectors.points.rows().row(point).dot(&means.rows().row(group));
            groups[group].members.push((vectors.sample[point], cosine));
            groups[group].points.push(point);
        }
    }
    (groups, means)
}

/// Adds each query outside the sample to the group that it is most like, if it reaches that
/// group's `least_cosine`.
pub(super) fn assign_rest(
    vectors: &Vectors<'_>,
    groups: &mut [Group],
    means: &Points,
    least_cosine: impl Fn(&Group) -> f32,
) -> Result<(), DiscoveryError> {
    if groups.is_empty() {
        return Ok(());
    }
    let bars = Vec::from_iter(groups.iter().map(least_cosine));
    for (&index, Match { group, cosine }) in vectors.rest.iter().zip(vectors.match_rest(means)?) {
        if cosine >= bars[group] {
            groups[group].members.push((index, cosine));
        }
    }
    Ok(())
}
