//! Any [`NetworkSpec`](intent_model::NetworkSpec), for answering only.

use intent_model::{Activation, Features, Model, Part, Table};
use tch::{TchError, Tensor};

use super::layers::LoadedLayer;
use super::layout::Layout;
use super::readouts::LoadedReadout;
use super::rows::{Product, Reduction, Target, reduce};
use super::transfer::{Indexes, Reals, Staging, Uploaded};
use crate::Forward;
use crate::layers::activate;

pub struct Compact {
    target: Target,
    /// The word table with a column and a row for each tag, so that one sum gives a token's features.
    tokens: Tensor,
    first_tag_row: usize,
    bag: Tensor,
    layers: Vec<LoadedLayer>,
    readouts: Vec<LoadedReadout>,
    first_head: Product,
    /// Each with the activation that comes before it.
    later_heads: Vec<(Activation, Product)>,
}

/// Weighted sums of a table's rows.
#[derive(Default)]
struct Sums {
    starts: Vec<usize>,
    rows: Vec<usize>,
    weights: Vec<f32>,
}

struct StagedSums(Indexes, Indexes, Reals);

impl Compact {
    pub fn new(model: &Model, target: Target) -> Result<Self, TchError> {
        let (spec, weights) = (&model.manifest().network, model.weights());
        let table =
            |table: &Table| target.tensor(&table.dequantise(), &[table.rows(), table.width()]);
        let mut tokens = table(&weights.words)?;
        if let tags @ 1.. = model.encoder().dimensions().tags as i64 {
            let indicators = Tensor::f_eye(tags, (target.kind, target.device))?;
            tokens = Tensor::f_block_diag(&[tokens, indicators])?;
        }
        let head = |index| target.product(&weights.parts[&Part::Head(index)]);
        Ok(Self {
            target,
            tokens,
            first_tag_row: weights.words.rows(),
            bag: table(&weights.bag)?,
            layers: (0..spec.layers.len())
                .map(|index| LoadedLayer::new(model, index, target))
                .collect::<Result<_, _>>()?,
            readouts: (0..spec.readouts.len())
                .map(|index| LoadedReadout::new(model, index, target))
                .collect::<Result<_, _>>()?,
            first_head: head(0)?,
            later_heads: (spec.hidden.iter().zip(1..))
                .map(|(dense, index)| Ok((dense.activation, head(index)?)))
                .collect::<Result<_, TchError>>()?,
        })
    }

    /// `queries` must come longest first.
    pub fn forward(&self, queries: &[&Features]) -> Result<Forward, TchError> {
        let layout = Layout::new(queries.iter().map(|query| query.len()).collect());
        let mut staging = Staging::default();
        let tokens = self.token_sums(queries, &layout).stage(&mut staging);
        let bag = (self.bag.numel() > 0).then(|| bag_sums(queries).stage(&mut staging));
        let windows =
            Vec::from_iter(self.layers.iter().map(|layer| staging.indexes(layer.windows(&layout))));
        let plans =
            Vec::from_iter(self.readouts.iter().map(|pool| pool.plan(&layout, &mut staging)));
        let inputs = staging.upload(self.target.kind, self.target.device)?;

        let mut layers = vec![tokens.of(&self.tokens, &inputs)?];
        for (index, (layer, windows)) in self.layers.iter().zip(windows).enumerate() {
            layers.push(layer.apply(&layers[index], &inputs.indexes(windows)?, &layout)?);
        }
        // The empty column stands for the query vector of a network that is the bag alone.
        let options = (self.target.kind, self.target.device);
        let mut pooled = vec![Tensor::f_empty([queries.len() as i64, 0], options)?];
        let mut attention = None;
        for (readout, plan) in self.readouts.iter().zip(&plans) {
            let tokens = &layers[readout.layer];
            attention = readout.apply(tokens, &layout, (plan, &inputs), &mut pooled)?.or(attention);
        }
        let query_vectors = Tensor::f_cat(&pooled, 1)?;

        let mut logits = self.first_head.apply(&query_vectors)?;
        if let Some(bag) = bag {
            logits = logits.f_add_(&bag.of(&self.bag, &inputs)?)?;
        }
        for (activation, head) in &self.later_heads {
            logits = head.apply(&activate(*activation, &logits)?)?;
        }
        Ok(Forward { logits, query_vectors, attention })
    }

    fn token_sums(&self, queries: &[&Features], layout: &Layout) -> Sums {
        let mut sums = Sums::default();
        if !self.readouts.is_empty() {
            let mut unread = Vec::from_iter(queries.iter().map(|query| query.words()));
            for word in layout.places().filter_map(|(query, _)| unread[query].next()) {
                sums.begin(word.rows, word.weight);
                sums.add(word.tags.iter().map(|tag| self.first_tag_row + tag.index()), 1.0);
            }
        }
        sums
    }
}

fn bag_sums(queries: &[&Features]) -> Sums {
    let mut sums = Sums::default();
    for (rows, weight) in queries.iter().map(|query| query.bag()) {
        sums.begin(rows, weight);
    }
    sums
}

impl Sums {
    fn begin(&mut self, rows: &[u32], weight: f32) {
        self.starts.push(self.rows.len());
        self.add(rows.iter().map(|&row| row as usize), weight);
    }

    fn add(&mut self, rows: impl Iterator<Item = usize>, weight: f32) {
        self.rows.extend(rows);
        self.weights.resize(self.rows.len(), weight);
    }

    fn stage(self, staging: &mut Staging) -> StagedSums {
        let Self { starts, rows, weights } = self;
        StagedSums(staging.indexes(starts), staging.indexes(rows), staging.reals(weights))
    }
}

impl StagedSums {
    fn of(&self, table: &Tensor, inputs: &Uploaded) -> Result<Tensor, TchError> {
        let &Self(starts, rows, weights) = self;
        let (starts, rows) = (inputs.indexes(starts)?, inputs.indexes(rows)?);
        reduce(table, Reduction::Sum, &rows, &starts, Some(inputs.reals(weights)?))
    }
}
