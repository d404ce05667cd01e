use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use intent_engine::{Engine, EngineOptions};
use intent_model::{Encoder, Executor, ExecutorError, Features, Head, Manifest, Model};
use intent_text::Tokens;

use crate::{
    Assessment, ClassifyError, Limits, LoadError, Options, QueryError, Reply, to_probabilities,
};

/// A model, ready to answer from any number of threads.
pub struct Classifier {
    manifest: Arc<Manifest>,
    encoder: Arc<Encoder>,
    executor: Box<dyn Executor>,
}

/// The queries of one call of the executor. Each thread reuses one, so it stops allocating.
#[derive(Default)]
struct Batch {
    /// One for each query.
    tokens: Vec<Tokens>,
    refusals: Vec<Option<QueryError>>,
    /// One for each query that is neither refused nor blank, as are the outputs below.
    features: Vec<Features>,
    scores: Vec<f32>,
    attention: Vec<f32>,
}

thread_local! {
    static BATCH: Cell<Option<Box<Batch>>> = const { Cell::new(None) };
}

impl Classifier {
    /// Runs `model` on the CPU engine.
    pub fn new(model: &Model) -> Result<Self, LoadError> {
        Self::with_executor(model, Box::new(Engine::new(model, EngineOptions::for_model(model))))
    }

    /// `executor` must have been built from `model`. It is refused unless it reproduces the
    /// model's probes, which also warms it.
    pub fn with_executor(model: &Model, executor: Box<dyn Executor>) -> Result<Self, LoadError> {
        let (manifest, encoder) = (model.manifest().clone(), model.encoder().clone());
        let classifier = Self { manifest, encoder, executor };
        classifier.replay_probes()?;
        Ok(classifier)
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn describe_executor(&self) -> String {
        self.executor.describe()
    }

    /// How many queries are worth gathering into one call.
    pub fn batch_size(&self) -> usize {
        self.executor.batch_size()
    }

    /// A rough upper estimate of the time to answer, at a small part of that time.
    pub fn estimated_cost(&self, query: &str, options: &Options) -> Duration {
        // A token begins or ends at nearly every character that is not an ASCII letter.
        let breaks =
            query.bytes().filter(|byte| !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | 0x80..=0xBF));
        let tokens = (breaks.count() + 1).min(options.limits.tokens);
        let reading = query.len() as u64 * u64::from(self.encoder.estimated_nanos_per_byte());
        let always_attends =
            self.manifest.network.has_attention() && self.manifest.rules.is_empty();
        let passes = match options.explain && !always_attends {
            true => 1 + tokens.min(crate::MAX_EXPLAINED_TOKENS) as u64,
            false => 1,
        };
        Duration::from_nanos(passes * (reading + self.executor.estimated_nanos(tokens)))
    }

    pub fn classify(&self, query: &str, options: &Options) -> Result<Reply<'_>, ClassifyError> {
        let mut answer = None;
        self.classify_each([query], options, |reply| {
            answer = Some(reply?);
            Ok::<_, ClassifyError>(())
        })?;
        Ok(answer.expect("every query gets a reply"))
    }

    /// Calls `each` once for each query, in order, until it fails. A bad query fails alone.
    pub fn classify_each<'m, 'q, E: From<ExecutorError>>(
        &'m self,
        queries: impl IntoIterator<Item = &'q str>,
        options: &Options,
        mut each: impl FnMut(Result<Reply<'m>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.assess_each(queries, options.limits, |query, assessment| {
            let reply = assessment.map_err(ClassifyError::from).and_then(|assessment| {
                let mut reply = Reply::new(&self.manifest.labels, &assessment, options);
                if options.explain {
                    reply.tokens = Some(self.explain(query, &assessment)?);
                }
                Ok(reply)
            });
            match reply {
                Ok(reply) => each(Ok(reply)),
                Err(ClassifyError::Query(error)) => each(Err(error)),
                Err(ClassifyError::Executor(error)) => Err(error.into()),
            }
        })
    }

    /// As [`Self::classify_each`], with each query and all of its probabilities.
    pub fn assess_each<'q, E: From<ExecutorError>>(
        &self,
        queries: impl IntoIterator<Item = &'q str>,
        limits: Limits,
        mut each: impl FnMut(&'q str, Result<Assessment<'_>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = BATCH.take().unwrap_or_default();
        let mut assess = |queries: &[&'q str]| {
            self.run(queries, limits, &mut batch)?;
            self.report(queries, &mut batch, &mut each)
        };
        let result = match self.batch_size() {
            1 => queries.into_iter().try_for_each(|query| assess(&[query])),
            size => Vec::from_iter(queries).chunks(size).try_for_each(assess),
        };
        BATCH.set(Some(batch));
        result
    }

    fn run(
        &self,
        queries: &[&str],
        limits: Limits,
        batch: &mut Batch,
    ) -> Result<(), ExecutorError> {
        let Batch { tokens, refusals, features, scores, attention } = batch;
        if tokens.len() < queries.len() {
            tokens.resize_with(queries.len(), Tokens::default);
            features.resize_with(queries.len(), Features::default);
        }
        refusals.clear();
        let mut runnable = 0;
        for (query, tokens) in queries.iter().zip(tokens) {
            let refusal = self.tokenize(query, limits, tokens).err();
            if refusal.is_none() && !tokens.is_empty() {
                self.encoder.encode(tokens, &mut features[runnable]);
                runnable += 1;
            }
            refusals.push(refusal);
        }
        scores.clear();
        attention.clear();
        self.executor.run(&features[..runnable], &mut |output| {
            scores.extend_from_slice(output.logits);
            attention.extend_from_slice(output.attention);
        })
    }

    fn tokenize(&self, query: &str, limits: Limits, tokens: &mut Tokens) -> Result<(), QueryError> {
        if query.len() > limits.bytes {
            return Err(QueryError::TooManyBytes { bytes: query.len(), limit: limits.bytes });
        }
        self.encoder.pipeline().tokenize(query, tokens);
        if tokens.len() > limits.tokens {
            return Err(QueryError::TooManyTokens { tokens: tokens.len(), limit: limits.tokens });
        }
        Ok(())
    }

    fn report<'q, E>(
        &self,
        queries: &[&'q str],
        batch: &mut Batch,
        each: &mut impl FnMut(&'q str, Result<Assessment<'_>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let manifest = self.manifest();
        let no_features = Features::default();
        let mut outputs =
            batch.features.iter().zip(batch.scores.chunks_mut(manifest.labels.names.len()));
        let mut weights = batch.attention.as_slice();

        for ((query, tokens), refusal) in queries.iter().zip(&batch.tokens).zip(&batch.refusals) {
            let blank = Assessment {
                manifest,
                tokens,
                features: &no_features,
                probabilities: &[],
                attention: &[],
            };
            let assessment = match refusal {
                Some(refusal) => Err(*refusal),
                None if tokens.is_empty() => Ok(blank),
                None => {
                    let (features, scores) =
                        outputs.next().expect("the executor answers every query");
                    let attention = weights.split_off(..tokens.len()).unwrap_or_default();
                    let probabilities = self.probabilities(features, scores);
                    probabilities.map(|probabilities| Assessment {
                        features,
                        probabilities,
                        attention,
                        ..blank
                    })
                }
            };
            each(query, assessment)?;
        }
        Ok(())
    }

    /// Replaces the logits in `scores`.
    fn probabilities<'s>(
        &self,
        features: &Features,
        scores: &'s mut [f32],
    ) -> Result<&'s [f32], QueryError> {
        let head = self.manifest.labels.head;
        to_probabilities(scores, head, self.manifest.calibration.temperature);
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
}
