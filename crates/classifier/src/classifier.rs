use std::cell::Cell;

use intent_engine::{Engine, EngineOptions};
use intent_model::{
    AnyEncoder, AnyManifest, AnyModel, AnyNetwork, Executor, ExecutorError, Head, Model, Runnable,
    Wanted,
};

use crate::batch::Batch;
use crate::{Assessment, ClassifyError, Limits, LoadError, Options, QueryError, Reply};

/// A model, ready to answer from any number of threads.
pub struct Classifier {
    manifest: AnyManifest,
    pub(crate) encoder: AnyEncoder,
    pub(crate) executor: Box<dyn Executor>,
}

thread_local! {
    /// Each thread reuses one, so it stops allocating.
    static BATCH: Cell<Option<Box<Batch>>> = const { Cell::new(None) };
}

impl Classifier {
    /// Runs `model` on the CPU engine.
    pub fn new(model: &Model) -> Result<Self, LoadError> {
        Self::with_executor(model, Box::new(Engine::new(model, EngineOptions::for_model(model))))
    }

    /// `executor` must have been built from `model`.
    pub fn with_executor(model: &Model, executor: Box<dyn Executor>) -> Result<Self, LoadError> {
        Self::from_parts(
            AnyModel::from(model.clone()).manifest(),
            Runnable::compact(model, executor),
        )
    }

    /// The parts must be of one model. They are refused unless they reproduce its probes, which
    /// also warms them.
    pub fn from_parts(manifest: AnyManifest, runnable: Runnable) -> Result<Self, LoadError> {
        let Runnable { encoder, executor } = runnable;
        let classifier = Self { manifest, encoder, executor };
        classifier.replay_probes()?;
        Ok(classifier)
    }

    pub fn manifest(&self) -> &AnyManifest {
        &self.manifest
    }

    /// The length of an [`Assessment::query_vector`], which is 0 if the network is the bag alone.
    pub fn query_width(&self) -> usize {
        match (&self.manifest.network, &self.encoder) {
            (AnyNetwork::Transformer(spec), _) => spec.width,
            (AnyNetwork::Compact(spec), AnyEncoder::Words(words)) => {
                spec.query_width(words.dimensions())
            }
            (AnyNetwork::Compact(_), AnyEncoder::Pieces(_)) => 0,
        }
    }

    pub fn describe_executor(&self) -> String {
        self.executor.describe()
    }

    /// How many queries are worth gathering into one call.
    pub fn batch_size(&self) -> usize {
        self.executor.batch_size()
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
        self.for_each(queries, options.limits, self.wanted(options), |query, assessment| {
            each(self.reply(query, assessment, options)?)
        })
    }

    /// As [`Self::classify_each`], with each query and all that the model makes of it.
    pub fn assess_each<'q, E: From<ExecutorError>>(
        &self,
        queries: impl IntoIterator<Item = &'q str>,
        limits: Limits,
        each: impl FnMut(&'q str, Result<Assessment<'_>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.for_each(queries, limits, Wanted::Everything, each)
    }

    /// How much of the executor's output a reply is made from.
    pub(crate) fn wanted(&self, options: &Options) -> Wanted {
        let labels = &self.manifest.labels;
        if options.explain {
            Wanted::Everything
        } else if options.top_k == 0 || labels.head == Head::Sigmoid || labels.taxonomy.is_some() {
            Wanted::Logits
        } else {
            Wanted::Top(options.top_k)
        }
    }

    /// Only an explanation runs the executor again, and so can fail.
    #[inline]
    pub(crate) fn reply(
        &self,
        query: &str,
        assessment: Result<Assessment<'_>, QueryError>,
        options: &Options,
    ) -> Result<Result<Reply<'_>, QueryError>, ExecutorError> {
        let reply = assessment.map_err(ClassifyError::from).and_then(|assessment| {
            let mut reply = Reply::new(&self.manifest.labels, &assessment, options);
            if options.explain {
                reply.tokens = Some(self.explain(query, &assessment)?);
            }
            Ok(reply)
        });
        match reply {
            Ok(reply) => Ok(Ok(reply)),
            Err(ClassifyError::Query(error)) => Ok(Err(error)),
            Err(ClassifyError::Executor(error)) => Err(error),
        }
    }

    pub(crate) fn for_each<'q, E: From<ExecutorError>>(
        &self,
        queries: impl IntoIterator<Item = &'q str>,
        limits: Limits,
        wanted: Wanted,
        mut each: impl FnMut(&'q str, Result<Assessment<'_>, QueryError>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = BATCH.take().unwrap_or_default();
        let assess = |queries: &[&'q str]| {
            batch.read(&self.encoder, queries, limits);
            let (features, outputs) = batch.work();
            self.executor.run_for(wanted, features, &mut |output| outputs.push(output, wanted))?;
            batch.report(&self.manifest, |index, assessment| each(queries[index], assessment))
        };
        let result = Vec::from_iter(queries).chunks(self.batch_size()).try_for_each(assess);
        BATCH.set(Some(batch));
        result
    }
}
