use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use intent_model::{AnyModel, Model};
use intent_trainer::{Architecture, Checkpointing, DEFAULT_PRESET, TRANSFORMER};

use crate::output_path::refuse_overwriting;
use crate::say::say;
use crate::share::percent;
use crate::training_args::TrainingArgs;

/// Train a model from labelled queries
#[derive(clap::Args)]
#[command(after_help = format!(
    "Presets: {}\n\nExample:\n  intent train queries.csv --out my.safetensors",
    Architecture::preset_names().join(", ")
))]
pub struct Args {
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// A preset, a TOML file that describes a network, or `transformer` to keep the fine-tuned teacher
    #[arg(long, value_name = "NAME|FILE", default_value = DEFAULT_PRESET)]
    arch: String,
    /// Save the run this often, in MODEL.checkpoint. After an interruption, the same command resumes it
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    checkpoint_every: u64,
    /// Neither save a checkpoint nor resume from one
    #[arg(long, conflicts_with = "checkpoint_every")]
    no_checkpoint: bool,
    #[command(flatten)]
    training: TrainingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let started = Instant::now();
    let every = Duration::from_secs(args.checkpoint_every);
    let has_checkpoint = !args.no_checkpoint && args.arch != TRANSFORMER;
    let checkpoint = has_checkpoint.then(|| Checkpointing::beside(&args.out, every));
    for output in checkpoint.iter().flat_map(Checkpointing::paths).chain([args.out.clone()]) {
        refuse_overwriting(
            &output,
            args.training.input_paths().chain([&PathBuf::from(&args.arch)]),
        )?;
    }
    Model::check_writable(&args.out)?;
    let model: AnyModel = if args.arch == TRANSFORMER {
        args.training.train_transformer()?.into()
    } else {
        let architecture = args.training.architecture(&args.arch)?;
        let mut training = args.training.load()?;
        training.recipe.checkpoint = checkpoint.clone();
        training.run(&architecture, &training.data)?.into()
    };
    model.write(&args.out)?;
    if let Some(checkpoint) = checkpoint
        && let Err(cause) = checkpoint.remove()
    {
        say!("warning: cannot remove {}: {cause}", checkpoint.path.display());
    }

    let record = model.manifest().training;
    if let Some(figures) = record.validation {
        let (accuracy, macro_f1) = (percent(figures.accuracy), percent(figures.macro_f1));
        let kept = match model {
            AnyModel::Compact(_) => format!("Kept epoch {}", record.kept_epoch),
            AnyModel::Transformer(_) => "As saved".into(),
        };
        say!("{kept}: validation accuracy {accuracy}, macro-F1 {macro_f1}.");
    }
    say!("Wrote {} after {:.0} s.", args.out.display(), started.elapsed().as_secs_f64());
    Ok(ExitCode::SUCCESS)
}
