use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use intent_data::{ReadOptions, read_unlabelled, read_vectors};
use intent_model::write_whole;
use intent_text::{Pipeline, Segmentation, TextSettings};
use intent_trainer::Event;
use intent_word2vec::{Corpus, CorpusBuilder, Form, Settings, train, write_vectors};

use crate::output_path::{cannot_write, check_output_path};
use crate::progress::Progress;
use crate::say::say;

/// Train skip-gram word2vec on raw text, for `intent train --vectors`
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  intent vectors train queries.txt articles.txt.gz --out words.vec"
)]
pub struct Args {
    /// Text with a query or sentence on each line, or tables of queries. - is standard input
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The file to write, in word2vec's text form
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write word2vec's binary form, as a name that ends in .bin also does
    #[arg(long)]
    binary: bool,
    /// The values in a vector
    #[arg(long, value_name = "N", default_value_t = Settings::default().dimension)]
    dimension: usize,
    /// The most words on each side that are a word's context
    #[arg(long, value_name = "N", default_value_t = Settings::default().window)]
    window: usize,
    /// Random words that each true pair is told apart from
    #[arg(long, value_name = "N", default_value_t = Settings::default().negatives)]
    negatives: usize,
    /// The times that a word must occur to get a vector
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_count)]
    min_count: u64,
    /// Thin out words that are more than about this share of the text. 0 keeps all
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().sample)]
    sample: f64,
    /// Passes over the text [default: from 5 to 50, to read 20 million words]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// At the start. It falls linearly to 0
    #[arg(long, value_name = "RATE", default_value_t = Settings::default().learning_rate)]
    learning_rate: f32,
    /// With --threads 1, the same seed and text give the same vectors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// CPU threads [default: one for each available core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Split Chinese into jieba's words, not into characters. Give it to `intent train` too
    #[arg(long)]
    chinese_words: bool,
    /// A table's column of text, if it is not named text, query or utterance
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let (settings, form) = (args.settings()?, args.form()?);
    check_output_path(&args.out, &args.corpus)?;
    refuse_other_files(&args.out)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads).build()?;
    let corpus = pool.install(|| args.read_corpus())?;
    let (words, distinct) = (corpus.word_count(), corpus.distinct_word_count());
    say!("Read {words} words, {distinct} of them distinct.");

    let vectors = {
        let (progress, total) = (Progress::new(), 1000);
        train(&corpus, &settings, |share| {
            progress.show(Event::Progress { done: (share * total as f32) as usize, total });
        })?
    };
    write_whole(&args.out, |file| write_vectors(&vectors, form, file))
        .with_context(|| cannot_write(&args.out))?;
    say!(
        "Wrote {}: {} words in {} dimensions, after {} epochs.",
        args.out.display(),
        vectors.len(),
        vectors.dimension(),
        settings.epochs_for(words)
    );
    Ok(())
}

/// With its name forgotten, `--out` would take that of a corpus.
fn refuse_other_files(out: &Path) -> Result<()> {
    let is_empty = out.metadata().map_or(0, |file| file.len()) == 0;
    let is_named_so = out.extension().is_some_and(|end| end == "vec" || end == "bin");
    ensure!(
        is_empty || is_named_so || read_vectors(out, |_| false).is_ok(),
        "{} exists and does not hold word vectors; give --out a name that ends in .vec",
        out.display()
    );
    Ok(())
}

impl Args {
    fn settings(&self) -> Result<Settings> {
        let settings = Settings {
            dimension: self.dimension,
            window: self.window,
            negatives: self.negatives,
            min_count: self.min_count,
            sample: self.sample,
            epochs: self.epochs,
            learning_rate: self.learning_rate,
            seed: self.seed,
            threads: self.threads.map_or_else(thread::available_parallelism, Ok)?.get(),
        };
        settings.check()?;
        Ok(settings)
    }

    fn form(&self) -> Result<Form> {
        let extension = self.out.extension().unwrap_or_default();
        ensure!(extension != "gz", "--out is not compressed; drop .gz, and gzip it afterwards");
        Ok(if self.binary || extension == "bin" { Form::Binary } else { Form::Text })
    }

    fn read_corpus(&self) -> Result<Corpus> {
        let segmentation =
            if self.chinese_words { Segmentation::ChineseWords } else { Segmentation::Characters };
        let pipeline = Pipeline::new(&TextSettings { segmentation, ..TextSettings::default() })?;
        let (text_column, sheet) = (self.text_column.clone(), self.sheet.clone());
        let options = ReadOptions { text_column, sheet, ..ReadOptions::default() };
        let mut corpus = CorpusBuilder::new(&pipeline);
        for path in &self.corpus {
            read_unlabelled(path, &options, |text| corpus.add(text))?;
        }
        Ok(corpus.finish())
    }
}
