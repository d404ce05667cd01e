//! Saves a run now and then, so that after an interruption it goes on to the very same model.
//!
//! A checkpoint holds a header, any lessons, and the state of the fit. The rest is prepared again.

mod file;
mod fingerprint;
mod lessons;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use intent_model::{Calibration, TrainingRecord};
use serde::{Deserialize, Serialize};
use tch::Device;

pub use self::file::{Reader, Writer};
use self::file::{is_foreign, remove_if_present};
pub use self::fingerprint::Inputs;
use crate::distil::Lessons;
use crate::fit::Schedule;
use crate::{Event, TrainError};

/// Where a run is saved and resumed from, and how often.
#[derive(Clone, Debug)]
pub struct Checkpointing {
    pub path: PathBuf,
    pub every: Duration,
}

/// What a second fit, on all rows, needs of the first.
#[derive(Clone, Serialize, Deserialize)]
pub struct FirstFit {
    pub schedule: Schedule,
    pub calibration: Calibration,
    pub training: TrainingRecord,
}

#[derive(Serialize, Deserialize)]
struct Header {
    fingerprint: u64,
    first_fit: Option<FirstFit>,
}

pub struct Checkpoints<'a> {
    inputs: Inputs<'a>,
    /// Costs a pass over the data, which a short run never needs.
    fingerprint: OnceCell<u64>,
    /// An earlier run's checkpoint, and the unread part of it.
    earlier: Option<(PathBuf, Reader)>,
    /// `Some` while the second fit runs.
    pub first_fit: Option<FirstFit>,
    waiting_since: Instant,
    has_saved: bool,
}

impl Checkpointing {
    pub fn beside(model: &Path, every: Duration) -> Self {
        Self { path: model.with_added_extension("checkpoint"), every }
    }

    /// Every file that a run may write or remove.
    pub fn paths(&self) -> [PathBuf; 3] {
        [self.path.clone(), self.staging(), self.set_aside()]
    }

    /// Call it once the model is safely written, since a checkpoint may hold queries.
    pub fn remove(&self) -> io::Result<()> {
        self.paths().map(|path| remove_if_present(&path)).into_iter().collect()
    }

    fn staging(&self) -> PathBuf {
        self.path.with_added_extension("partial")
    }

    fn set_aside(&self) -> PathBuf {
        self.path.with_added_extension("old")
    }
}

impl<'a> Checkpoints<'a> {
    /// Finds the checkpoint of an earlier run with the same inputs. Any other is set aside, and
    /// is found there too, since it may be hours of work that a mistyped flag should not cost.
    pub fn open(inputs: Inputs<'a>, observe: &mut dyn FnMut(Event)) -> Result<Self, TrainError> {
        let mut checkpoints = Self {
            inputs,
            fingerprint: OnceCell::new(),
            earlier: None,
            first_fit: None,
            waiting_since: Instant::now(),
            has_saved: false,
        };
        let Some(plan) = checkpoints.plan() else { return Ok(checkpoints) };
        for path in plan.paths() {
            if is_foreign(&path).map_err(|cause| unusable(&path, cause))? {
                return Err(TrainError::NotCheckpoint(path));
            }
        }

        let (latest, aside) = (&plan.path, &plan.set_aside());
        let refusal = latest.is_file().then(|| checkpoints.adopt(latest).err()).flatten();
        if checkpoints.earlier.is_none()
            && checkpoints.adopt(aside).is_err()
            && let Some(cause) = refusal
        {
            fs::rename(latest, aside).map_err(|cause| unusable(latest, cause))?;
            observe(Event::Warning(format!(
                "starting afresh, and not from {}: {cause}; until this run succeeds, it is kept as {}",
                latest.display(),
                aside.display()
            )));
        }
        Ok(checkpoints)
    }

    /// Those of the earlier run, if there was one. Call it only if the run has a teacher.
    pub fn lessons(&mut self, device: Device) -> Result<Option<Lessons>, TrainError> {
        let Some((path, file)) = &mut self.earlier else { return Ok(None) };
        lessons::read(file, device).map(Some).map_err(|cause| unusable(path, cause))
    }

    /// If there was an earlier run, has `read` take the state of its fit, and returns the file.
    pub fn resume(
        &mut self,
        read: impl FnOnce(&mut Reader) -> io::Result<()>,
    ) -> Result<Option<PathBuf>, TrainError> {
        let Some((path, mut file)) = self.earlier.take() else { return Ok(None) };
        read(&mut file).map_err(|cause| unusable(&path, cause))?;
        Ok(Some(path))
    }

    /// `write` gives the state of the fit. A failure is only a warning, since the run may yet finish.
    pub fn save_if_due(
        &mut self,
        lessons: Option<&Lessons>,
        write: impl FnOnce(&mut Writer) -> io::Result<()>,
        observe: &mut dyn FnMut(Event),
    ) {
        let is_due = |plan: &&Checkpointing| self.waiting_since.elapsed() >= plan.every;
        let Some(plan) = self.plan().filter(is_due) else { return };
        let save = || {
            let mut file = Writer::create(&plan.staging())?;
            file.value(&Header {
                fingerprint: self.fingerprint(),
                first_fit: self.first_fit.clone(),
            })?;
            lessons.map_or(Ok(()), |lessons| lessons::write(lessons, &mut file))?;
            write(&mut file)?;
            file.commit(&plan.path)
        };
        let path = plan.path.display();
        match save() {
            Ok(()) if self.has_saved => {}
            Ok(()) => {
                self.has_saved = true;
                observe(Event::Note(format!(
                    "Saved {path}. If this run is interrupted, the same command resumes it."
                )));
            }
            Err(cause) => observe(Event::Warning(format!("cannot save {path}: {cause}"))),
        }
        self.waiting_since = Instant::now();
    }

    fn plan(&self) -> Option<&'a Checkpointing> {
        self.inputs.recipe.checkpoint.as_ref()
    }

    fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| self.inputs.fingerprint())
    }

    fn adopt(&mut self, path: &Path) -> io::Result<()> {
        let mut file = Reader::open(path)?;
        let Header { fingerprint, first_fit } = file.value()?;
        if fingerprint != self.fingerprint() {
            return Err(io::Error::other("it is of other data, other settings or another version"));
        }
        (self.earlier, self.first_fit) = (Some((path.into(), file)), first_fit);
        Ok(())
    }
}

fn unusable(path: &Path, cause: io::Error) -> TrainError {
    TrainError::Checkpoint { path: path.into(), cause }
}
