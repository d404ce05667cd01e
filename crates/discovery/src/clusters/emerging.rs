//! `intent discover`: groups the queries that a model is not sure of, and ranks the groups.

use intent_classifier::Classifier;

use super::describe::{commonest, describe};
use super::group::{Group, assign_rest, groups_of};
use super::{Clustering, Growth};
use crate::grouping::{average_linkage, count, heaviest_first, part_twins};
use crate::queries::{Match, Vectors, Verdict, verdicts};
use crate::{DiscoveryError, Embedder, Points, QueryLog};

/// The most groups of the sample that the rest of the log is matched with.
const MOST_CANDIDATES: usize = 1000;
/// A query is amid a group if its cosine with the members is this share of theirs with each other.
const AMID: f32 = 0.8;

#[derive(Clone, Copy, Debug)]
pub struct DiscoverOptions {
    /// A query with an answer at least this probable is of a known intent.
    pub sure: f32,
    /// Groups join while the mean cosine between their members is at least this. `None` suits it
    /// to the log.
    pub similarity: Option<f32>,
    pub least_size: usize,
    /// How many clusters to list.
    pub top: usize,
    /// The most distinct queries to group, before the rest are assigned.
    pub sample: usize,
}

/// If the log has two periods, the clusters that grew come first.
pub fn discover<'a>(
    log: &'a QueryLog,
    classifier: &'a Classifier,
    embedder: &dyn Embedder,
    options: DiscoverOptions,
) -> Result<Clustering<'a>, DiscoveryError> {
    let verdicts = verdicts(classifier, log)?;
    let is_known = |verdict: Verdict| verdict.is_answered && verdict.probability >= options.sure;
    let (known, outliers): (Vec<usize>, Vec<usize>) = (0..verdicts.len())
        .filter(|&index| verdicts[index].is_some())
        .partition(|&index| verdicts[index].is_some_and(is_known));

    let vectors = Vectors::new(log, &outliers, embedder, options.sample)?;
    let similarity = options.similarity.unwrap_or_else(|| suited_similarity(&vectors.points));
    let candidates = candidates(log, &vectors, similarity, options.least_size);
    let (mut groups, means) = groups_of(&vectors, &candidates);
    assign_rest(&vectors, &mut groups, &means, |_| similarity)?;
    let mut known_amid = vec![0.0; groups.len()];
    if !groups.is_empty() {
        for (Match { group, cosine }, weight) in vectors.match_sample_of(&known, &means)? {
            if cosine >= AMID * groups[group].tightness {
                known_amid[group] += f64::from(weight);
            }
        }
    }

    let judge = Judge { log, verdicts: &verdicts, totals: by_period(log, 0..log.queries.len()) };
    let judged = groups.into_iter().zip(known_amid).map(|(group, known)| judge.judge(group, known));
    let mut judged = Vec::from_iter(judged.filter(|it| it.size >= options.least_size as f64));
    judged.sort_by(|a, b| b.rise.total_cmp(&a.rise).then(b.score.total_cmp(&a.score)));
    let listed = judged.into_iter().take(options.top).map(|it| (it.group, it.growth));
    let (mut groups, growths): (Vec<_>, Vec<_>) = listed.unzip();

    let mut clustering = describe(log, &vectors, &mut groups)?;
    let outlying: f64 = outliers.iter().map(|&index| log.queries[index].count).sum();
    clustering.outliers = Some(outlying.round() as u64);
    for ((cluster, group), growth) in clustering.clusters.iter_mut().zip(&groups).zip(growths) {
        let members = judge.members(group);
        let votes = members.clone().map(|(n, it)| (it.nearest.0, n * f64::from(it.probability)));
        let name = |(label, _)| classifier.manifest().labels.name(intent_model::LabelId(label));
        cluster.nearest_intent = commonest(votes).map(name);
        let unanswered = members.clone().map(|(n, it)| if it.is_answered { 0.0 } else { n });
        cluster.unanswered = Some(unanswered.sum::<f64>() / members.map(|(n, _)| n).sum::<f64>());
        cluster.growth = growth;
    }
    Ok(clustering)
}

/// In a narrow domain, such as banking, any two queries are alike, so a group must be more so.
fn suited_similarity(points: &Points) -> f32 {
    const POINTS: usize = 200;
    let spread = Vec::from_iter((0..points.len()).step_by(points.len().div_ceil(POINTS).max(1)));
    let rows = points.select(&spread).into_rows();
    let mut cosines = Vec::from_iter(rows.dot(&rows.t()));
    cosines.sort_unstable_by(f32::total_cmp);
    let median = cosines.get(cosines.len() / 2).copied().unwrap_or(0.0);
    (median + 0.3).clamp(0.4, 0.5)
}

/// The sample's heaviest groups that may reach the least size.
fn candidates(
    log: &QueryLog,
    vectors: &Vectors<'_>,
    similarity: f32,
    least_size: usize,
) -> Vec<Option<usize>> {
    let mut group_of = average_linkage(&vectors.points, similarity);
    part_twins(&vectors.points, &mut group_of);
    let mut seen = vec![0.0; count(&group_of)];
    for (group, &index) in group_of.iter().flatten().zip(&vectors.sample) {
        seen[*group] += log.queries[index].weight();
    }
    let least = if vectors.rest.is_empty() { least_size } else { least_size.min(2) };
    group_of.iter_mut().for_each(|group| *group = group.filter(|&it| seen[it] >= least as f64));
    let ranks = heaviest_first(&group_of, vectors.points.weights());
    ranks.into_iter().map(|rank| rank.filter(|&rank| rank < MOST_CANDIDATES)).collect()
}

fn by_period(log: &QueryLog, indices: impl Iterator<Item = usize> + Clone) -> [f64; 2] {
    [0, 1].map(|period| indices.clone().map(|index| log.queries[index].by_period[period]).sum())
}

struct Judge<'a> {
    log: &'a QueryLog,
    verdicts: &'a [Option<Verdict>],
    /// The whole log's weight in each period.
    totals: [f64; 2],
}

struct Judged {
    group: Group,
    size: f64,
    growth: Option<Growth>,
    /// 0 unless it grew by more than chance.
    rise: f64,
    score: f64,
}

impl Judge<'_> {
    /// A group amid many queries that the model is sure of is only a known intent's fringe, however
    /// large, so its score falls with the weight of those, `known_amid`.
    fn judge(&self, group: Group, known_amid: f64) -> Judged {
        let indices = group.members.iter().map(|member| member.0);
        let weight: f64 = indices.clone().map(|index| self.log.queries[index].weight()).sum();
        let outlying = weight / (weight + known_amid);
        let doubt: f64 = self.members(&group).map(|(n, verdict)| n * verdict.doubt()).sum();
        let growth =
            self.log.has_periods.then(|| Growth::new(by_period(self.log, indices), self.totals));
        Judged {
            size: self.members(&group).map(|(n, _)| n).sum(),
            rise: growth.map_or(0.0, |growth| growth.evidence * outlying),
            score: doubt * f64::from(group.tightness) * outlying,
            growth,
            group,
        }
    }

    /// Each member's count and verdict.
    fn members(&self, group: &Group) -> impl Iterator<Item = (f64, Verdict)> + Clone {
        let member = |&(index, _): &(usize, f32)| {
            Some((self.log.queries[index].count, self.verdicts[index]?))
        };
        group.members.iter().filter_map(member)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_log_asks_more_of_a_group() {
        // Twenty points, of which every two have this cosine.
        let similarity = |shared: f32| {
            let value = |at: usize| match (at / 21, at % 21) {
                (_, 20) => shared.sqrt(),
                (point, axis) if point == axis => (1.0 - shared).sqrt(),
                _ => 0.0,
            };
            let points = Points::cosine(21, (0..20 * 21).map(value).collect());
            (100.0 * suited_similarity(&points)).round()
        };
        assert_eq!([0.0, 0.15, 0.6].map(similarity), [40.0, 45.0, 50.0]);
    }
}
