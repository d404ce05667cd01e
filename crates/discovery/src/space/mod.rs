//! Vectors, the distances between them, and their projections.

mod neighbours;
mod pca;
mod points;
mod tsne;

pub use neighbours::Neighbour;
pub use pca::pca;
pub use points::Points;
pub use tsne::tsne;
