//! The host's share of a step: all that the device will need, in one parcel.

use intent_model::{Features, Head, Word};
use intent_torch::{Batch, BatchBuilder, Lookup, PackedBatch, Parcel, SealedParcel};
use rand::Rng;
use tch::{Device, TchError};

use super::epoch::Query;
use super::table::Update;
use super::targets::{PackedTargets, Targets};
use crate::prepare::{Prepared, Spellings};
use crate::{Settings, WordVectorUse};

/// Holds no tensor, so threads can share it.
pub struct Packer<'a> {
    spellings: &'a Spellings,
    labels: usize,
    word_dropout: f64,
    token_dropout: f64,
    /// The rows of the word table that never change, from the first.
    frozen_rows: usize,
    device: Device,
}

/// Queries and their targets.
pub struct Inputs {
    parcel: SealedParcel,
    batch: PackedBatch,
    targets: PackedTargets,
}

/// One thread's rows of a batch, and the way back from their gradients to the tables.
pub struct Share {
    pub inputs: Inputs,
    pub words: Update,
    pub bag: Update,
    /// For the dropout of each pass.
    pub seeds: [[i64; 2]; 2],
}

impl<'a> Packer<'a> {
    pub fn new(prepared: &'a Prepared<'_>, settings: &Settings, device: Device) -> Self {
        let labels = &prepared.manifest.labels;
        let is_frozen = settings.word_vectors == WordVectorUse::Frozen;
        Self {
            spellings: &prepared.spellings,
            labels: labels.names.len(),
            word_dropout: settings.word_dropout,
            token_dropout: if labels.head == Head::Softmax { settings.token_dropout } else { 0.0 },
            frozen_rows: if is_frozen { prepared.encoder.vocabulary().word_count() } else { 0 },
            device,
        }
    }

    pub fn for_learning(
        &self,
        queries: &[Query<'_>],
        rng: &mut impl Rng,
    ) -> Result<Share, TchError> {
        let builder = gather(queries, |word, lookup| {
            if !rng.random_bool(self.token_dropout) {
                self.add_word(word, !rng.random_bool(self.word_dropout), lookup);
            }
        });
        let mut parcel = Parcel::default();
        let words = Update::new(builder.words(), self.frozen_rows, &mut parcel);
        let bag = Update::new(builder.bag(), 0, &mut parcel);
        Ok(Share { inputs: self.seal(queries, &builder, parcel)?, words, bag, seeds: rng.random() })
    }

    /// With nothing dropped.
    pub fn for_scoring(&self, queries: &[Query<'_>]) -> Result<Inputs, TchError> {
        let builder = gather(queries, |word, lookup| self.add_word(word, true, lookup));
        self.seal(queries, &builder, Parcel::default())
    }

    fn add_word(&self, word: Word<'_>, with_own_row: bool, lookup: &mut Lookup) {
        if with_own_row || word.known.is_none() {
            lookup.add(word.rows, word.weight);
        }
        if let Some((rows, weight)) = word.known.map(|known| self.spellings.get(known)) {
            lookup.add(rows, weight);
        }
    }

    fn seal(
        &self,
        queries: &[Query<'_>],
        builder: &BatchBuilder,
        mut parcel: Parcel,
    ) -> Result<Inputs, TchError> {
        let batch = builder.pack(&mut parcel);
        let targets = PackedTargets::new(queries, self.labels, &mut parcel);
        Ok(Inputs { parcel: parcel.seal(self.device)?, batch, targets })
    }
}

impl Inputs {
    /// Does not wait for the copy.
    pub fn send(self) -> Result<(Batch, Targets), TchError> {
        let batch = Batch::new(self.batch, self.parcel.send()?);
        let targets = self.targets.unpack(&batch)?;
        Ok((batch, targets))
    }
}

fn gather(queries: &[Query<'_>], mut add_word: impl FnMut(Word<'_>, &mut Lookup)) -> BatchBuilder {
    let mut builder = BatchBuilder::new(queries.iter().map(|query| query.len()).max().unwrap_or(0));
    for query in queries {
        for word in query.parts().flat_map(|part| part.words()) {
            add_word(word, builder.begin_word(word.tags));
        }
        let weight = Features::bag_weight(query.parts().map(|part| part.bag().len()).sum());
        let bag = builder.end_query();
        query.parts().for_each(|part| bag.add(part.bag(), weight));
    }
    builder
}
