use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, bail, ensure};
use intent_registry::{Action, Change, ModelName, Percent, Repository, Version};
use serde::Serialize;

use crate::model_file::check_as_a_server_would;
use crate::say::say;
use crate::status_table::{status_table, warn_of_refusals};
use crate::table::Table;

macro_rules! example {
    ($arguments:literal) => {
        concat!("Example:\n  intent rollout ", $arguments, " --in models --name search")
    };
}

/// Show or change which versions of a published model answer
#[derive(clap::Args)]
#[command(after_help = example!("rollback"))]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Show what is live and what is on trial, for one model or for all
    #[command(after_help = example!("status"))]
    Status(Target),
    /// Make a version live, and keep it so whatever is published
    #[command(after_help = example!("pin 3"))]
    Pin(VersionOf),
    /// Let the highest version that loads be live, now and as more are published
    #[command(after_help = example!("unpin"))]
    Unpin(Target),
    /// Pin the canary, or else the shadow, or else the newest version
    #[command(after_help = example!("promote"))]
    Promote(Target),
    /// Stop the canary if there is one, or else pin the version that was live before
    #[command(after_help = example!("rollback"))]
    Rollback(Target),
    /// Give a version a share of the traffic, or change its share
    #[command(after_help = example!("canary 4 --percent 25"))]
    Canary {
        /// From 0 to 100
        #[arg(long)]
        percent: Percent,
        #[command(flatten)]
        trial: VersionOf,
    },
    /// Give a version copies of the queries, and use none of its answers
    #[command(after_help = example!("shadow 4"))]
    Shadow(VersionOf),
    /// Give the canary's traffic back to the live version
    #[command(after_help = example!("stop-canary"))]
    StopCanary(Target),
    /// Stop copying queries to the shadow
    #[command(after_help = example!("stop-shadow"))]
    StopShadow(Target),
}

#[derive(clap::Args)]
struct VersionOf {
    /// A number that `intent rollout status` lists
    version: Version,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The repository: a folder, or s3://BUCKET/PREFIX
    #[arg(long = "in", alias = "to", value_name = "ROOT")]
    root: PathBuf,
    /// The model, if the repository has several
    #[arg(long)]
    name: Option<ModelName>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.verb {
        Verb::Status(target) => target.show(),
        Verb::Pin(VersionOf { version, target }) => target.apply(Action::Pin { version }),
        Verb::Unpin(target) => target.apply(Action::Unpin {}),
        Verb::Promote(target) => target.apply(Action::Promote {}),
        Verb::Rollback(target) => target.apply(Action::Rollback {}),
        Verb::Canary { percent, trial: VersionOf { version, target } } => {
            target.apply(Action::Canary { version, percent })
        }
        Verb::Shadow(VersionOf { version, target }) => target.apply(Action::Shadow { version }),
        Verb::StopCanary(target) => target.apply(Action::StopCanary {}),
        Verb::StopShadow(target) => target.apply(Action::StopShadow {}),
    }
}

impl Target {
    /// One model's broken routing does not hide the others.
    fn show(&self) -> Result<ExitCode> {
        let repository = Repository::open(&self.root)?;
        let (mut statuses, mut code) = (Vec::new(), ExitCode::SUCCESS);
        for name in self.models(&repository)? {
            match repository.status(&name, &check_as_a_server_would) {
                Ok(status) => statuses.push(status),
                Err(error) => {
                    say!("error: {error}");
                    code = ExitCode::FAILURE;
                }
            }
        }
        statuses.iter().for_each(warn_of_refusals);
        self.print(&statuses, status_table(&statuses))?;
        Ok(code)
    }

    fn apply(&self, action: Action) -> Result<ExitCode> {
        let repository = Repository::open(&self.root)?;
        let name = match &self.models(&repository)?[..] {
            [name] => name.clone(),
            names => bail!("{repository} has several models; give --name one of {}", list(names)),
        };
        let change = repository.apply(&name, action, &check_as_a_server_would)?;
        let Change { before, after } = &change;
        warn_of_refusals(after);
        match before.live.zip(after.live) {
            Some((old, new)) if old != new => {
                say!("Version {new} of {name} is live, in place of version {old}.");
            }
            Some((_, live)) if action == (Action::Rollback {}) => {
                say!("The rollback stopped the canary, and version {live} of {name} stays live.");
            }
            _ => {}
        }
        self.print(&change, status_table(slice::from_ref(after)))?;
        Ok(ExitCode::SUCCESS)
    }

    /// The one that was named, or else all. Never none.
    fn models(&self, repository: &Repository) -> Result<Vec<ModelName>> {
        let names = repository.models()?;
        ensure!(
            !names.is_empty(),
            "{repository} has no models; `intent publish` adds one, or name its parent if it is one model's folder"
        );
        match &self.name {
            Some(name) if names.contains(name) => Ok(vec![name.clone()]),
            Some(name) => bail!("{repository} has no model named {name}, only {}", list(&names)),
            None => Ok(names),
        }
    }

    fn print(&self, json: &impl Serialize, table: Table) -> Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(json)? + "\n",
            false => table.to_string(),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

fn list(names: &[ModelName]) -> String {
    Vec::from_iter(names.iter().map(ModelName::as_str)).join(", ")
}
