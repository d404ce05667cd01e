//! Ways to put points in groups, and to judge the groups.

mod agreement;
mod dbscan;
mod forest;
mod hdbscan;
mod kmeans;
mod linkage;
mod silhouette;
mod twins;

pub use agreement::Agreement;
pub use dbscan::dbscan;
pub(crate) use dbscan::dbscan_at_best_radius;
pub(crate) use hdbscan::hdbscan;
pub(crate) use kmeans::kmeans;
pub(crate) use linkage::average_linkage;
pub(crate) use twins::part_twins;

/// Numbers the groups from 0, the heaviest first.
pub(crate) fn heaviest_first(group_of: &[Option<usize>], weights: &[f32]) -> Vec<Option<usize>> {
    let mut totals = vec![0.0_f32; count(group_of)];
    for (group, weight) in group_of.iter().zip(weights) {
        if let Some(group) = *group {
            totals[group] += weight.max(f32::MIN_POSITIVE);
        }
    }
    let mut order: Vec<usize> = (0..totals.len()).collect();
    order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    let mut ranks = vec![0; order.len()];
    order.into_iter().enumerate().for_each(|(rank, group)| ranks[group] = rank);
    group_of.iter().map(|group| group.map(|group| ranks[group])).collect()
}

/// How many groups there are, if they are numbered from 0.
pub(crate) fn count(group_of: &[Option<usize>]) -> usize {
    group_of.iter().flatten().max().map_or(0, |last| last + 1)
}
