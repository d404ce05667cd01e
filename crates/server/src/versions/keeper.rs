//! The thread that polls `--models`, and runs errands between two polls.

use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{io, thread};

use intent_registry::{Follower, Served, Snapshot, Source};

use super::Loader;
use crate::allocator;
use crate::service::{ServedModel, Service};

const MAX_WAITING_ERRANDS: usize = 16;

/// Work for the keeper's thread. It takes the place of a poll, so it calls [`Keeper::refresh`].
pub type Errand = Box<dyn FnOnce(&mut Keeper) + Send>;

pub struct Keeper {
    service: &'static Service,
    follower: Follower<ServedModel>,
}

impl Keeper {
    pub fn new(service: &'static Service, source: Source, loader: Loader) -> Self {
        let load =
            move |name: &str, version, bytes: Vec<u8>| loader.load(name, version, bytes.into());
        Self { service, follower: Follower::new(source, load) }
    }

    pub fn first_look(&mut self) -> Snapshot<ServedModel> {
        self.follower.poll().unwrap_or_default()
    }

    /// Loads what is newly in use, and frees the versions that no request holds any more.
    pub fn refresh(&mut self) {
        if let Some(snapshot) = self.follower.poll() {
            put_in_service(self.service, snapshot);
        }
        allocator::return_unused_memory();
    }

    pub fn spawn(mut self, interval: Option<Duration>) -> io::Result<SyncSender<Errand>> {
        let interval = interval.unwrap_or(self.follower.interval());
        let (errands, inbox) = mpsc::sync_channel::<Errand>(MAX_WAITING_ERRANDS);
        let sender = errands.clone();
        thread::Builder::new().name("keeper".into()).spawn(move || {
            // With no sender left, the inbox would return at once.
            let _kept_open = sender;
            loop {
                match inbox.recv_timeout(interval) {
                    Ok(errand) => errand(&mut self),
                    Err(_) => self.refresh(),
                }
            }
        })?;
        Ok(errands)
    }
}

/// The log and the metrics come first, so they are never behind what a client has seen.
pub fn put_in_service(service: &Service, new: Snapshot<ServedModel>) {
    let (catalog, old) = (&service.catalog, service.catalog.snapshot());
    log_changes(&old, &new);
    if new.models.len() > old.models.len().max(1) && !catalog.has_default() {
        tracing::warn!(
            "a server that starts with several models needs --default-model, or a `model` in each request"
        );
    }
    service.metrics.rollout.show(&old, &new);
    catalog.replace(new);
    service.health.set_stocked(catalog.is_stocked());
}

fn log_changes(old: &Snapshot<ServedModel>, new: &Snapshot<ServedModel>) {
    for (model, served) in &new.models {
        if old.models.get(model) != Some(served) {
            let Served { live, pinned, canary, shadow } = served;
            tracing::info!(
                model,
                live = live.version.get(),
                pinned,
                canary = canary.as_ref().map(|(canary, _)| canary.version.get()),
                percent = canary.as_ref().map(|&(_, percent)| f64::from(percent)),
                shadow = shadow.as_ref().map(|shadow| shadow.version.get()),
                "serving"
            );
        }
    }
    for problem in new.problems.iter().filter(|problem| !old.problems.contains(problem)) {
        let version = problem.version.map(|version| version.get());
        // As a field, the reason is escaped. It can quote a file or its name.
        tracing::warn!(model = problem.model, version, reason = problem.reason, "a problem began");
    }
    if new.problems.is_empty() && !old.problems.is_empty() {
        tracing::info!("no problem is left");
    }
}
