//! The actions of `intent rollout`, for callers who hold the admin token.

use std::sync::mpsc::SyncSender;

use intent_registry::{
    Action, Change, Check, Error, InvalidValue, ModelName, Problem, Repository, Status,
};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::oneshot;

use super::Loader;
use super::keeper::{Errand, Keeper};
use crate::secret::Secret;
use crate::service::ServiceError;

/// Is off by default.
#[derive(Default)]
pub struct Admin {
    token: Option<Secret>,
    repository: Option<(Repository, Loader, SyncSender<Errand>)>,
}

#[derive(Serialize, JsonSchema)]
pub struct Statuses {
    models: Vec<Status>,
    /// One for each model that has no status, as when its routing is broken.
    problems: Vec<Problem>,
}

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error("/admin is off; start the server with INTENTD_ADMIN_TOKEN or --admin-token-file")]
    Off,
    #[error("the server has no repository to change; start it with --models DIR or s3://BUCKET")]
    NoRepository,
    #[error(transparent)]
    Name(#[from] InvalidValue),
    #[error(transparent)]
    Repository(#[from] Error),
    #[error(transparent)]
    Service(#[from] ServiceError),
}

impl Admin {
    pub(super) fn new(
        token: Option<Secret>,
        repository: Option<(Repository, Loader, SyncSender<Errand>)>,
    ) -> Self {
        Self { token, repository }
    }

    pub fn authenticate(&self, offered: Option<&[u8]>) -> Result<(), AdminError> {
        Ok(self.token.as_ref().ok_or(AdminError::Off)?.check(offered)?)
    }

    pub async fn statuses(&self) -> Result<Statuses, AdminError> {
        self.on_keeper(|repository, check| {
            let (mut models, mut problems) = (Vec::new(), Vec::new());
            for model in repository.models()? {
                match repository.status(&model, check) {
                    Ok(status) => models.push(status),
                    Err(error) => problems.push(Problem::of(Some(model.as_str()), &error)),
                }
            }
            Ok(Statuses { models, problems })
        })
        .await
    }

    pub async fn status(&self, model: &str) -> Result<Status, AdminError> {
        let model: ModelName = model.parse()?;
        self.on_keeper(move |repository, check| match repository.status(&model, check)? {
            status if status.versions.is_empty() => {
                Err(Error::UnknownModel { repository: repository.to_string(), model })
            }
            status => Ok(status),
        })
        .await
    }

    /// This server follows the change before it returns, and other replicas at their next poll.
    pub async fn apply(&self, model: &str, action: Action, id: &str) -> Result<Change, AdminError> {
        let (model, request_id): (ModelName, _) = (model.parse()?, id.to_owned());
        self.on_keeper(move |repository, check| {
            let change = repository.apply(&model, action, check)?;
            tracing::info!(request_id, model = model.as_str(), ?action, "changed the routing");
            Ok(change)
        })
        .await
    }

    /// Work whose caller has gone never starts, but work that has started is finished.
    async fn on_keeper<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repository, Check<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, AdminError> {
        let (repository, loader, errands) =
            self.repository.clone().ok_or(AdminError::NoRepository)?;
        let (reply, replied) = oneshot::channel();
        let errand = move |keeper: &mut Keeper| {
            let outcome =
                (!reply.is_closed()).then(|| work(&repository, &|bytes| loader.check(bytes)));
            keeper.refresh();
            _ = outcome.map(|outcome| reply.send(outcome));
        };
        errands.try_send(Box::new(errand)).map_err(|_| ServiceError::Overloaded)?;
        Ok(replied.await.map_err(|_| ServiceError::WorkerFailed)??)
    }
}
