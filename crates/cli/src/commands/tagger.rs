use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use intent_data::{CorpusKind, TaggedCorpus, read_tagged};
use intent_text::{Tagger, TaggerKind};

use crate::output_path::refuse_overwriting;
use crate::say::say;
use crate::share::percent;

/// Train a tagger of parts of speech or entities, for `intent train --tagger`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent tagger train.conllu --test test.conllu --out pos.json")]
pub struct Args {
    /// CoNLL-U files for parts of speech, or BIO files for entities
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The tagger file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A corpus to score the tagger on
    #[arg(long, value_name = "FILE", visible_alias = "valid")]
    test: Option<PathBuf>,
    /// Passes over the corpus
    #[arg(long, value_name = "N", default_value = "12")]
    epochs: NonZeroUsize,
    /// The same seed and corpus give the same tagger
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    refuse_overwriting(&args.out, args.corpus.iter().chain(&args.test))?;
    let TaggedCorpus { kind, mut sentences } = read_tagged(&args.corpus[0])?;
    let read_same_kind = |path: &PathBuf| {
        let corpus = read_tagged(path)?;
        ensure!(
            corpus.kind == kind,
            "of {} and {}, one has parts of speech and the other entities; train a tagger for each",
            args.corpus[0].display(),
            path.display()
        );
        Ok(corpus.sentences)
    };
    for path in &args.corpus[1..] {
        sentences.extend(read_same_kind(path)?);
    }
    let test = args.test.as_ref().map(read_same_kind).transpose()?;

    let (kind, tagged) = match kind {
        CorpusKind::PartOfSpeech => (TaggerKind::PartOfSpeech, "part-of-speech"),
        CorpusKind::Entity => (TaggerKind::Entity, "entity"),
    };
    let tagger = Tagger::train(kind, &sentences, args.epochs.get(), args.seed)?;
    tagger.save(&args.out)?;
    say!(
        "Wrote {}: {} {tagged} tags from {} sentences.",
        args.out.display(),
        tagger.tag_names().len(),
        sentences.len()
    );

    if let Some(score) = test.map(|test| tagger.score(&test)) {
        writeln!(io::stdout(), "Accuracy: {}", percent(score.accuracy))?;
        if let Some(f1) = score.entity_f1 {
            writeln!(io::stdout(), "Entity F1: {}", percent(f1))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
