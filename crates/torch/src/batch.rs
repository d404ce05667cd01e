//! Queries padded to one length.

use intent_model::{Features, Word};
use tch::{Device, Kind, TchError, Tensor};

use crate::{Embedded, Lookup};

/// Gathers queries on the host. None may be empty, or longer than `longest`.
pub struct BatchBuilder(Batch);

pub struct Batch {
    /// A sum for each position of each query. Padding sums nothing.
    pub words: Lookup,
    /// A sum for each query.
    pub bag: Lookup,
    /// A position and a tag, for each tag.
    tags: Vec<(usize, usize)>,
    lengths: Vec<i64>,
    longest: usize,
}

/// Which positions of a batch hold tokens.
pub(crate) struct Padding {
    /// `[queries, 1, 1]`
    pub lengths: Tensor,
    /// `[queries, positions, 1]`: 1 for a token and 0 for padding. `None` if there is no padding.
    mask: Option<Tensor>,
    /// `[queries, positions, 1]`: reverses each query within its length.
    reversal: Tensor,
}

impl BatchBuilder {
    pub fn new(longest: usize) -> Self {
        let (words, bag) = Default::default();
        Self(Batch { words, bag, tags: Vec::new(), lengths: Vec::new(), longest })
    }

    /// `add_rows` adds the rows that make up a word's vector.
    pub fn push(&mut self, query: &Features, mut add_rows: impl FnMut(Word<'_>, &mut Lookup)) {
        let batch = &mut self.0;
        let first = batch.lengths.len() * batch.longest;
        for (position, word) in (first..).zip(query.words()) {
            batch.words.begin();
            add_rows(word, &mut batch.words);
            batch.tags.extend(word.tags.iter().map(|tag| (position, tag.index())));
        }
        (query.len()..batch.longest).for_each(|_| batch.words.begin());
        let (rows, weight) = query.bag();
        batch.bag.begin();
        batch.bag.add(rows, weight);
        batch.lengths.push(query.len() as i64);
    }

    pub fn finish(self) -> Batch {
        self.0
    }
}

impl Batch {
    /// Queries as a saved model reads them.
    pub fn of(queries: &[Features]) -> Self {
        let mut builder = BatchBuilder::new(queries.iter().map(Features::len).max().unwrap_or(0));
        for query in queries {
            builder.push(query, |word, words| words.add(word.rows, word.weight));
        }
        builder.finish()
    }

    pub fn embed(&self, word_table: &Tensor, bag_table: &Tensor) -> Result<Embedded, TchError> {
        Ok(Embedded { words: self.words.apply(word_table)?, bag: self.bag.apply(bag_table)? })
    }

    /// `[queries, positions, width]`: each word's vector, then a 1 for each of its tags.
    pub(crate) fn token_features(
        &self,
        words: &Tensor,
        tag_count: usize,
    ) -> Result<Tensor, TchError> {
        let (positions, width) = words.size2()?;
        let shape = [self.lengths.len() as i64, self.longest as i64, width + tag_count as i64];
        if tag_count == 0 {
            return words.f_view(shape);
        }
        let mut tags = vec![0.0f32; positions as usize * tag_count];
        for &(position, tag) in &self.tags {
            tags[position * tag_count + tag] = 1.0;
        }
        let tags = Tensor::f_from_slice(&tags)?.f_to(words.device())?.f_view([positions, -1])?;
        Tensor::f_cat(&[words, &tags], 1)?.f_view(shape)
    }

    pub(crate) fn padding(&self, device: Device) -> Result<Padding, TchError> {
        let longest = self.longest as i64;
        let lengths = Tensor::f_from_slice(&self.lengths)?.f_to(device)?.f_view([-1, 1, 1])?;
        let positions = Tensor::f_arange(longest, (Kind::Int64, device))?.f_view([1, -1, 1])?;
        let is_ragged = self.lengths.iter().any(|&length| length < longest);
        Ok(Padding {
            mask: is_ragged
                .then(|| positions.f_lt_tensor(&lengths)?.f_to_kind(Kind::Float))
                .transpose()?,
            reversal: lengths.f_sub_scalar(1)?.f_sub(&positions)?.f_remainder(longest)?,
            lengths,
        })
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
        match self.mask {
            Some(_) => tokens.f_gather(1, &self.reversal.f_expand_as(tokens)?, false),
            None => tokens.f_flip(1),
        }
    }
}
