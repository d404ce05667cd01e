//! The vectors of some of a log's queries: held for a sample, and made in passing for the rest.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::imitation::Imitation;
use super::sample::sample;
use super::{Embedder, QueryLog};
use crate::{DiscoveryError, Points};

/// Every vector of an embedder has some part in common, which makes unrelated queries alike. It is
/// estimated by the sample's mean, leaning to these queries' for a small log, which may have one topic.
const UNRELATED: &str = "cheap flights,knee pain,bake bread,tax return,guitar chords,who won,\
    dog food,reset password,roman empire,used cars,thank you,solar panels,job interview,\
    wedding dress,learn python,bus times,order status,grow tomatoes,movie reviews,rent a flat,\
    how far is the moon,cancel my plan,paint a wall,election results,chess openings,baby names";
/// How many queries of the log they count as.
const UNRELATED_WEIGHT: f32 = 300.0;
/// Queries whose vectors are in memory at once.
const CHUNK: usize = 8192;

pub(crate) struct Vectors<'a> {
    log: &'a QueryLog,
    embedder: &'a dyn Embedder,
    common: Array1<f32>,
    /// How many more queries the embedder has time for.
    spare: usize,
    /// Indices into the log, one for each point.
    pub sample: Vec<usize>,
    pub points: Points,
    pub rest: Vec<usize>,
}

/// The group that a query is most like.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub group: usize,
    /// The mean cosine with its members.
    pub cosine: f32,
}

impl<'a> Vectors<'a> {
    /// `indices` are in order.
    pub fn new(
        log: &'a QueryLog,
        indices: &[usize],
        embedder: &'a dyn Embedder,
        most: usize,
    ) -> Result<Self, DiscoveryError> {
        let capacity = embedder.capacity(&log.texts_of(indices))?;
        let (sample, weights) = sample(log, indices, most.min(capacity));
        let rest = indices.iter().copied().filter(|index| sample.binary_search(index).is_err());

        let mut texts = log.texts_of(&sample);
        texts.extend(UNRELATED.split(','));
        let all = embed(embedder, &texts)?;
        let (own, unrelated) = all.view().split_at(Axis(0), sample.len());
        let unrelated = unrelated.sum_axis(Axis(0)) * UNRELATED_WEIGHT / unrelated.nrows() as f32;
        let common = (own.sum_axis(Axis(0)) + unrelated) / (sample.len() as f32 + UNRELATED_WEIGHT);
        Ok(Self {
            points: Points::directions(&own - &common).weighted(weights),
            rest: rest.collect(),
            spare: capacity - sample.len(),
            log,
            embedder,
            common,
            sample,
        })
    }

    /// For each of `self.rest`, the best of the groups with these `means`, of which there is one
    /// at least.
    pub fn match_rest(&self, means: &Points) -> Result<Vec<Match>, DiscoveryError> {
        let imitation = (self.rest.len() > self.spare)
            .then(|| Imitation::fit(&self.log.texts_of(&self.sample), self.points.rows()))
            .transpose()?;
        let mut matches = Vec::with_capacity(self.rest.len());
        for chunk in self.rest.chunks(CHUNK) {
            let vectors = match &imitation {
                Some(imitation) => imitation.predict(&self.log.texts_of(chunk)),
                None => self.embed(chunk)?,
            };
            matches.extend(best_matches(&vectors, means));
        }
        Ok(matches)
    }

    /// As [`Self::match_rest`], for a sample of other queries, with the weights they stand for.
    pub fn match_sample_of(
        &self,
        indices: &[usize],
        means: &Points,
    ) -> Result<Vec<(Match, f32)>, DiscoveryError> {
        let (chosen, weights) = sample(self.log, indices, self.spare.clamp(CHUNK / 4, CHUNK / 2));
        if chosen.is_empty() {
            return Ok(Vec::new());
        }
        Ok(best_matches(&self.embed(&chosen)?, means).into_iter().zip(weights).collect())
    }

    fn embed(&self, indices: &[usize]) -> Result<Array2<f32>, DiscoveryError> {
        let vectors = embed(self.embedder, &self.log.texts_of(indices))?;
        Ok(Points::directions(vectors - &self.common).into_rows())
    }
}

fn embed(embedder: &dyn Embedder, texts: &[&str]) -> Result<Array2<f32>, DiscoveryError> {
    let values = embedder.embed(texts)?;
    Ok(Points::euclidean(values.len() / texts.len(), values).into_rows())
}

/// The group is chosen by its direction, or tight groups would take the members of broad ones.
fn best_matches(vectors: &Array2<f32>, means: &Points) -> Vec<Match> {
    let directions = Points::directions(means.rows().clone()).into_rows();
    let match_block = |block: ArrayView2<f32>| {
        let products = block.dot(&directions.t());
        Vec::from_iter(products.outer_iter().zip(block.outer_iter()).map(|(products, vector)| {
            let best = products.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
            let group = best.map_or(0, |(group, _)| group);
            Match { group, cosine: vector.dot(&means.rows().row(group)) }
        }))
    };
    let blocks = Vec::from_iter(vectors.axis_chunks_iter(Axis(0), 512));
    blocks.into_par_iter().flat_map_iter(match_block).collect()
}
