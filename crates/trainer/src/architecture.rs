//! A network and the way to train it: one of the presets, or a user's TOML file.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use intent_model::NetworkSpec;
use serde::Deserialize;
use toml::{Table, Value};

use crate::{Settings, TRANSFORMER, TrainError};

pub const DEFAULT_PRESET: &str = "cnn-compact";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    #[serde(skip)]
    pub name: String,
    pub network: NetworkSpec,
    pub training: Settings,
    /// Every rule forces its label, and a query that matches none is unsure.
    #[serde(default)]
    pub rules_alone: bool,
}

fn preset_tables() -> Table {
    include_str!("../presets.toml").parse().expect("the presets are valid TOML")
}

impl Architecture {
    pub fn preset_names() -> Vec<String> {
        preset_tables().into_iter().map(|(name, _)| name).collect()
    }

    /// The preset of that name, or else the TOML file at that path, for training with nothing
    /// pretrained.
    pub fn find(name: &str) -> Result<Self, TrainError> {
        Self::from_table(name, table_named(name)?, Settings::default())
    }

    /// As [`Self::find`], for training with a teacher.
    pub fn find_taught(name: &str) -> Result<Self, TrainError> {
        let mut table = table_named(name)?;
        // A preset's other settings are for learning from labels alone.
        if preset_tables().contains_key(name)
            && let Some(Value::Table(training)) = table.get_mut("training")
        {
            let is_bag_alone = !Self::find(name)?.network.reads_words();
            training.retain(|setting, _| {
                setting == "word_vectors" || (is_bag_alone && setting == "table_learning_rate")
            });
        }
        Self::from_table(name, table, Settings::taught())
    }

    fn from_table(name: &str, mut table: Table, defaults: Settings) -> Result<Self, TrainError> {
        if let Value::Table(training) = table.entry("training").or_insert(Table::new().into()) {
            for (setting, value) in Table::try_from(defaults).expect("settings are a table") {
                training.entry(setting).or_insert(value);
            }
        }
        let parsed = table.try_into().map_err(|error| unusable(name, error))?;
        // Only the file's own name, since a model should not record its maker's folders.
        let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy().into();
        let architecture = Self { name, ..parsed };
        architecture.validate()?;
        Ok(architecture)
    }

    pub(crate) fn validate(&self) -> Result<(), TrainError> {
        self.network.validate().map_err(|error| unusable(&self.name, error))?;
        self.training.validate().map_err(|cause| unusable(&self.name, cause))
    }
}

fn table_named(name: &str) -> Result<Table, TrainError> {
    if let Some(Value::Table(preset)) = preset_tables().remove(name) {
        return Ok(preset);
    }
    if name == TRANSFORMER {
        return Err(unusable(name, "only `intent train` makes one; score it with `intent eval`"));
    }
    let text = fs::read_to_string(name).map_err(|cause| {
        let presets = Architecture::preset_names().join(", ") + ", " + TRANSFORMER;
        TrainError::UnknownArchitecture { name: name.into(), cause, presets }
    })?;
    text.parse().map_err(|error| unusable(name, error))
}

pub(crate) fn unusable(name: &str, cause: impl Display) -> TrainError {
    TrainError::Architecture { name: name.into(), cause: cause.to_string().trim_end().into() }
}
