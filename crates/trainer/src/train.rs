use intent_data::{LabelledQueries, validation_split};
use intent_model::{Labels, Manifest, Model};
use tch::Device;

use crate::checkpoint::{Checkpoints, FirstFit, Inputs};
use crate::fit::{Schedule, fit};
use crate::prepare::{Rows, manifest, prepare};
use crate::{Architecture, Event, Recipe, TrainError, distil, finish};

/// Without validation data, this share of the rows is held out, up to the cap.
const VALIDATION_SHARE: f64 = 0.1;
const MAX_VALIDATION_ROWS: f64 = 10_000.0;

/// A teacher's student does not overfit, so its rows are only for calibration, and these suffice.
const CALIBRATION_ROWS: f64 = 500.0;

/// With fewer rows than this, a tenth is too much to lose, and a second fit costs little
/// unless there is a teacher.
const REFIT_BELOW: usize = 5_000;

/// Fits a model to `data`. `validation` chooses the epoch and calibrates the probabilities.
pub fn train(
    architecture: &Architecture,
    recipe: &Recipe,
    data: &LabelledQueries,
    validation: Option<&LabelledQueries>,
    observe: &mut dyn FnMut(Event),
) -> Result<Model, TrainError> {
    architecture.validate()?;
    let device = intent_torch::select_device(recipe.device)?;
    intent_torch::limit_threads(recipe.threads);
    let manifest = manifest(architecture, recipe, data)?;
    let checkpoints =
        Checkpoints::open(Inputs { architecture, recipe, data, validation }, observe)?;
    note_merged_labels(&manifest.labels, recipe, observe);
    let mut run = Run { architecture, recipe, manifest, device, checkpoints, observe };

    if let Some(first) = run.checkpoints.first_fit.clone() {
        return run.refit(data, first);
    }
    if let Some(validation) = validation {
        return Ok(run.fit_and_validate(Rows { training: data, validation })?.0);
    }
    let (training, validation) = &hold_out(data, recipe, run.observe);
    let (model, schedule) = run.fit_and_validate(Rows { training, validation })?;
    if validation.is_empty() || data.len() >= REFIT_BELOW || run.teacher().is_some() {
        return Ok(model);
    }
    let Manifest { calibration, training, .. } = Manifest::clone(model.manifest());
    run.refit(data, FirstFit { schedule, calibration, training })
}

pub(crate) fn note_merged_labels(labels: &Labels, recipe: &Recipe, observe: &mut dyn FnMut(Event)) {
    if let merged @ 1.. = labels.merged.len() {
        observe(Event::Note(format!(
            "Merging {merged} labels with fewer than {} rows into their parents.",
            recipe.merge_below
        )));
    }
}

/// Splits `data` into training and validation rows.
pub(crate) fn hold_out(
    data: &LabelledQueries,
    recipe: &Recipe,
    observe: &mut dyn FnMut(Event),
) -> (LabelledQueries, LabelledQueries) {
    let rows = data.len() as f64;
    let share = match recipe.teacher {
        Some(_) => (CALIBRATION_ROWS / rows).clamp(VALIDATION_SHARE / 2.0, VALIDATION_SHARE),
        None => VALIDATION_SHARE,
    };
    let share = share.min(MAX_VALIDATION_ROWS / rows);
    let split = validation_split(data, share, recipe.seed);
    observe(Event::Note(match split.held_out.len() {
        0 => "There are too few rows to hold any out, so the model is not validated.".into(),
        rows => format!("Holding out {rows} rows for validation."),
    }));
    (data.select(&split.train), data.select(&split.held_out))
}

struct Run<'a> {
    architecture: &'a Architecture,
    recipe: &'a Recipe,
    manifest: Manifest,
    device: Device,
    checkpoints: Checkpoints<'a>,
    observe: &'a mut dyn FnMut(Event),
}

impl<'a> Run<'a> {
    fn note(&mut self, note: String) {
        (self.observe)(Event::Note(note));
    }

    /// Rules alone have nothing to learn from one.
    fn teacher(&self) -> Option<&'a str> {
        self.recipe.teacher.as_deref().filter(|_| !self.architecture.rules_alone)
    }

    fn fit_and_validate(&mut self, rows: Rows<'_>) -> Result<(Model, Schedule), TrainError> {
        let (architecture, recipe, manifest) =
            (self.architecture, self.recipe, self.manifest.clone());
        let teacher = self.teacher();
        if teacher.is_some() {
            finish::check_rows(rows.validation, recipe.threshold)?;
        }
        let teach = |teacher| match self.checkpoints.lessons(self.device)? {
            Some(lessons) => Ok(lessons),
            None => distil::lessons(teacher, &manifest, recipe, rows, self.device, self.observe),
        };
        let lessons = teacher.map(teach).transpose()?;
        let prepared =
            prepare(architecture, manifest, recipe, lessons.as_ref(), rows, &mut |note| {
                self.note(note)
            })?;
        let schedule = Schedule::new(&prepared, &architecture.training);
        let fitted = fit(
            &prepared,
            &architecture.training,
            schedule,
            self.device,
            &mut self.checkpoints,
            self.observe,
        )?;
        let model = finish::assemble(&prepared, fitted)?;
        let model =
            finish::calibrate(model, &prepared, rows.validation, recipe.threshold, &mut |note| {
                self.note(note)
            })?;
        let model = finish::choose_precision(model, rows, recipe.threads)?;
        Ok((finish::record_validation(model, rows.validation)?, schedule))
    }

    /// Repeats the fit that gave `first` on every row. No row is left to measure the result on,
    /// so it inherits the first's calibration and validation figures.
    fn refit(&mut self, data: &LabelledQueries, first: FirstFit) -> Result<Model, TrainError> {
        self.checkpoints.first_fit = Some(first.clone());
        let schedule = Schedule { last_epoch: first.training.kept_epoch, ..first.schedule };
        self.note(format!(
            "The data is small, so {} epochs are run again on all of it.",
            schedule.last_epoch
        ));

        let rows = Rows { training: data, validation: &LabelledQueries::default() };
        let prepared = prepare(
            self.architecture,
            self.manifest.clone(),
            self.recipe,
            None,
            rows,
            &mut |_| {},
        )?;
        let fitted = fit(
            &prepared,
            &self.architecture.training,
            schedule,
            self.device,
            &mut self.checkpoints,
            self.observe,
        )?;
        let model = finish::assemble(&prepared, fitted)?.with_manifest(|manifest| {
            manifest.calibration = first.calibration;
            manifest.training = first.training;
            manifest.training.rows = data.len();
        })?;
        finish::choose_precision(model, rows, self.recipe.threads)
    }
}
