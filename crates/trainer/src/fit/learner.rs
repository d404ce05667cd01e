//! The weights under training, and one step of it.

use intent_model::{Head, Table, Weights, Word};
use intent_torch::{BatchBuilder, Dropout, Embedded, Lookup, Network, to_vec};
use rand::Rng;
use tch::{COptimizer, Device, TchError, Tensor};

use super::initial;
use super::loss::Objective;
use super::spellings::Spellings;
use super::table::SparseTable;
use crate::prepare::{Example, Prepared};
use crate::{Settings, WordVectorUse};

pub struct Learner<'a> {
    settings: &'a Settings,
    head: Head,
    spellings: Spellings,
    words: SparseTable,
    bag: SparseTable,
    network: Network,
    objective: Objective<'a>,
    /// For the network's own weights.
    optimiser: COptimizer,
}

impl<'a> Learner<'a> {
    pub fn new(
        prepared: &Prepared<'a>,
        settings: &'a Settings,
        device: Device,
        rng: &mut impl Rng,
    ) -> Result<Self, TchError> {
        let (spec, encoder) = (&prepared.manifest.network, &prepared.encoder);
        let (vocabulary, dimensions) = (encoder.vocabulary(), encoder.dimensions());

        let network = Network::new(spec, dimensions, &initial::parts(prepared, rng), device)?;
        let mut optimiser = COptimizer::adamw(
            settings.learning_rate,
            0.9,
            0.999,
            settings.weight_decay,
            1e-8,
            false,
        )?;
        let objective = Objective::new(prepared, settings)?;
        for tensor in network.tensors().chain(objective.tensors()) {
            optimiser.add_parameters(&tensor.f_set_requires_grad(true)?, 0)?;
        }

        let frozen = if settings.word_vectors == WordVectorUse::Frozen {
            vocabulary.word_count()
        } else {
            0
        };
        let words = initial::word_table(prepared, rng);
        let (bag_rows, bag_width) = (encoder.bag_table_rows(), spec.bag_width(dimensions));
        Ok(Self {
            settings,
            head: prepared.manifest.labels.head,
            spellings: Spellings::new(prepared),
            words: SparseTable::new(
                &words,
                vocabulary.word_table_rows(),
                spec.word_dimension,
                frozen,
                device,
            )?,
            bag: SparseTable::new(
                &vec![0.0; bag_rows * bag_width],
                bag_rows,
                bag_width,
                0,
                device,
            )?,
            network,
            objective,
            optimiser,
        })
    }

    pub fn head(&self) -> Head {
        self.head
    }

    /// Learns from `examples` at `rate` times the full learning rates. Returns their summed loss.
    pub fn step(
        &mut self,
        examples: &[&Example],
        rate: f64,
        rng: &mut impl Rng,
    ) -> Result<Tensor, TchError> {
        let settings = self.settings;
        let token_dropout = if self.head == Head::Softmax { settings.token_dropout } else { 0.0 };
        let builder = batch(examples, |word, lookup| {
            if !rng.random_bool(token_dropout) {
                self.add_word(word, !rng.random_bool(settings.word_dropout), lookup);
            }
        });
        let batch = builder.send(self.words.rows.device())?;
        let Embedded { words, bag } = batch.embed(&self.words.rows, &self.bag.rows)?;
        let embedded = Embedded {
            words: words.f_set_requires_grad(true)?,
            bag: bag.f_set_requires_grad(true)?,
        };

        let dropout = Dropout { words: settings.input_dropout, query_vector: settings.dropout };
        let add_gradients = |embedded: &Embedded| {
            let loss = self
                .objective
                .summed(&self.network.forward(&batch, embedded, dropout)?, examples)?;
            // Not the mean, which would give the rows of a short batch more say.
            loss.f_div_scalar(settings.batch_size as f64)?.f_backward()?;
            loss.f_detach()
        };
        self.optimiser.zero_grad()?;
        let loss = add_gradients(&embedded)?;
        if settings.adversarial > 0.0 && self.words.rows.numel() > 0 {
            let words = pushed_uphill(&embedded.words, examples.len(), settings.adversarial)?;
            let _ = add_gradients(&Embedded { words, bag: embedded.bag.shallow_clone() })?;
        }

        self.optimiser.set_learning_rate(rate * settings.learning_rate)?;
        self.optimiser.step()?;
        self.words.descend(
            builder.words(),
            &embedded.words,
            rate * settings.table_learning_rate,
        )?;
        self.bag.descend(builder.bag(), &embedded.bag, rate * settings.table_learning_rate)?;
        Ok(loss)
    }

    /// The logits and the summed loss, with nothing dropped.
    pub fn evaluate(&self, examples: &[&Example]) -> Result<(Tensor, Tensor), TchError> {
        let _no_gradients = tch::no_grad_guard();
        let batch = batch(examples, |word, lookup| self.add_word(word, true, lookup));
        let batch = batch.send(self.words.rows.device())?;
        let embedded = batch.embed(&self.words.rows, &self.bag.rows)?;
        let forward = self.network.forward(&batch, &embedded, Dropout::default())?;
        let loss = self.objective.summed(&forward, examples)?;
        Ok((forward.logits, loss))
    }

    fn add_word(&self, word: Word<'_>, with_own_row: bool, lookup: &mut Lookup) {
        if with_own_row || word.known.is_none() {
            lookup.add(word.rows, word.weight);
        }
        if let Some(known) = word.known {
            self.spellings.add_ngrams(known, lookup);
        }
    }

    fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.network.tensors().chain([&self.words.rows, &self.bag.rows])
    }

    pub fn snapshot(&self) -> Result<Vec<Tensor>, TchError> {
        self.tensors().map(|tensor| tensor.f_detach_copy()).collect()
    }

    pub fn restore(&mut self, snapshot: &[Tensor]) -> Result<(), TchError> {
        self.tensors()
            .zip(snapshot)
            .try_for_each(|(tensor, saved)| tensor.f_detach()?.f_copy_(saved))
    }

    /// The weights as a model holds them: each word's n-grams added in, and the tables quantised.
    pub fn weights(self) -> Result<Weights, TchError> {
        let whole_words = self.spellings.whole_words().apply(&self.words.rows)?;
        self.words
            .rows
            .f_narrow(0, 0, self.spellings.word_count() as i64)?
            .f_copy_(&whole_words)?;
        let quantise = |table: &SparseTable| {
            Ok::<_, TchError>(
                Table::quantise(&to_vec(&table.rows)?, table.rows.size2()?.1 as usize).into(),
            )
        };
        Ok(Weights {
            words: quantise(&self.words)?,
            bag: quantise(&self.bag)?,
            parts: self.network.to_parts()?,
        })
    }
}

fn batch(examples: &[&Example], mut add_word: impl FnMut(Word<'_>, &mut Lookup)) -> BatchBuilder {
    let mut builder =
        BatchBuilder::new(examples.iter().map(|example| example.features.len()).max().unwrap_or(0));
    for Example { features, .. } in examples {
        features.words().for_each(|word| add_word(word, builder.begin_word(word.tags)));
        let (rows, weight) = features.bag();
        builder.end_query().add(rows, weight);
    }
    builder
}

/// Moves each query's word vectors along their gradient, by `share` of their length.
fn pushed_uphill(words: &Tensor, queries: usize, share: f64) -> Result<Tensor, TchError> {
    let by_query = |values: Tensor| values.f_reshape([queries as i64, -1]);
    let length = |values: &Tensor| values.f_norm_scalaropt_dim(2, [1], true);
    let gradient = by_query(words.f_grad()?)?;
    let distance = length(&by_query(words.f_detach()?)?)?.f_mul_scalar(share)?;
    let scale = distance.f_div(&length(&gradient)?.f_add_scalar(1e-12)?)?;
    words.f_add(&gradient.f_mul(&scale)?.f_view_as(words)?)
}
