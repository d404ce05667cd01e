//! Groups a log's queries, and describes each group.

mod describe;
mod emerging;
mod group;
mod growth;
mod whole_log;
mod words;

use serde::Serialize;

pub use self::emerging::{DiscoverOptions, discover};
pub use self::growth::Growth;
pub use self::whole_log::{ClusterOptions, Method, cluster};
use crate::{Agreement, Points};

/// Serialises as the commands' JSON, which `docs/discovery.md` describes.
#[derive(Serialize)]
pub struct Clustering<'a> {
    /// The log's queries, counting repeats, as every size does.
    pub total: u64,
    pub distinct: usize,
    /// How many the model is not sure of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outliers: Option<u64>,
    /// How many are in a listed cluster.
    pub clustered: u64,
    /// How many distinct queries were grouped, before the rest were assigned.
    pub sampled: usize,
    /// DBSCAN's, given or suggested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f32>,
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
    pub clusters: Vec<Cluster<'a>>,
    #[serde(skip)]
    pub(crate) plot: Plot<'a>,
}

#[derive(Serialize)]
pub struct Cluster<'a> {
    pub size: u64,
    /// The mean cosine between members.
    pub tightness: f32,
    pub words: Vec<String>,
    pub typical: Vec<&'a str>,
    /// The known intent that the model leans to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest_intent: Option<&'a str>,
    /// The share of its queries to which the model gives no intent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The commonest of the log's own labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commonest_label: Option<Share<'a>>,
    /// Every distinct member, the most typical first.
    pub queries: Vec<&'a str>,
    /// One for each of `queries`.
    pub counts: Vec<u64>,
}

#[derive(Serialize)]
pub struct Share<'a> {
    pub name: &'a str,
    pub share: f64,
}

/// The sampled queries that a map shows, each with its cluster.
pub(crate) struct Plot<'a> {
    pub points: Points,
    pub dots: Vec<(&'a str, Option<usize>)>,
}

impl Cluster<'_> {
    /// Its most telling words.
    pub fn name(&self) -> String {
        self.words[..self.words.len().min(3)].join(" ")
    }
}
