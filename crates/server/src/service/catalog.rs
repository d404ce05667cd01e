//! Which model answers a request.

use std::sync::Arc;

use super::{ServedModel, ServiceError};

/// The models being served.
pub struct Catalog {
    default: Arc<ServedModel>,
}

impl Catalog {
    pub fn new(default: ServedModel) -> Self {
        Self { default: default.into() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ServedModel> {
        [&*self.default].into_iter()
    }

    pub fn find(
        &self,
        name: Option<&str>,
        version: Option<u64>,
    ) -> Result<Arc<ServedModel>, ServiceError> {
        let model = &self.default;
        if let Some(asked) = name.filter(|&name| name != model.name) {
            let (asked, served) = (asked.into(), model.name.clone());
            return Err(ServiceError::UnknownModel { asked, served });
        }
        if let Some(asked) = version.filter(|&version| version != model.version) {
            let (model, served) = (model.name.clone(), model.version);
            return Err(ServiceError::UnknownVersion { model, asked, served });
        }
        Ok(model.clone())
    }
}
