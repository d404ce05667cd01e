use intent_text::Tags;

use crate::LabelId;

/// A query as a network reads it: rows of the model's tables. Reusable without allocating.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    pub(crate) tokens: Vec<TokenFeatures>,
    /// The word table's rows for every token, end to end.
    pub(crate) rows: Vec<u32>,
    pub(crate) bag: Vec<u32>,
    /// What a transformer has in place of all the above.
    pub(crate) pieces: Vec<u32>,
    pub(crate) forced: Vec<LabelId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TokenFeatures {
    pub start: u32,
    pub end: u32,
    pub weight: f32,
    pub known: bool,
    pub tags: Tags,
}

/// One token. Its vector is `weight` times the sum of `rows` of the word table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word<'a> {
    /// A known word's own row, which has its n-grams added in already. Otherwise its n-grams.
    pub rows: &'a [u32],
    pub weight: f32,
    /// The word's own row, if it has one.
    pub known: Option<u32>,
    pub tags: Tags,
}

impl Features {
    /// The number of tokens, or of a transformer's word pieces.
    pub fn len(&self) -> usize {
        self.tokens.len() + self.pieces.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The ids of a transformer's word pieces.
    pub fn pieces(&self) -> &[u32] {
        &self.pieces
    }

    #[inline]
    pub fn words(&self) -> impl ExactSizeIterator<Item = Word<'_>> + Clone {
        self.tokens.iter().map(|token| {
            let rows = &self.rows[token.start as usize..token.end as usize];
            Word {
                rows,
                weight: token.weight,
                known: token.known.then(|| rows[0]),
                tags: token.tags,
            }
        })
    }

    /// Rows of the bag's table, and the weight of each, which gives the bag unit length.
    #[inline]
    pub fn bag(&self) -> (&[u32], f32) {
        (&self.bag, Self::bag_weight(self.bag.len()))
    }

    /// The weight of each row in a bag of that many.
    #[inline]
    pub fn bag_weight(rows: usize) -> f32 {
        (rows.max(1) as f32).sqrt().recip()
    }

    /// The labels that rules force: the first match's, or every match's if there may be several.
    pub fn forced(&self) -> &[LabelId] {
        &self.forced
    }
}
