use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use intent_model::{
    AnyManifest, AnyModel, AnyNetwork, Calibration, FORMAT_VERSION, Head, Model, TransformerSpec,
};
use intent_text::Segmentation;

use crate::model_file::classifier_of;
use crate::share::percent;
use crate::table::{Align, Table};

/// Check a model file, and describe it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent inspect my.safetensors")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Print the whole manifest as JSON
    #[arg(long)]
    json: bool,
    /// Print the network as a TOML file for `intent train --arch`
    #[arg(long, conflicts_with = "json")]
    network: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let model = AnyModel::read(&args.model)?;
    let classifier = classifier_of(&model, &args.model)?;
    let manifest = classifier.manifest();
    let text = if args.json {
        serde_json::to_string_pretty(manifest)? + "\n"
    } else if args.network {
        let AnyNetwork::Compact(network) = &manifest.network else {
            bail!("a transformer has no TOML form; train another with --arch transformer");
        };
        let network = toml::Value::try_from(network)?;
        toml::to_string(&toml::Table::from_iter([("network".into(), network)]))?
    } else {
        let mut table = Table::new([Align::Left; 2]);
        let facts = network_facts(&model, manifest)
            .into_iter()
            .chain(label_facts(manifest))
            .chain(calibration_facts(&manifest.calibration))
            .chain(training_facts(manifest));
        for (name, fact) in facts.chain([("Runs on", classifier.describe_executor())]) {
            table.row([name, &fact]);
        }
        table.to_string()
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

type Facts = Vec<(&'static str, String)>;

fn network_facts(model: &AnyModel, manifest: &AnyManifest) -> Facts {
    let mut facts = vec![
        ("Format", format!("version {FORMAT_VERSION}")),
        ("Architecture", manifest.training.architecture.clone()),
        ("Parameters", model.parameter_count().to_string()),
    ];
    facts.extend(match model {
        AnyModel::Compact(model) => compact_facts(model),
        AnyModel::Transformer(model) => transformer_facts(&model.manifest().network),
    });
    if !manifest.rules.is_empty() {
        let forcing = manifest.rules.iter().filter(|rule| rule.force).count();
        facts.push((
            "Rules",
            format!("{}, of which {forcing} force the answer", manifest.rules.len()),
        ));
    }
    facts
}

fn transformer_facts(spec: &TransformerSpec) -> Facts {
    let TransformerSpec { layers, width, heads, vocabulary, .. } = spec;
    vec![
        ("Encoder", format!("{layers} layers of width {width}, with {heads} heads")),
        ("Word pieces", format!("{vocabulary}, and at most {} in a query", spec.token_limit())),
    ]
}

fn compact_facts(model: &Model) -> Facts {
    let (manifest, vocabulary) = (model.manifest(), model.encoder().vocabulary());
    let (words, dimension) = (vocabulary.word_count(), manifest.network.word_dimension);
    let mut facts = vec![
        ("Words", format!("{words} of {dimension} dimensions")),
        (
            "N-grams",
            format!(
                "{} of characters, {} of words",
                vocabulary.char_ngram_count(),
                vocabulary.word_ngram_count()
            ),
        ),
    ];
    if manifest.text.segmentation == Segmentation::ChineseWords {
        facts.push(("Chinese", "split into words".into()));
    }
    if model.encoder().dimensions().tags > 0 {
        facts.push(("Tags", model.encoder().pipeline().tag_names().join(", ")));
    }
    if let Some(lexicon) = &manifest.text.lexicon {
        facts.push(("Lexicon", format!("{} terms", lexicon.len())));
    }
    facts
}

fn label_facts(manifest: &AnyManifest) -> Facts {
    let labels = &manifest.labels;
    let list = |names: &[String]| format!("{}: {}", names.len(), names.join(", "));
    let mode = match labels.head {
        Head::Softmax => "single-label",
        Head::Sigmoid => "multi-label",
    };
    let mut facts = vec![("Mode", mode.into()), ("Labels", list(&labels.names))];
    facts.extend(labels.out_of_scope.map(|label| ("Out of scope", labels.name(label).into())));
    facts.extend(labels.taxonomy.as_ref().map(|taxonomy| ("Parents", list(&taxonomy.parents))));
    if !labels.merged.is_empty() {
        facts.push(("Merged", list(&Vec::from_iter(labels.merged.keys().cloned()))));
    }
    facts
}

fn calibration_facts(Calibration { temperature, background, thresholds }: &Calibration) -> Facts {
    let lowest = thresholds.iter().copied().fold(1.0, f32::min);
    let highest = thresholds.iter().copied().fold(0.0, f32::max);
    let threshold = match lowest == highest {
        true => format!("{lowest:.3}"),
        false => format!("{lowest:.3} to {highest:.3}, by label"),
    };
    let doubt = background
        .map_or(String::new(), |level| format!(", doubt below a familiarity of {level:.2}"));
    vec![("Threshold", threshold), ("Calibration", format!("temperature {temperature:.2}{doubt}"))]
}

fn training_facts(manifest: &AnyManifest) -> Facts {
    let record = &manifest.training;
    let epochs = match record.epochs.len() {
        0 => String::new(),
        epochs => format!(", epoch {} of {epochs} kept", record.kept_epoch),
    };
    let validation = record.validation.map_or("none".into(), |figures| {
        let (accuracy, macro_f1) = (percent(figures.accuracy), percent(figures.macro_f1));
        format!("{} rows, accuracy {accuracy}, macro-F1 {macro_f1}", figures.rows)
    });
    vec![
        ("Training", format!("{} rows, seed {}{epochs}", record.rows, record.seed)),
        ("Validation", validation),
    ]
}
