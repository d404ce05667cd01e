//! Which version of which model answers a request.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use intent_registry::{Served, Snapshot};

use super::{Request, ServedModel, ServiceError};

/// The models being served. Reading it takes no lock.
pub struct Catalog {
    snapshot: ArcSwap<Snapshot<ServedModel>>,
    default: Option<String>,
    /// The model that was once the only one. It keeps its callers when another is published.
    first: OnceLock<String>,
}

/// A request keeps this to its end, so no swap can change the version that answers it.
pub struct Route {
    pub model: Arc<ServedModel>,
    /// Only for a request that the live version answers without being named.
    pub shadow: Option<Arc<ServedModel>>,
}

impl Catalog {
    /// It is empty until a snapshot replaces its own.
    pub fn new(default: Option<String>) -> Self {
        Self { snapshot: ArcSwap::default(), default, first: OnceLock::new() }
    }

    pub fn snapshot(&self) -> Arc<Snapshot<ServedModel>> {
        self.snapshot.load_full()
    }

    pub fn replace(&self, snapshot: Snapshot<ServedModel>) {
        if let [only] = Vec::from_iter(snapshot.models.keys())[..] {
            self.first.get_or_init(|| only.clone());
        }
        self.snapshot.store(snapshot.into());
    }

    /// The model for requests that name none.
    pub fn default_model(&self) -> Option<&str> {
        self.default.as_ref().or(self.first.get()).map(String::as_str)
    }

    pub fn has_default(&self) -> bool {
        self.default.is_some()
    }

    /// Whether it has the default model or, with no default, any.
    pub fn is_stocked(&self) -> bool {
        let models = &self.snapshot.load().models;
        self.default.as_ref().map_or(!models.is_empty(), |name| models.contains_key(name))
    }

    pub fn route(&self, request: &Request<'_>) -> Result<Route, ServiceError> {
        let snapshot = self.snapshot.load();
        let served = find(&snapshot, given(&request.model).or(self.default_model()))?;
        if let Some(version) = request.version {
            return Ok(Route { model: version_of(served, version)?, shadow: None });
        }
        let chosen = served.choose(given(&request.key));
        let shadow = served.shadow.as_ref().filter(|_| *chosen == served.live);
        Ok(Route { model: chosen.model.clone(), shadow: shadow.map(|shadow| shadow.model.clone()) })
    }

    /// That version of a model or else the live one, and the numbers of all that are loaded.
    pub fn look_up(
        &self,
        name: &str,
        version: Option<u64>,
    ) -> Result<(Arc<ServedModel>, Vec<u64>), ServiceError> {
        let snapshot = self.snapshot.load();
        let served = find(&snapshot, Some(name))?;
        let model = version_of(served, version.unwrap_or(served.live.version.get()))?;
        Ok((model, served.loaded().map(|loaded| loaded.version.get()).collect()))
    }
}

/// Protobuf cannot tell an empty string from none, so no protocol does.
fn given<'a>(field: &'a Option<Cow<'_, str>>) -> Option<&'a str> {
    field.as_deref().filter(|text| !text.is_empty())
}

fn find<'s>(
    Snapshot { models, .. }: &'s Snapshot<ServedModel>,
    name: Option<&str>,
) -> Result<&'s Served<ServedModel>, ServiceError> {
    let served = || Vec::from_iter(models.keys().map(|name| format!("`{name}`"))).join(", ");
    match name {
        _ if models.is_empty() => Err(ServiceError::NoModel),
        None => Err(ServiceError::ModelRequired { served: served() }),
        Some(name) => (models.get(name))
            .ok_or_else(|| ServiceError::UnknownModel { asked: name.into(), served: served() }),
    }
}

fn version_of(served: &Served<ServedModel>, asked: u64) -> Result<Arc<ServedModel>, ServiceError> {
    let found = served.loaded().find(|loaded| loaded.version.get() == asked);
    found.map(|loaded| loaded.model.clone()).ok_or_else(|| {
        let versions = served.loaded().map(|loaded| format!("version {}", loaded.version));
        let (model, served) = (served.live.model.name.clone(), Vec::from_iter(versions).join(", "));
        ServiceError::UnknownVersion { model, asked, served }
    })
}
