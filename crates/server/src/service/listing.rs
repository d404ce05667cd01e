//! What the server has loaded. The comments are also descriptions in `/openapi.json`.

use intent_model::Head;
use intent_registry::{Canary, Problem, Served, Snapshot, Version};
use schemars::JsonSchema;
use serde::Serialize;

use super::ServedModel;

#[derive(Serialize, JsonSchema)]
pub struct ModelList<'a> {
    pub models: Vec<ModelSummary<'a>>,
    /// The model for requests that name none, if there is one.
    pub default_model: Option<&'a str>,
    /// What the server could not load or follow.
    pub problems: &'a [Problem],
}

#[derive(Serialize, JsonSchema)]
pub struct ModelSummary<'a> {
    pub name: &'a str,
    /// The live version. All but `canary` and `shadow` describe it.
    pub version: u64,
    pub pinned: bool,
    pub canary: Option<Canary>,
    pub shadow: Option<Version>,
    pub architecture: &'a str,
    pub backend: &'a str,
    pub labels: &'a [String],
    pub multi_label: bool,
    pub out_of_scope: Option<&'a str>,
    pub parents: Option<&'a [String]>,
    /// The length of a vector from `/embed`, or null if the model has none.
    pub embedding_size: Option<usize>,
}

impl<'a> ModelList<'a> {
    pub fn of(snapshot: &'a Snapshot<ServedModel>, default_model: Option<&'a str>) -> Self {
        let models = snapshot.models.values().map(summarise).collect();
        Self { models, default_model, problems: &snapshot.problems }
    }
}

fn summarise(served: &Served<ServedModel>) -> ModelSummary<'_> {
    let Served { live, pinned, canary, shadow } = served;
    let model = &live.model;
    let manifest = model.loaded.manifest();
    let labels = &manifest.labels;
    ModelSummary {
        name: &model.name,
        version: model.version,
        pinned: *pinned,
        canary: canary
            .as_ref()
            .map(|&(ref canary, percent)| Canary { version: canary.version, percent }),
        shadow: shadow.as_ref().map(|shadow| shadow.version),
        architecture: &manifest.training.architecture,
        backend: model.loaded.describe(),
        labels: &labels.names,
        multi_label: labels.head == Head::Sigmoid,
        out_of_scope: labels.out_of_scope.map(|id| labels.name(id)),
        parents: labels.taxonomy.as_ref().map(|taxonomy| taxonomy.parents.as_slice()),
        embedding_size: model.embedding_size(),
    }
}
