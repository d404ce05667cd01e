use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use intent_torch::TransformerError;

const FOLDER_CONTENTS: &str = "config.json, tokenizer.json and model.safetensors";

#[derive(Debug, thiserror::Error)]
pub enum TeacherError {
    #[error(
        "the teacher `{0}` is neither a folder nor a name such as `owner/model`; use \
         --teacher FOLDER for a folder with {FOLDER_CONTENTS}, or --teacher none to train without one"
    )]
    NoSuchFolder(String),
    #[error(
        "cannot download the teacher `{name}`: {problem}; use --teacher none to train without \
         one, or --teacher FOLDER for a folder with {FOLDER_CONTENTS}"
    )]
    Download { name: String, problem: DownloadProblem },
    #[error("there is no {}: a teacher's folder needs {FOLDER_CONTENTS}", .0.display())]
    MissingFile(PathBuf),
    #[error("the teacher's file {} is unusable: {problem}", .path.display())]
    File { path: PathBuf, problem: String },
    #[error("the teacher in {} is unusable: {problem}", .folder.display())]
    Mismatch { folder: PathBuf, problem: TransformerError },
    #[error("the teacher's tokenizer failed: {0}")]
    Tokenize(String),
    #[error("the teacher failed: {0}")]
    Transformer(TransformerError),
}

impl TeacherError {
    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.into(), problem: problem.to_string() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadProblem {
    #[error("it is not in the cache, and HF_HUB_OFFLINE is set")]
    Offline,
    #[error("there is nowhere to keep it, since neither HF_HOME nor HOME is set")]
    NoCache,
    #[error("{url} answered {status}, so check the name, and set HF_TOKEN if the model is private")]
    Refused { url: String, status: u16 },
    #[error("the request for {url} failed ({cause})")]
    Request { url: String, cause: String },
    #[error("{0} did not say which commit it serves")]
    NoCommit(String),
    #[error("saving {} failed ({cause})", .path.display())]
    Save { path: PathBuf, cause: io::Error },
}
