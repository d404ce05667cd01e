//! A batcher with one core, gated devices, and requests that a test polls by hand.

use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use intent_classifier::{
    Answer, BatchObserver, Batcher, BatcherOptions, Classifier, LoadedModel, Observer, Options,
    QueryError, QueueError, Recipient, Request, Shed,
};
use intent_engine::{Engine, EngineOptions};
use intent_model::{
    AnyModel, Executor, ExecutorError, Features, Labels, Manifest, Model, Output, Runnable, Wanted,
};
use pollster::block_on;
use serde_json::{Value, json};

/// A failing test gives up after this, instead of hanging.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn model(seed: u64) -> Model {
    let network = json!({"word_dimension": 8, "readouts": [{"layer": 0, "pooling": "mean"}]});
    let labels =
        Labels { names: ["a", "b", "c", "d"].map(String::from).into(), ..Labels::default() };
    let manifest = Manifest::new(serde_json::from_value(network).unwrap(), labels);
    Model::random(manifest, &["rain in paris", "play a song"], seed).unwrap()
}

pub fn engine(model: &Model) -> Engine {
    Engine::new(model, EngineOptions::for_model(model))
}

pub fn words(count: usize) -> String {
    "rain ".repeat(count)
}

/// What a gated executor is to do with a call.
#[derive(Clone, Copy)]
pub enum Verdict {
    Answer,
    Fail,
    FailForGood,
    Panic,
}

#[derive(Debug)]
pub struct Call {
    pub lengths: Vec<usize>,
    pub wanted: Wanted,
    pub thread: String,
}

/// The test's end of a gated executor.
pub struct Gate {
    calls: Receiver<Call>,
    verdicts: Sender<Verdict>,
    freed: Receiver<String>,
}

pub struct Gated {
    engine: Engine,
    calls: Sender<Call>,
    verdicts: Mutex<Receiver<Verdict>>,
    is_broken: Mutex<bool>,
    freed: Sender<String>,
}

pub fn gated(model: &Model) -> (Gated, Gate) {
    let (calls, verdicts, freed) = (channel(), channel(), channel());
    let gated = Gated {
        engine: engine(model),
        calls: calls.0,
        verdicts: verdicts.1.into(),
        is_broken: false.into(),
        freed: freed.0,
    };
    (gated, Gate { calls: calls.1, verdicts: verdicts.0, freed: freed.1 })
}

fn thread_name() -> String {
    thread::current().name().unwrap_or_default().into()
}

impl Executor for Gated {
    fn run_for(
        &self,
        wanted: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        let lengths = queries.iter().map(Features::len).collect();
        _ = self.calls.send(Call { lengths, wanted, thread: thread_name() });
        let verdict = self.verdicts.lock().unwrap().recv().unwrap_or(Verdict::Answer);
        *self.is_broken.lock().unwrap() |= matches!(verdict, Verdict::FailForGood);
        match verdict {
            Verdict::Answer => self.engine.run(queries, each),
            Verdict::Fail | Verdict::FailForGood => Err(ExecutorError("it broke".into())),
            Verdict::Panic => panic!("a bug"),
        }
    }

    fn is_usable(&self) -> bool {
        !*self.is_broken.lock().unwrap()
    }

    fn batch_size(&self) -> usize {
        8
    }

    /// So much that each query is a slice of its own on a core.
    fn estimated_nanos(&self, _: usize) -> u64 {
        1_000_000_000
    }

    fn describe(&self) -> String {
        "a gate".into()
    }
}

impl Drop for Gated {
    fn drop(&mut self) {
        _ = self.freed.send(thread_name());
    }
}

impl Gate {
    /// Waits until the executor is called, and leaves it waiting.
    pub fn called(&self) -> Call {
        self.calls.recv_timeout(PATIENCE).unwrap()
    }

    pub fn say(&self, verdict: Verdict) {
        self.verdicts.send(verdict).unwrap();
    }

    /// Answers the call that is waiting, and returns the lengths in the next.
    pub fn next(&self) -> Vec<usize> {
        self.say(Verdict::Answer);
        self.called().lengths
    }

    /// Answers every call from now on, and returns a record of those not yet seen.
    pub fn open(self) -> Receiver<Call> {
        self.calls
    }

    /// Waits until the executor is dropped, and names the thread that did it.
    pub fn freed_on(&self) -> String {
        self.freed.recv_timeout(PATIENCE).unwrap()
    }

    pub fn is_freed(&self) -> bool {
        self.freed.try_recv().is_ok()
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Seen {
    pub depth: i64,
    pub waits: usize,
    pub batches: Vec<usize>,
    pub shed: Vec<Shed>,
    pub is_broken: bool,
}

#[derive(Clone, Default)]
pub struct Watcher(pub Arc<Mutex<Seen>>);

impl Observer for Watcher {
    fn queue_depth_changed(&self, change: i64) {
        self.0.lock().unwrap().depth += change;
    }

    fn waited(&self, _: Duration) {
        self.0.lock().unwrap().waits += 1;
    }

    fn shed(&self, reason: Shed) {
        self.0.lock().unwrap().shed.push(reason);
    }

    fn broke_down(&self) {
        self.0.lock().unwrap().is_broken = true;
    }
}

impl BatchObserver for Watcher {
    fn ran_batch(&self, queries: usize, _: Duration) {
        self.0.lock().unwrap().batches.push(queries);
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Queue(#[from] QueueError),
    #[error(transparent)]
    Executor(#[from] ExecutorError),
}

#[derive(Debug, Default, PartialEq)]
pub struct Replies {
    pub rows: Vec<Value>,
    pub with_vectors: bool,
}

impl Recipient for Replies {
    type Error = Failure;

    fn receive(&mut self, answer: Result<Answer<'_>, QueryError>) -> Result<(), Failure> {
        self.rows.push(match answer {
            Ok(Answer { reply, assessment, .. }) => {
                json!([reply, assessment.map(|it| it.query_vector)])
            }
            Err(error) => error.code().into(),
        });
        Ok(())
    }

    fn needs_assessments(&self) -> bool {
        self.with_vectors
    }
}

/// The answers of the engine, with no batcher.
pub fn solo(model: &Model, queries: &[&str], options: Options) -> Replies {
    let mut replies = Replies::default();
    Classifier::new(model).unwrap().deliver(queries, &options, &mut replies).unwrap();
    replies
}

/// A request that has been polled, and so has queued its first work or been refused.
pub struct Pending<'a> {
    future: Pin<Box<dyn Future<Output = Result<Replies, Failure>> + Send + 'a>>,
    result: Option<Result<Replies, Failure>>,
}

impl Pending<'_> {
    pub fn is_done(&mut self) -> bool {
        if self.result.is_none()
            && let Poll::Ready(result) =
                self.future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            self.result = Some(result);
        }
        self.result.is_some()
    }

    pub fn wait(self) -> Result<Replies, Failure> {
        self.result.unwrap_or_else(|| block_on(self.future))
    }
}

pub struct Rig {
    pub batcher: Batcher,
    pub watcher: Watcher,
}

impl Rig {
    pub fn new(edit: impl FnOnce(&mut BatcherOptions)) -> Self {
        let (mut options, watcher) = (BatcherOptions::with_threads(1), Watcher::default());
        edit(&mut options);
        Self { batcher: Batcher::start(options, watcher.clone()).unwrap(), watcher }
    }

    pub fn on_device(&self, model: &Model) -> (LoadedModel, Gate) {
        let ((gated, gate), manifest) = (gated(model), AnyModel::from(model.clone()).manifest());
        let loaded = self.batcher.on_device(manifest, Runnable::compact(model, Box::new(gated)));
        (loaded.unwrap().observed_by(Arc::new(self.watcher.clone())), gate)
    }

    pub fn on_cores(&self, model: &Model, executor: impl Executor + 'static) -> LoadedModel {
        let classifier = Classifier::with_executor(model, Box::new(executor)).unwrap();
        self.batcher.on_cores(classifier).observed_by(Arc::new(self.watcher.clone()))
    }

    /// Leaves the device at work on a query of one word, so that later requests must wait.
    pub fn occupy<'a>(&'a self, model: &'a LoadedModel, gate: &Gate) -> Pending<'a> {
        let pending = self.ask(model, &["song"]);
        assert_eq!(gate.called().lengths, [1]);
        pending
    }

    pub fn ask<'a>(&'a self, model: &'a LoadedModel, queries: &[impl ToString]) -> Pending<'a> {
        self.send(model, request(queries, Options::DEFAULT, None), Replies::default())
    }

    pub fn send<'a>(
        &'a self,
        model: &'a LoadedModel,
        request: Request<String>,
        replies: Replies,
    ) -> Pending<'a> {
        let future = Box::pin(self.batcher.classify(model, request, replies));
        let mut pending = Pending { future, result: None };
        pending.is_done();
        pending
    }

    /// Waits until the one core has done all that was queued for it.
    pub fn drain_core(&self) {
        block_on(self.batcher.run(|| ())).unwrap();
    }

    pub fn seen<T>(&self, read: impl FnOnce(&Seen) -> T) -> T {
        read(&self.watcher.0.lock().unwrap())
    }
}

pub fn request(
    queries: &[impl ToString],
    options: Options,
    deadline: Option<Instant>,
) -> Request<String> {
    Request { queries: queries.iter().map(ToString::to_string).collect(), options, deadline }
}
