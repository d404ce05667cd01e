//! Answers requests, whatever protocol brought them: keys, limits and deadlines, the choice of a
//! model, and the choice between answering on the spot and queueing for a worker.
//!
//! An adapter calls [`Service::begin`], [`Service::authenticate`], [`Service::classify`] or
//! [`Service::tensors`], and [`Call::conclude`], in that order.

mod buffers;
mod call;
mod catalog;
mod deadline;
mod dispatch;
mod error;
mod health;
mod job;
mod limits;
mod listing;
mod request;
mod served_model;
mod shadow;
mod tensors;

use std::sync::Arc;

use intent_classifier::Batcher;

pub use buffers::Reservation;
pub use call::{Call, Protocol, Summary};
pub use catalog::Catalog;
pub use deadline::before;
pub use error::ServiceError;
pub use health::Health;
pub use limits::Limits;
pub use listing::{ModelList, ModelSummary};
pub use request::{Outputs, Queries, ReplyWriter, Request};
pub use served_model::ServedModel;
pub use tensors::{Matrix, Tensors};

use self::buffers::Buffers;
use self::catalog::Route;
use self::shadow::Shadows;
use crate::capture::Capture;
use crate::metrics::Metrics;
use crate::secret::Secret;
use crate::spans::{Span, SpanExporter};

pub struct Service {
    pub catalog: Catalog,
    pub limits: Limits,
    pub metrics: Metrics,
    pub health: Arc<Health>,
    pub batcher: Batcher,
    pub buffers: Buffers,
    pub api_key: Option<Secret>,
    pub spans: Option<SpanExporter>,
    pub capture: Option<Capture>,
    shadows: Shadows,
}

impl Service {
    /// It needs no key, exports no spans and captures no queries until those fields are set.
    pub fn new(catalog: Catalog, limits: Limits, threads: usize) -> anyhow::Result<Self> {
        let metrics = Metrics::new()?;
        let health = Arc::<Health>::default();
        Ok(Self {
            shadows: Shadows::start()?,
            batcher: dispatch::start_batcher(
                &limits,
                threads,
                metrics.queue.clone(),
                health.clone(),
            )?,
            health,
            buffers: Buffers::new(limits.max_buffered_bytes.max(limits.max_body_bytes)),
            api_key: None,
            spans: None,
            capture: None,
            catalog,
            limits,
            metrics,
        })
    }

    /// Starts a request's clock. `id` is the caller's own, if it sent one.
    pub fn begin(&self, protocol: Protocol, id: Option<&str>, span: Option<Span>) -> Call<'_> {
        Call::new(&self.metrics, protocol, id, span)
    }

    /// `offered` finds the caller's key, and is called only if one is needed.
    pub fn authenticate<'k>(
        &self,
        offered: impl FnOnce() -> Option<&'k [u8]>,
    ) -> Result<(), ServiceError> {
        self.api_key.as_ref().map_or(Ok(()), |key| key.check(offered()))
    }

    /// Answers every query or none. Dropping the future stops the work within a slice.
    pub async fn classify<W: ReplyWriter>(
        &self,
        call: &mut Call<'_>,
        request: Request<'_>,
    ) -> Result<W, ServiceError> {
        let Route { model, shadow } = self.catalog.route(&request)?;
        let (started, model) = (call.started, call.model.insert(model));
        let shadow = shadow.filter(|_| request.outputs.decision);
        match shadow.and_then(|shadow| self.shadows.copy(shadow, &request, &self.limits)) {
            None => self.dispatch(started, model, request).await,
            Some(copied) => {
                let noted = Box::pin(self.dispatch(started, model, request)).await?;
                Ok(self.shadows.compare(copied, noted))
            }
        }
    }
}
