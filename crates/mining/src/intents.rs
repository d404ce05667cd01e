//! Clusters to intents. Clusters that expect one concept join, and split by what is declared.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::Cluster;
use crate::corpus::Corpus;
use crate::members::Members;
use crate::tally::{Tally, add};

/// The parent of the intents whose queries have no entity.
const UNDECLARED: &str = "any";

#[derive(Clone, Debug, Serialize)]
pub struct Intent<'a> {
    /// Such as `disease/treatment`.
    pub name: String,
    /// Its parent in a taxonomy.
    pub declared: String,
    pub expected: String,
    /// In short sentences, repeats included.
    pub size: usize,
    /// The one that is most like all its sentences.
    pub pattern: String,
    /// A query with that pattern.
    pub example: &'a str,
    /// The places of the clusters that it draws on.
    pub clusters: Vec<usize>,
}

/// The intents, the largest first, and each sentence's. Beyond the pairs that clusters propose, a
/// pair needs `min_size` sentences.
pub(crate) fn gather<'a>(
    corpus: &Corpus<'a>,
    clusters: &[Cluster<'_>],
    cluster_of_sentence: &[Option<usize>],
    min_size: usize,
) -> (Vec<Intent<'a>>, Vec<Option<usize>>) {
    let (mut pairs, mut members) = (Tally::default(), Vec::new());
    for (at, (sentence, &cluster)) in corpus.sentences.iter().zip(cluster_of_sentence).enumerate() {
        if let Some(cluster) = cluster
            && let Some(expected) = clusters[cluster].expected.as_deref()
        {
            let pair = (corpus.type_of(sentence.declared), expected);
            let place = add(&mut pairs, pair, corpus.count_of(sentence));
            members.resize(pairs.len(), Vec::new());
            members[place].push((at, cluster));
        }
    }
    let mut found = Vec::from_iter(pairs.into_iter().zip(members));
    found.retain(|(((declared, _), size), members)| {
        *size >= min_size
            || members
                .iter()
                .any(|&(_, cluster)| clusters[cluster].declared.as_deref() == *declared)
    });
    found.sort_by_key(|((_, size), _)| Reverse(*size));

    let mut intent_of_sentence = vec![None; corpus.sentences.len()];
    let mut intents = Vec::new();
    for (((declared, expected), size), members) in found {
        members.iter().for_each(|&(at, _)| intent_of_sentence[at] = Some(intents.len()));
        let sentences = Vec::from_iter(members.iter().map(|&(at, _)| &corpus.sentences[at]));
        let Members { typical, example, .. } = Members::of(corpus, &sentences);
        // In a label, a bar would separate two.
        let [declared, expected] =
            [declared.unwrap_or(UNDECLARED), expected].map(|name| name.replace('|', "/"));
        let clusters = BTreeSet::from_iter(members.iter().map(|member| member.1));
        intents.push(Intent {
            name: format!("{declared}/{}", expected.replace(' ', "_")),
            declared,
            expected,
            size,
            pattern: corpus.spell(corpus.pattern(typical)),
            example,
            clusters: clusters.into_iter().collect(),
        });
    }
    (intents, intent_of_sentence)
}
