//! Some queries on their way through a model, in three steps that may run on different threads:
//! read, run and report.

use intent_model::{AnyEncoder, AnyManifest, Features, Head, Output, Wanted};
use intent_text::Tokens;

use crate::{Assessment, Limits, QueryError, to_probabilities};

/// Reusable without allocating.
#[derive(Default)]
pub struct Batch {
    /// One for each query, and perhaps more from an earlier use.
    tokens: Vec<Tokens>,
    refusals: Vec<Option<QueryError>>,
    /// The first `runnable` are of the queries that are neither refused nor blank.
    features: Vec<Features>,
    runnable: usize,
    outputs: Outputs,
}

/// An executor's outputs, end to end.
#[derive(Default)]
pub struct Outputs {
    scores: Vec<f32>,
    query_vectors: Vec<f32>,
    attention: Vec<f32>,
}

impl Outputs {
    #[inline]
    pub fn push(&mut self, output: Output<'_>, wanted: Wanted) {
        self.scores.extend_from_slice(output.logits);
        if wanted == Wanted::Everything {
            self.query_vectors.extend_from_slice(output.query_vector);
            self.attention.extend_from_slice(output.attention);
        }
    }
}

impl Batch {
    pub fn read(&mut self, encoder: &AnyEncoder, queries: &[impl AsRef<str>], limits: Limits) {
        let Self { tokens, refusals, features, runnable, outputs } = self;
        if tokens.len() < queries.len() {
            tokens.resize_with(queries.len(), Tokens::default);
            features.resize_with(queries.len(), Features::default);
        }
        refusals.clear();
        *runnable = 0;
        for (query, tokens) in queries.iter().zip(tokens) {
            let read =
                read_query(encoder, query.as_ref(), limits, tokens, &mut features[*runnable]);
            *runnable += usize::from(read.is_ok() && !tokens.is_empty());
            refusals.push(read.err());
        }
        outputs.scores.clear();
        outputs.query_vectors.clear();
        outputs.attention.clear();
    }

    /// What to run, and where to put each output.
    pub fn work(&mut self) -> (&mut [Features], &mut Outputs) {
        (&mut self.features[..self.runnable], &mut self.outputs)
    }

    /// Calls `each` with the index of each query that was read, in order, until it fails.
    pub fn report<E>(
        &mut self,
        manifest: &AnyManifest,
        mut each: impl FnMut(usize, Result<Assessment<'_>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Outputs { scores, query_vectors, attention } = &mut self.outputs;
        let mut outputs = self.features.iter().zip(scores.chunks_mut(manifest.labels.names.len()));
        let width = query_vectors.len().checked_div(self.runnable).unwrap_or(0);
        let (mut vectors, mut weights) = (query_vectors.as_slice(), attention.as_slice());
        let no_features = Features::default();

        for (index, (refusal, tokens)) in self.refusals.iter().zip(&self.tokens).enumerate() {
            let blank = Assessment {
                manifest,
                tokens,
                features: &no_features,
                probabilities: &[],
                query_vector: &[],
                attention: &[],
            };
            let assessment = match refusal {
                Some(refusal) => Err(*refusal),
                None if tokens.is_empty() => Ok(blank),
                None => {
                    let (features, scores) =
                        outputs.next().expect("the executor answers every query");
                    let query_vector = vectors.split_off(..width).unwrap_or_default();
                    let attention = weights.split_off(..tokens.len()).unwrap_or_default();
                    probabilities(manifest, features, scores).map(|probabilities| Assessment {
                        features,
                        probabilities,
                        query_vector,
                        attention,
                        ..blank
                    })
                }
            };
            each(index, assessment)?;
        }
        Ok(())
    }
}

#[inline]
fn read_query(
    encoder: &AnyEncoder,
    query: &str,
    limits: Limits,
    tokens: &mut Tokens,
    features: &mut Features,
) -> Result<(), QueryError> {
    if query.len() > limits.bytes {
        return Err(QueryError::TooManyBytes { bytes: query.len(), limit: limits.bytes });
    }
    encoder.pipeline().tokenize(query, tokens);
    match tokens.len() {
        0 => Ok(()),
        tokens if tokens > limits.tokens => {
            Err(QueryError::TooManyTokens { tokens, limit: limits.tokens })
        }
        _ => Ok(encoder.encode(tokens, features)?),
    }
}

/// Replaces the logits in `scores`.
fn probabilities<'s>(
    manifest: &AnyManifest,
    features: &Features,
    scores: &'s mut [f32],
) -> Result<&'s [f32], QueryError> {
    let head = manifest.labels.head;
    to_probabilities(scores, head, &manifest.calibration);
    for forced in features.forced() {
        if head == Head::Softmax {
            scores.fill(0.0);
        }
        scores[forced.index()] = 1.0;
    }
    // Not `all`, whose early exit would keep this from being vectorised.
    let finite = scores.iter().fold(true, |finite, score| finite & score.is_finite());
    if finite { Ok(scores) } else { Err(QueryError::NotFinite) }
}
