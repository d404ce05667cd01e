use std::io;

use crate::{ModelName, Version};

/// Text or a number that is not a [`ModelName`], a [`Version`] or a [`crate::Percent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidValue {
    #[error(
        "a model's name is 1 to 64 ASCII letters, digits, dots, dashes and underscores, and begins \
         with a letter or a digit"
    )]
    Name,
    #[error("a version is a whole number of up to 18 digits with no leading zero, such as 7")]
    Version,
    #[error("a percentage is from 0 to 100 in steps of 0.01, such as 5 for one request in twenty")]
    Percent,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a repository is a folder or s3://BUCKET/PREFIX, and {0} is neither")]
    Location(String),
    /// One file or folder cannot be used. Others may be fine.
    #[error("cannot {verb} {place}: {cause}; check the path and its permissions")]
    File { verb: &'static str, place: String, cause: io::Error },
    #[error("cannot {verb} {place}: {cause}; check the bucket's name and the AWS_ variables")]
    Bucket { verb: &'static str, place: String, cause: String },
    #[error("{place} is broken, so correct it by hand: {cause}")]
    Broken { place: String, cause: String },
    #[error("others kept changing {0}; try again")]
    Contended(String),
    #[error("a write to {0} got no clear answer and may have taken effect; check the status first")]
    Uncertain(String),
    #[error("{repository} has no model named {model}; `intent rollout status` lists its models")]
    UnknownModel { repository: String, model: ModelName },
    #[error("{model} has no version {version}; `intent rollout status` lists its versions")]
    UnknownVersion { model: ModelName, version: Version },
    #[error("version {version} of {model} does not load: {reason}")]
    Refused { model: ModelName, version: Version, reason: String },
    /// The request makes no sense with the versions and the routing as they are.
    #[error("{model} {why}")]
    Inapplicable { model: ModelName, why: String },
}
