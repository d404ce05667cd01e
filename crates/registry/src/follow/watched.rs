//! One model file: its last good contents, and why its present ones were refused.

use std::time::{Duration, Instant};

use ring::digest::{Digest, SHA256, digest};

use super::{Loaded, ProblemKind};
use crate::Error;
use crate::storage::Stamp;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);

pub struct Watched<T> {
    /// The stamp that was last acted on.
    seen: Option<Stamp>,
    good: Option<(Digest, Loaded<T>)>,
    refusal: Option<Refusal>,
}

struct Refusal {
    kind: ProblemKind,
    reason: String,
    at: Instant,
    wait: Duration,
}

impl<T> Watched<T> {
    pub fn loaded(&self) -> Option<&Loaded<T>> {
        self.good.as_ref().map(|(_, loaded)| loaded)
    }

    pub fn complaint(&self) -> Option<(ProblemKind, String)> {
        self.refusal.as_ref().map(|refusal| (refusal.kind, refusal.reason.clone()))
    }

    /// Reads the file if it has changed or is due another try, and loads it if its contents are
    /// new. Fails only when the bucket does, which says nothing about the file.
    pub fn refresh(
        &mut self,
        place: &str,
        stamp: Option<&Stamp>,
        now: Instant,
        read: impl FnOnce() -> Result<Option<Vec<u8>>, Error>,
        load: impl FnOnce(Vec<u8>) -> Result<Loaded<T>, String>,
    ) -> Result<(), Error> {
        let wait = match &self.refusal {
            _ if stamp.is_none() || stamp != self.seen.as_ref() => FIRST_RETRY,
            Some(last) if now >= last.at + last.wait => SLOWEST_RETRY.min(2 * last.wait),
            _ => return Ok(()),
        };
        let outcome = match stamp.map_or(Ok(None), |_| read()) {
            Ok(Some(bytes)) => self.replace(bytes, load).map_err(|reason| {
                (ProblemKind::Refused, format!("refusing the model {place}: {reason}"))
            }),
            Ok(None) => Err((
                ProblemKind::Missing,
                format!(
                    "cannot read the model {place}: no such file; check the path, or put it back"
                ),
            )),
            Err(error @ Error::File { .. }) => Err((ProblemKind::Refused, error.to_string())),
            Err(error) => return Err(error),
        };
        self.seen = stamp.cloned();
        self.refusal = outcome.err().map(|(kind, reason)| Refusal { kind, reason, at: now, wait });
        Ok(())
    }

    fn replace(
        &mut self,
        bytes: Vec<u8>,
        load: impl FnOnce(Vec<u8>) -> Result<Loaded<T>, String>,
    ) -> Result<(), String> {
        let contents = digest(&SHA256, &bytes);
        if self.good.as_ref().is_none_or(|(known, _)| known.as_ref() != contents.as_ref()) {
            self.good = Some((contents, load(bytes)?));
        }
        Ok(())
    }
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self { seen: None, good: None, refusal: None }
    }
}
