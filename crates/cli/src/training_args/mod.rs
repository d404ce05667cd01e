//! The flags of every command that trains, and the files that they name.

mod features;
mod labels;
mod query_log;
mod teacher;
mod transformer;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use intent_data::{LabelMode, LabelledQueries, label_mode};
use intent_model::{DeviceChoice, Head, Model};
use intent_trainer::{Architecture, Recipe, train};

use self::features::FeatureArgs;
use self::labels::LabelArgs;
use self::teacher::TeacherArgs;
use crate::data_args::{DataArgs, warn_of_overlap};
use crate::progress::Progress;
use crate::say::say;

#[derive(clap::Args)]
pub struct TrainingArgs {
    /// Labelled queries: CSV, TSV, JSON Lines, Parquet, xlsx or fastText's form. `-` is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Validation data, for early stopping and calibration [default: a tenth of DATA]
    #[arg(long, value_name = "DATA")]
    valid: Vec<PathBuf>,
    /// The most passes over the data [default: the architecture's, or more for small data]
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// Rows in a step [default: the architecture's]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,
    /// The network's peak learning rate, which scales the word vectors' too [default: the architecture's]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// The same seed, data and thread count give the same model on a CPU
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    /// CPU threads [default: one for each available core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    #[command(flatten)]
    teacher: TeacherArgs,
    #[command(flatten)]
    reading: DataArgs,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    features: FeatureArgs,
}

/// All that [`TrainingArgs`] names, read and checked.
pub struct Training {
    pub recipe: Recipe,
    pub data: LabelledQueries,
    validation: Option<LabelledQueries>,
}

impl TrainingArgs {
    pub fn input_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.data
            .iter()
            .chain(&self.valid)
            .chain(self.labels.paths())
            .chain(self.features.paths())
            .chain(self.teacher.paths())
    }

    pub fn has_validation(&self) -> bool {
        !self.valid.is_empty()
    }

    /// For a command that trains `count` models, which are its `parts`.
    pub fn note_repeated_teaching(&self, count: usize, parts: &str) {
        if self.teacher.is_wanted() && count > 1 {
            say!(
                "The teacher works afresh for each of the {count} {parts}, which can take minutes \
                 each time. Pass --teacher none to learn from the labels alone."
            );
        }
    }

    /// The architecture of that name, with the settings that flags replace.
    pub fn architecture(&self, name: &str) -> Result<Architecture> {
        let mut architecture = match self.teacher.is_wanted() {
            true => Architecture::find_taught(name)?,
            false => Architecture::find(name)?,
        };
        let settings = &mut architecture.training;
        if let Some(epochs) = self.epochs {
            (settings.epochs, settings.min_steps) = (epochs.get(), 0);
        }
        settings.batch_size = self.batch_size.map_or(settings.batch_size, NonZeroUsize::get);
        if let Some(rate) = self.learning_rate {
            settings.table_learning_rate *= rate / settings.learning_rate;
            settings.learning_rate = rate;
        }
        self.features.apply_to(&mut architecture);
        Ok(architecture)
    }

    /// Also sets the threads of the whole process, so call it once, before other work.
    pub fn load(&self) -> Result<Training> {
        let threads = self.threads.map_or(Recipe::default().threads, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().with_context(|| {
            format!("cannot start {threads} threads; give --threads a smaller number")
        })?;
        let data = self.reading.read(&self.data)?;
        let (head, mode) = match label_mode(&data, self.labels.multi_label)? {
            LabelMode::Single => {
                (Head::Softmax, "single-label (softmax): each query has one intent")
            }
            LabelMode::Multi => {
                (Head::Sigmoid, "multi-label (sigmoid): a query may have several intents, or none")
            }
        };

        say!(
            "Read {} rows with {} labels. The model is {mode}.",
            data.len(),
            data.label_names().len()
        );

        let mut recipe =
            Recipe { head, seed: self.seed, device: self.device, threads, ..Recipe::default() };
        self.labels.load_into(&mut recipe)?;
        self.teacher.load_into(&mut recipe, &data, &self.reading.options())?;
        self.features.load_into(&mut recipe, &data)?;
        let mut training = Training { recipe, data, validation: None };
        if !self.valid.is_empty() {
            training.validation = Some(self.read_held_out(&self.valid, &training)?);
        }
        Ok(training)
    }

    /// Validation or test rows, checked before any time is spent on training.
    pub fn read_held_out(&self, paths: &[PathBuf], training: &Training) -> Result<LabelledQueries> {
        let held_out = self.reading.read(paths)?;
        let misfit = held_out.iter().position(|row| row.labels.len() != 1);
        if let Some(row) = misfit.filter(|_| training.recipe.head == Head::Softmax) {
            bail!(
                "{}: the training data has one label a query, and this row has {}; correct it, or \
                 pass --skip-unlabelled or --multi-label",
                held_out.location(row),
                held_out.row(row).labels.len()
            );
        }
        let known = training.data.label_names();
        let unseen = Vec::from_iter(
            held_out.label_names().iter().filter(|name| known.binary_search(name).is_err()),
        );
        if let Some(example) = unseen.first() {
            let (path, count) = (paths[0].display(), unseen.len());
            ensure!(
                count < held_out.label_names().len(),
                "no label of {path}, such as {example:?}, is in the training data; spell the labels alike in both files"
            );
            say!(
                "warning: the training data lacks {count} of the labels of {path}, such as {example:?}"
            );
        }
        for seen in [&training.data].into_iter().chain(&training.validation) {
            warn_of_overlap(seen, &held_out);
        }
        Ok(held_out)
    }
}

impl Training {
    /// `rows` is all of [`Self::data`], or a part.
    pub fn run(&self, architecture: &Architecture, rows: &LabelledQueries) -> Result<Model> {
        let progress = Progress::new();
        Ok(train(architecture, &self.recipe, rows, self.validation.as_ref(), &mut |event| {
            progress.show(event)
        })?)
    }
}
