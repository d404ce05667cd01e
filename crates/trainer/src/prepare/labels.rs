//! The model's labels and rules, from the user's names for them.

use std::collections::{BTreeMap, BTreeSet};

use intent_data::{LabelledQueries, RuleRow};
use intent_model::{LabelId, Labels, Rule, Taxonomy};
use intent_text::{RuleSet, TextError};

use crate::{Recipe, TrainError};

pub fn labels(recipe: &Recipe, data: &LabelledQueries) -> Result<Labels, TrainError> {
    let mut labels =
        Labels { head: recipe.head, names: data.label_names().to_vec(), ..Labels::default() };
    if let Some(taxonomy) = &recipe.taxonomy {
        let parents = parents(taxonomy, data, recipe.out_of_scope.as_deref())?;
        let mut kept = BTreeMap::new();
        for ((name, parent), rows) in
            data.label_names().iter().zip(parents).zip(rows_of_each_label(data))
        {
            let is_rare = rows < recipe.merge_below && recipe.out_of_scope.as_ref() != Some(name);
            if is_rare && name != parent {
                labels.merged.insert(name.clone(), parent.into());
            }
            kept.insert(if is_rare { parent } else { name.as_str() }, parent);
        }
        labels.names = kept.keys().map(|&name| name.into()).collect();
        labels.taxonomy = Some(index_parents(&kept));
    }
    if labels.names.len() < 2 {
        return Err(TrainError::TooFewLabels(labels.names.len()));
    }
    if let Some(name) = &recipe.out_of_scope {
        labels.out_of_scope = Some(known(&labels, name, "the out-of-scope label".into())?);
    }
    Ok(labels)
}

/// Each label's parent. A parent used as a label, or the out-of-scope label, may be its own.
fn parents<'a>(
    taxonomy: &'a BTreeMap<String, String>,
    data: &'a LabelledQueries,
    out_of_scope: Option<&str>,
) -> Result<Vec<&'a str>, TrainError> {
    let roots: BTreeSet<&str> = taxonomy.values().map(String::as_str).chain(out_of_scope).collect();
    let parent =
        |name: &'a String| taxonomy.get(name).or(roots.contains(name.as_str()).then_some(name));
    let orphans: Vec<_> = data.label_names().iter().filter(|name| parent(name).is_none()).collect();
    if !orphans.is_empty() {
        return Err(TrainError::Orphans(format!(
            "{} labels, such as {:?}",
            orphans.len(),
            &orphans[..orphans.len().min(5)]
        )));
    }
    Ok(data.label_names().iter().filter_map(parent).map(String::as_str).collect())
}

fn rows_of_each_label(data: &LabelledQueries) -> Vec<usize> {
    let mut rows = vec![0; data.label_names().len()];
    data.iter().flat_map(|row| row.labels).for_each(|&label| rows[label as usize] += 1);
    rows
}

fn index_parents(parent_of: &BTreeMap<&str, &str>) -> Taxonomy {
    let parents = Vec::from_iter(BTreeSet::from_iter(parent_of.values().copied()));
    Taxonomy {
        parent_of: parent_of
            .values()
            .map(|parent| parents.partition_point(|other| other < parent))
            .collect(),
        parents: parents.into_iter().map(String::from).collect(),
    }
}

pub fn rules(rows: &[RuleRow], labels: &Labels) -> Result<Vec<Rule>, TrainError> {
    let patterns: Vec<&str> = rows.iter().map(|row| row.pattern.as_str()).collect();
    RuleSet::new(&patterns).map_err(|error| match error {
        TextError::Rule { index, cause } => TrainError::Rule { line: rows[index].line, cause },
        other => other.into(),
    })?;
    let rule = |row: &RuleRow| {
        let label = known(labels, &row.label, format!("on line {} of the rules,", row.line))?;
        Ok(Rule { pattern: row.pattern.clone(), label, force: row.force })
    };
    rows.iter().map(rule).collect()
}

fn known(labels: &Labels, name: &str, role: String) -> Result<LabelId, TrainError> {
    labels.trained_as(name).ok_or_else(|| {
        let nearest = labels.names.iter().min_by_key(|other| strsim::levenshtein(name, other));
        let nearest = nearest.cloned().unwrap_or_default();
        TrainError::UnknownLabel { role, label: name.into(), nearest }
    })
}
