//! Clusters of queries, and the intents that a model does not know yet.
//!
//! [`cluster`] groups a whole [`QueryLog`], and [`discover`] the part that a model is not sure of.
//! Both group a bounded sample and assign the rest, so nothing is quadratic in the log's size.
//!
//! Some of their tools serve other crates, on any vectors: [`Points`] and their neighbours,
//! [`dbscan`], [`Agreement`] with labels, and [`pca`] or [`tsne`] to draw a [`Map`] on a [`Page`].
#![forbid(unsafe_code)]

mod clusters;
mod error;
mod export;
mod grouping;
mod queries;
mod report;
mod space;

pub use clusters::{
    Cluster, ClusterOptions, Clustering, DiscoverOptions, Growth, Method, Share, cluster, discover,
};
pub use error::DiscoveryError;
pub use export::ExportForm;
pub use grouping::{Agreement, dbscan};
pub use queries::{Embedder, LogBuilder, Period, QueryLog};
pub use report::{Dot, Map, Page};
pub use space::{Neighbour, Points, pca, tsne};
