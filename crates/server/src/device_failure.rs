//! Health checks when the device under a model fails. No real binary can be made to do that, so
//! these tests serve a stand-in from within the process.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use clap::Parser;
use intent_model::{
    AnyModel, Executor, ExecutorError, Features, Labels, Manifest, Model, NetworkSpec, Output,
    Runnable, Wanted,
};
use tokio::sync::oneshot;

use crate::flags::Flags;
use crate::http::Api;
use crate::service::{Catalog, ServedModel, Service};
use crate::transport::Listener;
use crate::versions::{self, Admin};

struct Device {
    failures_left: AtomicUsize,
}

impl Executor for Device {
    fn run_for(
        &self,
        _: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        if self.failures_left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            return Err(ExecutorError("CUDA error: device-side assert triggered".into()));
        }
        queries
            .iter()
            .for_each(|_| each(Output { logits: &[1.0, 0.0], query_vector: &[], attention: &[] }));
        Ok(())
    }

    fn is_usable(&self) -> bool {
        self.failures_left.load(SeqCst) == 0
    }

    fn batch_size(&self) -> usize {
        1
    }

    fn estimated_nanos(&self, _: usize) -> u64 {
        1_000_000
    }

    fn describe(&self) -> String {
        "a stand-in".into()
    }
}

/// The statuses of a query, `/healthz` and `/readyz`, if the device fails so many times.
async fn statuses_after(failures: usize) -> [u16; 3] {
    let labels = Labels { names: vec!["a".into(), "b".into()], ..Labels::default() };
    let mut network = NetworkSpec::default();
    network.bag.word_ngrams = 1;
    let model = Model::random(Manifest::new(network, labels), &["a"], 1).unwrap();
    let device = Runnable::compact(&model, Box::new(Device { failures_left: failures.into() }));
    let service = Service::new(Catalog::new(None), Flags::parse_from([""]).limits, 1).unwrap();
    let loaded = service.batcher.on_device(AnyModel::from(model).manifest(), device).unwrap();
    let series = service.metrics.of_version("demo", 1).unwrap();
    versions::serve_alone(&service, ServedModel::new(loaded, series));
    let api = Box::leak(Api::new(Box::leak(service.into()), Admin::default(), Vec::new()).into());
    let listener = Listener::bind(([127, 0, 0, 1], 0).into(), None).unwrap();
    let address = listener.address().unwrap();
    let (_stop, stopped) = oneshot::channel();
    tokio::spawn(listener.serve(api, stopped));

    let status = move |path| {
        let request = ureq::get(format!("http://{address}{path}")).config();
        request.http_status_as_error(false).proxy(None).build().call().unwrap().status().as_u16()
    };
    let ask = move || ["/classify?q=a", "/healthz", "/readyz"].map(status);
    tokio::task::spawn_blocking(ask).await.unwrap()
}

#[tokio::test]
async fn a_device_that_stays_failed_fails_liveness_and_readiness() {
    assert_eq!(statuses_after(usize::MAX).await, [500, 503, 503]);
}

#[tokio::test]
async fn a_failure_that_passes_costs_only_its_request() {
    assert_eq!(statuses_after(1).await, [500, 200, 200]);
}
