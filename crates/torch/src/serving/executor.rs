use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use intent_model::{
    AnyModel, DeviceChoice, Executor, ExecutorError, Features, Model, Output, Wanted,
};
use tch::{Device, Kind, TchError, Tensor};

use super::compact::Compact;
use super::rows::Target;
use super::transfer::Landing;
use super::transformer::WithHead;
use crate::{Forward, TorchError, limit_threads, select_device};

/// Bounds the memory of one pass, however long the queries.
const MAX_PADDED_TOKENS: usize = 32_768;

/// Fewer logits than this, a megabyte, are copied whole. That should take less time than the
/// launches that choose among them.
const MIN_LOGITS_TO_THIN: usize = 1 << 18;

/// A model on one of libtorch's devices. It runs on the caller's thread, one call at a time.
pub struct TorchExecutor {
    /// Tensors are not `Sync`. Behind a batcher only one thread ever takes the lock.
    session: Mutex<Session>,
    target: Target,
    threads: usize,
    temperature: f32,
}

struct Session {
    network: Network,
    landing: Landing,
}

enum Network {
    Compact(Compact),
    Transformer(WithHead),
}

/// A batch's results on the host, with a row for each query.
struct Results {
    values: Vec<f32>,
    labels: usize,
    /// If set, a row's scores are that many logits, their labels, and the log of softmax's divisor.
    top: Option<usize>,
    /// Of a row's scores, query vector and attention.
    widths: [usize; 3],
}

impl TorchExecutor {
    pub fn in_f32(model: &Model, device: DeviceChoice, threads: usize) -> Result<Self, TorchError> {
        let target = Target { kind: Kind::Float, device: select_device(device)? };
        Self::new(&model.clone().into(), target, threads)
    }

    pub(super) fn new(
        model: &AnyModel,
        target: Target,
        threads: usize,
    ) -> Result<Self, TorchError> {
        limit_threads(threads);
        let (network, calibration) = match model {
            AnyModel::Compact(model) => {
                (Network::Compact(Compact::new(model, target)?), &model.manifest().calibration)
            }
            AnyModel::Transformer(model) => {
                (Network::Transformer(WithHead::new(model, target)?), &model.manifest().calibration)
            }
        };
        let session = Mutex::new(Session { network, landing: Landing::default() });
        Ok(Self { session, target, threads, temperature: calibration.temperature })
    }

    /// `queries` must come longest first.
    fn results(&self, wanted: Wanted, queries: &[&Features]) -> Result<Results, TorchError> {
        limit_threads(self.threads);
        let _no_gradients = tch::no_grad_guard();
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let Forward { logits, query_vectors, attention } = match &session.network {
            Network::Compact(network) => network.forward(queries)?,
            Network::Transformer(network) => network.forward(queries)?,
        };
        let logits = logits.f_to_kind(Kind::Float)?;
        let width = |rows: &Tensor| rows.numel() / queries.len();
        let labels = width(&logits);
        let top = match wanted {
            Wanted::Top(top) if logits.numel() >= MIN_LOGITS_TO_THIN && top < labels / 4 => {
                Some(top)
            }
            _ => None,
        };
        let scores = match top {
            Some(top) => thinned(&logits, top, self.temperature)?,
            None => logits,
        };
        let mut widths = [width(&scores), 0, 0];
        let rows = if wanted == Wanted::Everything {
            widths[1..]
                .copy_from_slice(&[width(&query_vectors), attention.as_ref().map_or(0, width)]);
            Tensor::f_cat(&Vec::from_iter([scores, query_vectors].into_iter().chain(attention)), 1)?
        } else {
            scores
        };
        Ok(Results { values: session.landing.download(&rows)?, labels, top, widths })
    }
}

fn thinned(logits: &Tensor, top: usize, temperature: f32) -> Result<Tensor, TchError> {
    let (highest, labels) = logits.f_topk(top as i64, 1, true, true)?;
    let divisor = logits.f_div_scalar(f64::from(temperature))?.f_logsumexp(1, true)?;
    Tensor::f_cat(&[highest, labels.f_to_kind(Kind::Float)?, divisor], 1)
}

/// Undoes [`thinned`] as far as [`Wanted::Top`] promises: the other labels share what is left.
fn fill_out(scores: &[f32], temperature: f32, logits: &mut [f32]) {
    /// Keeps rounding from ranking another label level with the last of the highest.
    const GAP: f32 = 1e-4;
    let top = scores.len() / 2;
    let (highest, labels, divisor) = (&scores[..top], &scores[top..2 * top], scores[2 * top]);
    let taken: f32 = highest.iter().map(|logit| (logit / temperature - divisor).exp()).sum();
    let share = (1.0 - taken).max(0.0) / (logits.len() - top) as f32;
    let ceiling = highest.last().map_or(f32::INFINITY, |last| last / temperature - GAP);
    // Finite even if nothing is left, since softmax makes no promise about infinities.
    let others = share.max(f32::MIN_POSITIVE).ln() + divisor;
    logits.fill(temperature * others.min(ceiling));
    for (&label, &logit) in labels.iter().zip(highest) {
        logits[label as usize] = logit;
    }
}

impl Executor for TorchExecutor {
    fn run_for(
        &self,
        wanted: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        let longest = queries.iter().map(Features::len).fold(1, usize::max);
        for queries in queries.chunks((MAX_PADDED_TOKENS / longest).max(1)) {
            let mut order = Vec::from_iter(0..queries.len());
            order.sort_by_key(|&query| Reverse(queries[query].len()));
            let sorted = Vec::from_iter(order.iter().map(|&query| &queries[query]));
            let Results { values, labels, top, widths } = self.results(wanted, &sorted)?;

            let mut rows = vec![&[][..]; queries.len()];
            for (query, row) in order.into_iter().zip(values.chunks(widths.iter().sum())) {
                rows[query] = row;
            }
            let mut filled = vec![0.0; labels];
            for (query, row) in queries.iter().zip(rows) {
                let (mut logits, rest) = row.split_at(widths[0]);
                let (query_vector, attention) = rest.split_at(widths[1]);
                if top.is_some() {
                    fill_out(logits, self.temperature, &mut filled);
                    logits = &filled;
                }
                let attention = attention.get(..query.len()).unwrap_or_default();
                each(Output { logits, query_vector, attention });
            }
        }
        Ok(())
    }

    /// After a fatal CUDA error every call fails, whereas running out of memory passes.
    fn is_usable(&self) -> bool {
        let one = Tensor::f_ones([1], (Kind::Float, self.target.device));
        match one.and_then(|one| one.f_double_value(&[0])) {
            Ok(_) => true,
            Err(error) => error.to_string().contains("out of memory"),
        }
    }

    fn batch_size(&self) -> usize {
        if self.target.device.is_cuda() { 1024 } else { 64 }
    }

    /// A call may wait for another, so none should be made from a thread that serves sockets.
    fn estimated_nanos(&self, tokens: usize) -> u64 {
        1_000_000 + 20_000 * tokens as u64
    }

    fn describe(&self) -> String {
        let half = if self.target.kind == Kind::Half { ", f16" } else { "" };
        match self.target.device {
            Device::Cuda(index) => format!("libtorch (cuda:{index}{half})"),
            _ => format!("libtorch (cpu{half})"),
        }
    }
}
