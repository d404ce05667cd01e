//! `intent cluster`: groups every query.

use super::Clustering;
use super::describe::describe;
use super::group::{Group, assign_rest, groups_of};
use crate::grouping::{dbscan_at_best_radius, hdbscan, kmeans};
use crate::queries::Vectors;
use crate::{Agreement, DiscoveryError, Embedder, QueryLog, dbscan};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    KMeans { k: Option<usize> },
    Hdbscan { least_size: usize },
    Dbscan { least_size: usize, radius: Option<f32> },
}

#[derive(Clone, Copy, Debug)]
pub struct ClusterOptions {
    pub method: Method,
    /// The most distinct queries to group, before the rest are assigned.
    pub sample: usize,
}

/// The largest cluster comes first.
pub fn cluster<'a>(
    log: &'a QueryLog,
    embedder: &dyn Embedder,
    options: ClusterOptions,
) -> Result<Clustering<'a>, DiscoveryError> {
    let queries = log.queries.len();
    if let Method::KMeans { k: Some(wanted) } = options.method
        && wanted > queries
    {
        return Err(DiscoveryError::TooFewQueries { wanted, queries });
    }
    let vectors = Vectors::new(log, &Vec::from_iter(0..queries), embedder, options.sample)?;
    let points = &vectors.points;
    // A sampled query's weight is partly that of unseen ones, which need not be near it.
    let counted = || {
        let counts = vectors.sample.iter().map(|&index| log.queries[index].count as f32);
        points.clone().weighted(counts.collect())
    };
    let (group_of, radius) = match options.method {
        Method::KMeans { k: Some(wanted) } if wanted > points.len() => {
            return Err(DiscoveryError::SmallSample { wanted, sample: points.len() });
        }
        Method::KMeans { k } => (kmeans(points, k), None),
        Method::Hdbscan { least_size } => (hdbscan(&counted(), least_size as f32), None),
        Method::Dbscan { least_size, radius: Some(radius) } => {
            (dbscan(&counted(), radius, least_size as f32), Some(radius))
        }
        Method::Dbscan { least_size, radius: None } => {
            let (radius, group_of) = dbscan_at_best_radius(&counted(), least_size as f32);
            (group_of, Some(radius))
        }
    };

    let (mut groups, means) = groups_of(&vectors, &group_of);
    assign_rest(&vectors, &mut groups, &means, |group| match options.method {
        Method::KMeans { .. } => f32::NEG_INFINITY,
        _ => group.members.iter().fold(1.0, |least, member| member.1.min(least)),
    })?;
    let size = |group: &Group| group.members.iter().map(|m| log.queries[m.0].count).sum::<f64>();
    groups.sort_by_cached_key(|group| std::cmp::Reverse(size(group).to_bits()));
    let agreement = agreement(log, &groups);
    Ok(Clustering { radius, agreement, ..describe(log, &vectors, &mut groups)? })
}

/// Over the distinct queries that have labels. Those in no cluster count as one more.
fn agreement(log: &QueryLog, groups: &[Group]) -> Option<Agreement> {
    let mut group_of = vec![None; log.queries.len()];
    for (number, group) in groups.iter().enumerate() {
        group.members.iter().for_each(|&(index, _)| group_of[index] = Some(number));
    }
    let pairs = group_of.iter().zip(&log.queries);
    let labelled = pairs.filter_map(|(group, query)| Some((group, query.label?)));
    (!log.labels.is_empty()).then(|| Agreement::of(labelled))
}
