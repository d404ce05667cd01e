//! How well clusters match labels.

use std::collections::BTreeMap;

use serde::Serialize;

/// Each figure is 1 when clusters and labels are the same groups.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// Mutual information over the mean of the two entropies.
    pub nmi: f64,
    /// The adjusted Rand index, which is 0 for a chance grouping.
    pub ari: f64,
    /// The share of items that have their cluster's commonest label.
    pub purity: f64,
}

impl Agreement {
    /// From each item's cluster and label.
    pub fn of<C: Ord + Copy, L: Ord + Copy>(items: impl IntoIterator<Item = (C, L)>) -> Self {
        let mut cells = BTreeMap::new();
        for item in items {
            *cells.entry(item).or_insert(0.0) += 1.0;
        }
        let (mut clusters, mut labels, mut commonest) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (&(cluster, label), &count) in &cells {
            *clusters.entry(cluster).or_insert(0.0) += count;
            *labels.entry(label).or_insert(0.0) += count;
            let most = commonest.entry(cluster).or_insert(0.0);
            *most = f64::max(*most, count);
        }
        let total: f64 = cells.values().sum();
        let [joint, clusters, labels]: [Vec<f64>; 3] = [
            cells.into_values().collect(),
            clusters.into_values().collect(),
            labels.into_values().collect(),
        ];

        let entropy = |counts: &[f64]| counts.iter().map(|n| -n / total * (n / total).ln()).sum();
        let [joint_entropy, a, b]: [f64; 3] = [&joint, &clusters, &labels].map(|n| entropy(n));
        let nmi = ratio(2.0 * (a + b - joint_entropy), a + b).clamp(0.0, 1.0);

        let pairs = |counts: &[f64]| counts.iter().map(|n| n * (n - 1.0) / 2.0).sum::<f64>();
        let by_chance = pairs(&clusters) * pairs(&labels) / pairs(&[total]).max(1.0);
        let at_best = (pairs(&clusters) + pairs(&labels)) / 2.0;
        let ari = ratio(pairs(&joint) - by_chance, at_best - by_chance);

        Self { nmi, ari, purity: ratio(commonest.values().sum(), total) }
    }
}

/// With nothing to disagree about, agreement is whole.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_of_scikit_learn() {
        let found = Agreement::of([0, 0, 1, 1, 2, 2].into_iter().zip("aaabbb".chars()));
        let figures = [found.nmi, found.ari, found.purity].map(|figure| format!("{figure:.4}"));
        assert_eq!(figures, ["0.5158", "0.2424", "0.8333"]);
    }

    #[test]
    fn one_group_agrees_with_itself() {
        assert_eq!(Agreement::of([(0, 0); 3]), Agreement { nmi: 1.0, ari: 1.0, purity: 1.0 });
    }
}
