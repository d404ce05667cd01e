//! Clusters of queries, and the intents that a model does not know yet.
//!
//! The tools work on any vectors: [`Points`] and their neighbours, [`dbscan`], [`Agreement`] with
//! labels, and [`pca`] or [`tsne`] to draw a [`Map`] on a [`Page`].
#![forbid(unsafe_code)]

mod grouping;
mod report;
mod space;

pub use grouping::{Agreement, dbscan, suggest_radius};
pub use report::{Dot, Map, Page};
pub use space::{Neighbour, Points, pca, tsne};
