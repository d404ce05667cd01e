//! Queries padded to one length: gathered on the host, packed into a parcel, then on a device.

use intent_model::Features;
use intent_text::Tags;
use tch::{Device, Kind, TchError, Tensor};

use crate::{Delivery, Embedded, Lookup, PackedLookup, Parcel, Slot, ones_at};

/// Gathers queries on the host. None may be empty, or longer than `longest`.
#[derive(Default)]
pub struct BatchBuilder {
    /// A sum for each position of each query. Padding sums nothing.
    words: Lookup,
    /// A sum for each query.
    bag: Lookup,
    /// The position of each of `tags`.
    tagged: Vec<i64>,
    tags: Vec<i64>,
    lengths: Vec<i64>,
    longest: usize,
}

/// Where a batch lies in a parcel.
#[derive(Clone, Copy)]
pub struct PackedBatch {
    words: PackedLookup,
    bag: PackedLookup,
    tagged: Slot,
    tags: Slot,
    lengths: Slot,
    longest: i64,
    is_ragged: bool,
}

/// A batch on a device. Nothing done with it copies from the host, or waits for the device.
pub struct Batch {
    packed: PackedBatch,
    delivery: Delivery,
}

/// Which positions of a batch hold tokens.
pub(crate) struct Padding {
    /// `[queries, 1, 1]`
    pub lengths: Tensor,
    /// `[queries, positions, 1]`: 1 for a token and 0 for padding. `None` if there is no padding.
    mask: Option<Tensor>,
    /// `[queries, positions, 1]`: reverses each query within its length. `None` likewise.
    reversal: Option<Tensor>,
}

impl BatchBuilder {
    pub fn new(longest: usize) -> Self {
        Self { longest, ..Self::default() }
    }

    /// Queries as a saved model reads them.
    pub fn of(queries: &[Features]) -> Self {
        let mut builder = Self::new(queries.iter().map(Features::len).max().unwrap_or(0));
        for query in queries {
            query
                .words()
                .for_each(|word| builder.begin_word(word.tags).add(word.rows, word.weight));
            let (rows, weight) = query.bag();
            builder.end_query().add(rows, weight);
        }
        builder
    }

    /// Returns the lookup to which the rows of the word's vector are to be added.
    #[inline]
    pub fn begin_word(&mut self, tags: Tags) -> &mut Lookup {
        self.tags.extend(tags.iter().map(|tag| tag.index() as i64));
        self.tagged.resize(self.tags.len(), self.words.sums() as i64);
        self.words.begin();
        &mut self.words
    }

    /// Pads the query. Returns the lookup to which the rows of its bag are to be added.
    pub fn end_query(&mut self) -> &mut Lookup {
        let length = self.words.sums() - self.lengths.len() * self.longest;
        (length..self.longest).for_each(|_| self.words.begin());
        self.lengths.push(length as i64);
        self.bag.begin();
        &mut self.bag
    }

    pub fn words(&self) -> &Lookup {
        &self.words
    }

    pub fn bag(&self) -> &Lookup {
        &self.bag
    }

    pub fn pack(&self, parcel: &mut Parcel) -> PackedBatch {
        let longest = self.longest as i64;
        PackedBatch {
            words: self.words.pack(parcel),
            bag: self.bag.pack(parcel),
            tagged: parcel.push(&self.tagged),
            tags: parcel.push(&self.tags),
            lengths: parcel.push(&self.lengths),
            longest,
            is_ragged: self.lengths.iter().any(|&length| length < longest),
        }
    }

    /// Sends the batch in a parcel of its own.
    pub fn send(&self, device: Device) -> Result<Batch, TchError> {
        let mut parcel = Parcel::default();
        let packed = self.pack(&mut parcel);
        Ok(Batch::new(packed, parcel.seal(device)?.send()?))
    }
}

impl Batch {
    pub fn new(packed: PackedBatch, delivery: Delivery) -> Self {
        Self { packed, delivery }
    }

    /// With whatever else was packed beside the batch.
    pub fn delivery(&self) -> &Delivery {
        &self.delivery
    }

    pub fn queries(&self) -> i64 {
        self.packed.lengths.count()
    }

    pub fn embed(&self, word_table: &Tensor, bag_table: &Tensor) -> Result<Embedded, TchError> {
        Ok(Embedded {
            words: self.packed.words.apply(&self.delivery, word_table)?,
            bag: self.packed.bag.apply(&self.delivery, bag_table)?,
        })
    }

    /// `[queries, positions, width]`: each word's vector, then a 1 for each of its tags.
    pub(crate) fn token_features(
        &self,
        words: &Tensor,
        tag_count: usize,
    ) -> Result<Tensor, TchError> {
        let ((positions, width), tag_count) = (words.size2()?, tag_count as i64);
        let shape = [self.queries(), self.packed.longest, width + tag_count];
        if tag_count == 0 {
            return words.f_view(shape);
        }
        let row_starts = self.delivery.get(self.packed.tagged)?.f_mul_scalar(tag_count)?;
        let places = row_starts.f_add(&self.delivery.get(self.packed.tags)?)?;
        let tags = ones_at(&places, [positions, tag_count], words.kind())?;
        Tensor::f_cat(&[words, &tags], 1)?.f_view(shape)
    }

    /// For tokens of this kind.
    pub(crate) fn padding(&self, kind: Kind) -> Result<Padding, TchError> {
        let PackedBatch { lengths, longest, is_ragged, .. } = self.packed;
        let lengths = self.delivery.get(lengths)?.f_view([-1, 1, 1])?;
        let ragged = || {
            let positions = Tensor::f_arange(longest, (Kind::Int64, lengths.device()))?;
            let positions = positions.f_view([1, -1, 1])?;
            let mask = positions.f_lt_tensor(&lengths)?.f_to_kind(kind)?;
            let reversal = lengths.f_sub_scalar(1)?.f_sub(&positions)?.f_remainder(longest)?;
            Ok::<_, TchError>((mask, reversal))
        };
        let (mask, reversal) = is_ragged.then(ragged).transpose()?.unzip();
        Ok(Padding { lengths, mask, reversal })
    }
}

impl Padding {
    /// `tokens` with zeros for padding. Arithmetic is several times as fast as `masked_fill`.
    pub fn zeroed(&self, tokens: &Tensor) -> Result<Tensor, TchError> {
        self.mask.as_ref().map_or(Ok(tokens.shallow_clone()), |mask| tokens.f_mul(mask))
    }

    /// `tokens` with minus infinity for padding.
    pub fn sunk(&self, tokens: &Tensor) -> Result<Tensor, TchError> {
        self.mask.as_ref().map_or(Ok(tokens.shallow_clone()), |mask| tokens.f_add(&mask.f_log()?))
    }

    /// Each query's tokens in reverse, with its padding still after them.
    pub fn reverse(&self, tokens: &Tensor) -> Result<Tensor, TchError> {
        match &self.reversal {
            Some(reversal) => tokens.f_gather(1, &reversal.f_expand_as(tokens)?, false),
            None => tokens.f_flip(1),
        }
    }
}
