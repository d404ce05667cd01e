//! From groups of indices to what a person reads.

use std::collections::BTreeMap;

use foldhash::HashSet;
use intent_text::normalise;

use super::group::Group;
use super::words::WordCounts;
use super::{Cluster, Clustering, Plot, Share};
use crate::queries::Vectors;
use crate::{DiscoveryError, Map, QueryLog};

const TYPICAL: usize = 5;

/// Drops the members that only an earlier log has, and sorts the others, the most typical first.
pub(super) fn describe<'a>(
    log: &'a QueryLog,
    vectors: &Vectors<'_>,
    groups: &mut [Group],
) -> Result<Clustering<'a>, DiscoveryError> {
    let words = WordCounts::of(&Vec::from_iter(log.texts()))?;
    let clusters = Vec::from_iter(groups.iter_mut().map(|group| {
        group.members.retain(|&(index, _)| log.queries[index].count > 0.0);
        group.members.sort_by(|a, b| b.1.total_cmp(&a.1));
        summarise(log, group, &words)
    }));
    Ok(Clustering {
        total: log.queries.iter().map(|query| query.count).sum::<f64>().round() as u64,
        distinct: log.queries.iter().filter(|query| query.count > 0.0).count(),
        outliers: None,
        clustered: clusters.iter().fold(0, |sum, cluster| cluster.size.saturating_add(sum)),
        sampled: vectors.sample.len(),
        radius: None,
        agreement: None,
        plot: plot(log, vectors, groups),
        clusters,
    })
}

fn summarise<'a>(log: &'a QueryLog, group: &Group, words: &WordCounts) -> Cluster<'a> {
    let members = group.members.iter().map(|&(index, _)| &log.queries[index]);
    let queries = Vec::from_iter(members.clone().map(|query| query.text.as_str()));
    let mut shown = HashSet::default();
    let typical = queries.iter().copied().filter(|query| shown.insert(normalise(query)));
    let label = commonest(members.clone().filter_map(|query| Some((query.label?, 1.0))));
    Cluster {
        size: members.clone().map(|query| query.count).sum::<f64>().round() as u64,
        tightness: group.tightness,
        words: words.telling(&queries),
        typical: typical.take(TYPICAL).collect(),
        nearest_intent: None,
        unanswered: None,
        growth: None,
        commonest_label: label.map(|(label, share)| Share { name: &log.labels[label], share }),
        counts: members.map(|query| query.count.round() as u64).collect(),
        queries,
    }
}

/// The choice with the most votes, and its share of them.
pub(super) fn commonest<T: Ord>(votes: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    let mut tally = BTreeMap::new();
    votes.for_each(|(choice, weight)| *tally.entry(choice).or_insert(0.0) += weight);
    let total: f64 = tally.values().sum();
    let (choice, most) = tally.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((choice, most / total))
}

/// Clusters take turns, so that a small one shows too. Up to a fifth of the dots are in none.
fn plot<'a>(log: &'a QueryLog, vectors: &Vectors<'_>, groups: &[Group]) -> Plot<'a> {
    let query = |point: usize| &log.queries[vectors.sample[point]];
    let mut group_of = vec![None; vectors.sample.len()];
    let mut turns = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        group.points.iter().for_each(|&point| group_of[point] = Some(number));
        let shown = group.points.iter().copied().filter(|&point| query(point).count > 0.0);
        turns.extend(shown.enumerate());
    }
    turns.sort_by_key(|&(turn, _)| turn);
    let loose = (0..group_of.len()).filter(|&it| group_of[it].is_none() && query(it).count > 0.0);
    let step = loose.clone().count().div_ceil(Map::MOST_DOTS / 5).max(1);
    let chosen = loose.step_by(step).chain(turns.into_iter().map(|(_, point)| point));
    let chosen = Vec::from_iter(chosen.take(Map::MOST_DOTS));
    Plot {
        points: vectors.points.select(&chosen),
        dots: chosen.iter().map(|&point| (query(point).text.as_str(), group_of[point])).collect(),
    }
}
