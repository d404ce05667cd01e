use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use intent_discovery::{ClusterOptions, Embedder, LogBuilder, Method, Period, cluster};

use crate::clustering::{DEFAULT_SAMPLE, Encoder, OutputArgs};
use crate::log_args::LogArgs;
use crate::model_file::load_classifier;

const DEFAULT_MIN_SIZE: usize = 5;

/// Group queries by their vectors
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    intent cluster my.safetensors log.txt --k 50 --report clusters.html\n  \
    intent cluster auto log.txt --export to-label.xlsx")]
pub struct Args {
    /// A model file, or a sentence encoder: its name on huggingface.co, a folder, or `auto` to
    /// choose one for the queries' language
    model: PathBuf,
    /// A query a line, a table with a column of them, or a capture folder; - is standard input.
    /// With a column of labels, NMI, ARI and purity are reported
    queries: PathBuf,
    /// Only kmeans puts every query in a cluster [default: kmeans, or dbscan with --radius]
    #[arg(long, value_enum)]
    method: Option<MethodName>,
    /// The number of clusters, for kmeans [default: the one with the best silhouette]
    #[arg(long, short, value_name = "N")]
    k: Option<NonZeroUsize>,
    /// The fewest queries in a cluster, for hdbscan and dbscan [default: 5]
    #[arg(long, value_name = "N")]
    min_size: Option<NonZeroUsize>,
    /// One minus the least cosine of neighbours, for dbscan [default: suggested by the queries]
    #[arg(long, value_name = "R", value_parser = crate::share::parse_share)]
    radius: Option<f32>,
    /// Group at most this many distinct queries, and assign the rest. The time grows with its square
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLE)]
    sample: NonZeroUsize,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    Kmeans,
    Hdbscan,
    Dbscan,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let method = args.method()?;
    args.output.check(&[&args.model, &args.queries])?;
    let model = args.model.to_string_lossy();
    let classifier =
        (!args.names_an_encoder()).then(|| load_classifier(&args.model)).transpose()?;
    let mut log = LogBuilder::default();
    args.log.read(&args.queries, None, |row| log.add(row, Period::Later))?;
    let log = log.finish();

    let (embedder, source): (Box<dyn Embedder>, _) = match classifier {
        Some(classifier) => (Box::new(classifier), model.into_owned()),
        None => {
            let encoder = Encoder::load(&model, &log)?;
            let name = encoder.name.clone();
            (Box::new(encoder), name)
        }
    };
    let found = cluster(&log, &*embedder, ClusterOptions { method, sample: args.sample.get() })?;
    let name = match method {
        Method::KMeans { .. } => "k-means",
        Method::Hdbscan { .. } => "HDBSCAN",
        Method::Dbscan { .. } => "DBSCAN",
    };
    let title = format!("Clusters in {}", args.queries.display());
    let about = format!("Found by {name} on the vectors of {source}. The largest comes first.");
    args.output.write(&found, &title, &about)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn method(&self) -> Result<Method> {
        let least_size = self.min_size.map_or(DEFAULT_MIN_SIZE, NonZeroUsize::get);
        let usual = if self.radius.is_some() { MethodName::Dbscan } else { MethodName::Kmeans };
        Ok(match (self.method.unwrap_or(usual), self.k, self.min_size, self.radius) {
            (MethodName::Kmeans, k, None, None) => Method::KMeans { k: k.map(NonZeroUsize::get) },
            (MethodName::Hdbscan, None, _, None) => Method::Hdbscan { least_size },
            (MethodName::Dbscan, None, _, radius) => Method::Dbscan { least_size, radius },
            _ => bail!(
                "--k is for --method kmeans, --radius for dbscan, and --min-size for hdbscan or \
                 dbscan; drop the flag that does not fit"
            ),
        })
    }

    /// A mistyped model file must not be looked for on the hub.
    fn names_an_encoder(&self) -> bool {
        let could_be_a_name = self.model.as_os_str() == "auto"
            || (self.model.is_relative() && self.model.components().count() == 2);
        let is_a_file =
            self.model.exists() || self.model.extension().is_some_and(|end| end == "safetensors");
        self.model.is_dir() || (could_be_a_name && !is_a_file)
    }
}
