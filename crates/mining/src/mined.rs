//! From a corpus to clusters and intents.

use intent_data::WordVectors;
use intent_discovery::{Agreement, Map, Points};
use serde::Serialize;

use crate::clustering::cluster;
use crate::concepts::Namer;
use crate::features::Features;
use crate::tally::{commonest_first, distinct};
use crate::weights::word_weights;
use crate::word_space::{WordSpace, train_vectors};
use crate::{Cluster, Corpus, GeneralText, Intent, MiningError, Mix, Query, intents};

/// By default, a cluster needs one in this many of the sentences, and at least [`SMALLEST`].
const SENTENCES_PER_MEMBER: usize = 750;
const SMALLEST: usize = 3;

#[derive(Debug, Default)]
pub struct Settings<'a> {
    /// By default jieba's frequencies, and none for other languages.
    pub general: Option<GeneralText<'a>>,
    /// By default they are trained on the corpus.
    pub vectors: Option<WordVectors>,
    pub mix: Mix,
    /// DBSCAN's, as a cosine distance. By default it is suggested.
    pub radius: Option<f32>,
    /// The sentences within the radius that make a cluster. By default it grows with the corpus.
    pub min_size: Option<usize>,
    pub seed: u64,
}

/// Every count includes repeats.
#[derive(Debug, Serialize)]
pub struct Mined<'a> {
    pub queries: usize,
    /// Those with a sentence in a cluster.
    pub clustered_queries: usize,
    pub sentences: usize,
    pub clustered_sentences: usize,
    pub radius: f32,
    pub min_size: usize,
    /// `None` unless some clustered queries have labels.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// The largest first.
    pub intents: Vec<Intent<'a>>,
    /// The largest first.
    pub clusters: Vec<Cluster<'a>>,
    /// Each query that has intents, with their places in the order that it asks.
    #[serde(skip)]
    pub labelled: Vec<(&'a str, Vec<usize>)>,
    #[serde(skip)]
    pub(crate) sample: Sample<'a>,
}

/// How the clusters agree with the labels. A distinct query counts once, in the cluster of its
/// first clustered sentence.
#[derive(Debug, Serialize)]
pub struct Score {
    pub scored_queries: usize,
    #[serde(flatten)]
    pub agreement: Agreement,
}

/// The sentences that a map shows.
#[derive(Debug)]
pub(crate) struct Sample<'a> {
    pub points: Points,
    pub queries_and_clusters: Vec<(&'a str, Option<usize>)>,
}

impl<'a> Mined<'a> {
    /// The same corpus and settings give the same result on one machine.
    pub fn new(corpus: &Corpus<'a>, settings: &Settings<'_>) -> Result<Self, MiningError> {
        let sentences: usize = corpus.patterns.values().sum();
        if sentences == 0 {
            return Err(MiningError::NoSentences);
        }
        let vectors = match &settings.vectors {
            Some(given) => given,
            None => &train_vectors(corpus, settings.seed)?,
        };
        let features = Features {
            corpus,
            space: WordSpace::new(corpus, vectors, settings.seed),
            weights: word_weights(corpus, settings.general.as_ref()),
            mix: settings.mix,
        };
        let min_size = settings.min_size.unwrap_or(SMALLEST.max(sentences / SENTENCES_PER_MEMBER));
        let (radius, cluster_of_pattern) = cluster(&features, settings.radius, min_size);
        let cluster_of_sentence = Vec::from_iter(
            corpus.sentences.iter().map(|sentence| cluster_of_pattern[sentence.pattern]),
        );

        let mut members =
            vec![Vec::new(); cluster_of_pattern.iter().flatten().max().map_or(0, |last| last + 1)];
        for (sentence, cluster) in corpus.sentences.iter().zip(&cluster_of_sentence) {
            cluster.iter().for_each(|&cluster| members[cluster].push(sentence));
        }
        let mut namer = Namer::new(&features);
        let clusters = Vec::from_iter(
            members.iter().map(|members| Cluster::describe(corpus, members, &mut namer)),
        );
        let (intents, intent_of_sentence) =
            intents::gather(corpus, &clusters, &cluster_of_sentence, min_size);

        let clustered = by_query(corpus, &cluster_of_sentence);
        let labelled = by_query(corpus, &intent_of_sentence).into_iter();
        let shown = Vec::from_iter(corpus.some_sentences(Map::MOST_DOTS));
        Ok(Self {
            queries: corpus.queries.iter().map(|query| query.count).sum(),
            clustered_queries: clustered.iter().map(|(query, _)| query.count).sum(),
            sentences,
            clustered_sentences: clusters.iter().map(|cluster| cluster.size).sum(),
            radius,
            min_size,
            score: score(&clustered),
            intents,
            clusters,
            labelled: labelled.map(|(query, intents)| (query.text, intents)).collect(),
            sample: Sample {
                points: features.points(shown.iter().map(|sentence| sentence.pattern)),
                queries_and_clusters: Vec::from_iter(shown.iter().map(|sentence| {
                    (corpus.queries[sentence.query].text, cluster_of_pattern[sentence.pattern])
                })),
            },
        })
    }

    pub fn share_clustered(&self) -> f64 {
        self.clustered_queries as f64 / self.queries as f64
    }

    /// Each declared concept with its intents, the largest first.
    pub fn families(&self) -> Vec<(&str, Vec<&Intent<'a>>)> {
        let sizes = self.intents.iter().map(|intent| (intent.declared.as_str(), intent.size));
        let under = |parent| self.intents.iter().filter(|it| it.declared == parent).collect();
        commonest_first(sizes).into_iter().map(|(parent, _)| (parent, under(parent))).collect()
    }
}

/// Each query whose sentences are in any group, with those groups in order.
fn by_query<'a>(corpus: &Corpus<'a>, group_of: &[Option<usize>]) -> Vec<(Query<'a>, Vec<usize>)> {
    let grouped = corpus.sentences.iter().zip(group_of);
    let grouped = Vec::from_iter(grouped.filter_map(|(one, &group)| Some((one.query, group?))));
    let queries = grouped.chunk_by(|a, b| a.0 == b.0).map(|sentences| {
        (corpus.queries[sentences[0].0], distinct(sentences.iter().map(|&(_, group)| group)))
    });
    queries.collect()
}

fn score(clustered: &[(Query<'_>, Vec<usize>)]) -> Option<Score> {
    let items = clustered.iter().filter_map(|(query, clusters)| Some((clusters[0], query.label?)));
    let scored_queries = items.clone().count();
    (scored_queries > 0).then(|| Score { scored_queries, agreement: Agreement::of(items) })
}
