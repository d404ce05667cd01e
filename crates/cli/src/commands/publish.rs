use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_evaluation::{Conditions, compare};
use intent_registry::{ModelName, Percent, Release, Repository, Status, Version, read_to_publish};
use serde::Serialize;

use super::compare::tabulate;
use super::eval::warn_of_unseen_labels;
use crate::data_args::DataArgs;
use crate::max_loss::{MaxLoss, TOO_MUCH_LOST};
use crate::model_file::{check_as_a_server_would, classifier_from_bytes};
use crate::say::say;
use crate::status_table::{status_table, warn_of_refusals};

/// Add a model to a repository as its next version, which servers then load
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent publish my.safetensors --to models --name search \
                        --gate test.csv --canary 5%")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The repository: a folder, or s3://BUCKET/PREFIX
    #[arg(long, value_name = "ROOT")]
    to: PathBuf,
    /// The name that requests use
    #[arg(long)]
    name: ModelName,
    /// Exit with status 3, publishing nothing, if the model scores worse than the live version on
    /// these labelled queries; repeat it for several files
    #[arg(long, value_name = "DATA")]
    gate: Vec<PathBuf>,
    /// The percentage points of accuracy or macro F1 that --gate lets the model lose, such as 0.5%
    #[arg(long, value_name = "POINTS%", default_value = "0", requires = "gate")]
    max_loss: MaxLoss,
    /// Give the new version only this share of the traffic, from 0 to 100
    #[arg(long, value_name = "PERCENT", group = "release")]
    canary: Option<Percent>,
    /// Give it copies of the queries, and use none of its answers
    #[arg(long, group = "release")]
    shadow: bool,
    /// Give it nothing until `intent rollout` does
    #[arg(long, group = "release")]
    hold: bool,
    /// Publish even if the model lacks a label that the live version has
    #[arg(long)]
    allow_label_change: bool,
    /// Print the new version's number and the model's status as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: DataArgs,
}

#[derive(Serialize)]
struct Receipt {
    published: Version,
    #[serde(flatten)]
    status: Status,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let repository = Repository::open(&args.to)?;
    // Read once, so that the bytes that were checked are the bytes that are published.
    let bytes = read_to_publish(&args.model)?.with_context(|| {
        format!("cannot read the model {}: no such file; check the path", args.model.display())
    })?;
    let new = classifier_from_bytes(bytes.clone())
        .with_context(|| format!("refusing the model {}", args.model.display()))?;
    let exam = (!args.gate.is_empty()).then(|| args.reading.read(&args.gate)).transpose()?;

    let before = repository.status(&args.name, &check_as_a_server_would)?;
    if let Some(version) = before.live {
        let live = classifier_from_bytes(repository.read(&args.name, version)?)?;
        args.check_labels(version, &live, &new)?;
        if let Some(exam) = &exam
            && let Some(complaint) = args.gate_complaint(version, &live, &new, exam)?
        {
            say!("error: {complaint}, so nothing was published");
            return Ok(ExitCode::from(TOO_MUCH_LOST));
        }
    } else if exam.is_some() {
        warn_of_refusals(&before);
        // Servers may still have one live that this build, or the damaged file, cannot give us.
        ensure!(
            before.versions.is_empty(),
            "no version of {} loads, so --gate has nothing to compare with; publish without it",
            args.name
        );
        say!("This is the first version of {}, so --gate has nothing to compare with.", args.name);
    }

    let published =
        repository.publish(&args.name, &bytes, args.release(), &check_as_a_server_would)?;
    say!("Published version {published} of {} to {repository}.", args.name);
    // A failure now must not look like a failure to publish, or a script would publish again.
    if let Err(error) = args.report(&repository, &before, published) {
        say!("warning: cannot show what is live now: {error:#}");
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn release(&self) -> Release {
        match self.canary {
            Some(percent) => Release::Canary(percent),
            None if self.shadow => Release::Shadow,
            None if self.hold => Release::Hold,
            None => Release::Live,
        }
    }

    fn check_labels(&self, version: Version, live: &Classifier, new: &Classifier) -> Result<()> {
        let (live, new) = (&live.manifest().labels, &new.manifest().labels);
        let dropped = Vec::from_iter(live.names.iter().filter(|name| new.id(name).is_none()));
        if !dropped.is_empty() && !self.allow_label_change {
            bail!(
                "the model lacks labels that the live version {version} has, and that its callers \
                 may rely on: {dropped:?}. To drop them, add --allow-label-change"
            );
        }
        Ok(())
    }

    fn gate_complaint(
        &self,
        version: Version,
        live: &Classifier,
        new: &Classifier,
        exam: &LabelledQueries,
    ) -> Result<Option<String>> {
        let comparison = compare(live, new, exam, &Conditions::default())?;
        warn_of_unseen_labels("the new model", &comparison.new);
        say!("Against the live version {version}:\n\n{}", tabulate(&comparison));
        Ok(self.max_loss.complaint(&comparison.changes))
    }

    fn report(&self, repository: &Repository, before: &Status, published: Version) -> Result<()> {
        let status = repository.status(&self.name, &check_as_a_server_would)?;
        warn_of_refusals(&status);
        let ended = before.on_trial().filter(|&old| status.on_trial().all(|trial| trial != old));
        for version in ended {
            say!("The trial of version {version} has ended.");
        }
        if let Some(pin) = status.pin.filter(|&pin| pin != published) {
            let pin = match self.release() {
                Release::Live => format!(
                    "warning: the pin on version {pin} still holds, so version {published} gets no \
                     traffic."
                ),
                _ => format!("Version {pin} stays live."),
            };
            say!(
                "{pin} To make version {published} live:\n  \
                 intent rollout pin {published} --in {repository} --name {}",
                self.name
            );
        }
        if before.versions.is_empty() {
            self.warn_of_a_second_model(repository)?;
        }
        let text = match self.json {
            true => serde_json::to_string_pretty(&Receipt { published, status })? + "\n",
            false => status_table(&[status]).to_string(),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }

    fn warn_of_a_second_model(&self, repository: &Repository) -> Result<()> {
        let mut others = repository.models()?;
        others.retain(|name| *name != self.name);
        if let [first] = &others[..] {
            say!(
                "warning: {} is a second model beside {first}. A server that starts from now on \
                 refuses requests that name no model, unless it has --default-model {first}.",
                self.name
            );
        }
        Ok(())
    }
}
