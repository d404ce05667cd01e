//! Times the libtorch backend on one batch, from features on the host to results on the host.
#![forbid(unsafe_code)]

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use intent_classifier::Options;
use intent_model::{AnyModel, DeviceChoice, Runnable, TensorLibrary, Wanted};
use intent_torch::Libtorch;

/// Prints, as JSON, the median microseconds of a batch of each size.
#[derive(Parser)]
#[command(after_help = "Example:\n  time-batch my.safetensors queries.txt --sizes 1,64")]
struct Arguments {
    model: PathBuf,
    /// A query a line. A batch is the first of them.
    queries: PathBuf,
    #[arg(long, value_delimiter = ',', default_value = "1,64")]
    sizes: Vec<usize>,
    #[arg(long, default_value = "cuda")]
    device: DeviceChoice,
    /// For each size.
    #[arg(long, default_value_t = 1000)]
    milliseconds: u64,
}

fn main() -> Result<()> {
    let Arguments { model, queries, sizes, device, milliseconds } = Arguments::parse();
    let libtorch = Libtorch { threads: thread::available_parallelism()?.get() };
    let Runnable { encoder, executor } = libtorch.load(&AnyModel::read(&model)?, device)?;
    let text = fs::read_to_string(&queries)
        .with_context(|| format!("cannot read {}", queries.display()))?;
    let queries = Vec::from_iter(text.lines().filter_map(|query| encoder.features(query)));

    let mut medians = Vec::new();
    for size in sizes {
        ensure!(size <= queries.len(), "there are fewer than {size} queries");
        let (end, mut times) = (Instant::now() + Duration::from_millis(milliseconds), Vec::new());
        while times.len() < 3 || Instant::now() < end {
            let started = Instant::now();
            executor.run_for(
                Wanted::Top(Options::DEFAULT.top_k),
                &queries[..size],
                &mut |output| {
                    black_box(output.logits);
                },
            )?;
            times.push(started.elapsed());
        }
        times.sort_unstable();
        medians.push(times[times.len() / 2].as_secs_f64() * 1e6);
    }
    println!("{}", serde_json::to_string(&medians)?);
    Ok(())
}
