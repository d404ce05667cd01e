//! A pretrained sentence encoder as the source of query vectors.

use intent_discovery::{DiscoveryError, Embedder, QueryLog};
use intent_model::DeviceChoice;
use intent_teacher::{Teacher, TeacherError, default_teacher};
use intent_torch::{limit_threads, select_device, to_vec};
use intent_trainer::{embed_all, flops_a_query};

use crate::progress::Progress;
use crate::say::say;

/// About 100 seconds on two cores without bfloat16.
const FLOPS: f64 = 10e12;

pub struct Encoder {
    pub name: String,
    teacher: Teacher,
}

/// A teacher's own errors name the flags of `intent train`.
#[derive(Debug, thiserror::Error)]
pub enum EncoderError {
    #[error("the encoder `{0}` is neither a folder nor a name such as `owner/model`")]
    NoSuchFolder(String),
    #[error("cannot download the encoder `{name}`: {problem}; offline, name its folder instead")]
    Download { name: String, problem: String },
    #[error(transparent)]
    Other(#[from] anyhow::Error),
}

impl Encoder {
    /// `name` is as for `--teacher`, so `auto` chooses one for the language of `log`.
    pub fn load(name: &str, log: &QueryLog) -> Result<Self, EncoderError> {
        let name = if name == "auto" { default_teacher(log.texts()) } else { name };
        let device = select_device(DeviceChoice::Auto).map_err(anyhow::Error::from)?;
        limit_threads(rayon::current_num_threads());
        let loaded = Teacher::load(name, device, &mut |note| say!("{note}"));
        let mut teacher = loaded.map_err(|error| match error {
            TeacherError::NoSuchFolder(name) => EncoderError::NoSuchFolder(name),
            TeacherError::Download { name, problem } => {
                EncoderError::Download { name, problem: problem.to_string() }
            }
            error => EncoderError::Other(error.into()),
        })?;
        teacher.prefer_speed();
        Ok(Self { name: name.into(), teacher })
    }
}

impl Embedder for Encoder {
    fn embed(&self, queries: &[&str]) -> Result<Vec<f32>, DiscoveryError> {
        let progress = Progress::new();
        let vectors = embed_all(&self.teacher, queries, &mut |event| progress.show(event));
        to_vec(&vectors.map_err(failure)?).map_err(failure)
    }

    fn capacity(&self, queries: &[&str]) -> Result<usize, DiscoveryError> {
        Ok((FLOPS / flops_a_query(&self.teacher, queries).map_err(failure)?) as usize)
    }
}

fn failure(error: impl ToString) -> DiscoveryError {
    DiscoveryError::Encoder(error.to_string())
}
