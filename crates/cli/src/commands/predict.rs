use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::{Context, Result, bail};
use intent_classifier::{
    BackendChoice, Backends, Batcher, BatcherOptions, Classifier, FromModel, Limits, LoadedModel,
    Options, Workload,
};
use intent_data::{DataError, Problem, QueryLines};
use intent_model::{AnyModel, DeviceChoice};
use intent_torch::Libtorch;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::{Value, json};

use crate::model_file::refusal;
use crate::say::say;
use crate::share::parse_share;

/// The most lines held at once, and the fewest that are worth a thread.
const CHUNK_LINES: usize = 8192;
const LINES_A_THREAD: usize = 128;

/// For judging a file's queries from its size.
const BYTES_A_LINE: u64 = 32;

/// Answer a query a line with a /classify reply a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'time in paris' | intent predict my.safetensors")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The queries. `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// How many intents to list. 0 lists them all
    #[arg(long, value_name = "K", default_value_t = Options::DEFAULT.top_k)]
    top_k: usize,
    /// The least probability of an answer, from 0 to 1 [default: the model's]
    #[arg(long, value_name = "P", value_parser = parse_share)]
    threshold: Option<f32>,
    /// Give each token's weight
    #[arg(long)]
    explain: bool,
    /// A longer query gets an error line
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.bytes)]
    max_query_bytes: usize,
    /// A longer query gets an error line
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.tokens)]
    max_query_tokens: usize,
    /// CPU threads [default: one for each available core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// What runs the model: auto, engine or torch
    #[arg(long, default_value = "auto")]
    backend: BackendChoice,
    /// auto, cpu, cuda or cuda:N. auto takes a GPU if the file is large enough to repay starting it
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    /// Say what runs the model, and why
    #[arg(long)]
    verbose: bool,
}

struct Predictor {
    model: LoadedModel,
    /// The name that the server would give the file.
    name: String,
    options: Options,
    pool: ThreadPool,
}

#[derive(Default)]
struct Answers {
    lines: Vec<u8>,
    refused: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let limits = Limits { bytes: args.max_query_bytes, tokens: args.max_query_tokens };
    let threads = args.threads.map_or_else(thread::available_parallelism, Ok)?.get();
    let batcher = Batcher::start(BatcherOptions::with_threads(threads), ())?;
    let predictor = Predictor {
        model: load(&args, &batcher)?,
        name: args.model.file_stem().unwrap_or_default().to_string_lossy().into(),
        options: Options {
            top_k: args.top_k,
            threshold: args.threshold,
            explain: args.explain,
            limits,
        },
        pool: ThreadPoolBuilder::new().num_threads(threads).build()?,
    };
    let mut lines = QueryLines::open(&args.file)?;
    let (mut queries, mut refused) = (Vec::new(), 0);
    loop {
        let unreadable = read_chunk(&mut lines, &mut queries).err();
        for answers in predictor.answer_in_parallel(&queries)? {
            io::stdout().write_all(&answers.lines)?;
            refused += answers.refused;
        }
        match unreadable {
            Some(DataError::File { location, problem }) if matches!(*problem, Problem::NotUtf8) => {
                writeln!(
                    io::stdout(),
                    "{}",
                    error_line(format!("{location}: {problem}"), "invalid_utf8")
                )?;
                refused += 1;
            }
            Some(error) => return Err(error.into()),
            None if queries.is_empty() => break,
            None => {}
        }
    }
    if refused > 0 {
        bail!("{refused} of the queries got an error line instead of a reply");
    }
    Ok(ExitCode::SUCCESS)
}

fn load(args: &Args, batcher: &Batcher) -> Result<LoadedModel> {
    let libtorch = Box::new(Libtorch { threads: batcher.threads() });
    let backends = Backends::new(args.backend, args.device, Some(libtorch))?;
    // A pipe has no size, and counts as short.
    let bytes = fs::metadata(&args.file).map_or(0, |file| file.len());
    let workload = Workload::Queries((bytes / BYTES_A_LINE) as usize);
    let model = backends.load(&AnyModel::read(&args.model)?, workload, batcher);
    let model = model.with_context(|| refusal(&args.model))?;
    if args.verbose {
        say!("The model runs on {}.", model.describe());
    }
    Ok(model)
}

fn error_line(message: String, code: &str) -> Value {
    json!({"error": message, "code": code})
}

/// Takes only what has arrived, so that a person or a program on a pipe is answered at once. After
/// an error, `queries` has the lines before it.
fn read_chunk(lines: &mut QueryLines, queries: &mut Vec<String>) -> Result<(), DataError> {
    queries.clear();
    while queries.is_empty() || (queries.len() < CHUNK_LINES && lines.has_buffered_line()) {
        let Some(line) = lines.next() else { break };
        queries.push(line?);
    }
    Ok(())
}

impl Predictor {
    fn answer_in_parallel(&self, queries: &[String]) -> Result<Vec<Answers>> {
        let classifier = self.model.classifier_for(queries.len());
        let share = classifier.batch_size().max(LINES_A_THREAD);
        let answers = queries.par_chunks(share).map(|share| self.answer(classifier, share));
        self.pool.install(|| answers.collect())
    }

    fn answer(&self, classifier: &Classifier, queries: &[String]) -> Result<Answers> {
        let mut answers = Answers::default();
        classifier.classify_each(queries.iter().map(String::as_str), &self.options, |reply| {
            let Answers { lines, refused } = &mut answers;
            match reply {
                Ok(answer) => serde_json::to_writer(
                    &mut *lines,
                    &FromModel { model: &self.name, version: 1, answer },
                )?,
                Err(error) => {
                    *refused += 1;
                    write!(lines, "{}", error_line(error.to_string(), error.code()))?;
                }
            }
            lines.push(b'\n');
            anyhow::Ok(())
        })?;
        Ok(answers)
    }
}
