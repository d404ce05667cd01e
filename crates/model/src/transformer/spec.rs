use serde::{Deserialize, Serialize};

/// The sizes of a BERT encoder. They are checked against its tensors before any is relied on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerSpec {
    pub vocabulary: usize,
    /// Rows in the table of positions.
    pub positions: usize,
    /// The row for a query's first token: 0 in BERT, and just past the padding id in RoBERTa.
    pub first_position: usize,
    /// Rows in the table of segments, or token types. A query is all in the first.
    pub segments: usize,
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    pub feed_forward_width: usize,
    pub norm_epsilon: f64,
    pub pooling: SentencePooling,
}

/// How a query's tokens become one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SentencePooling {
    Mean,
    FirstToken,
}

impl TransformerSpec {
    /// The most tokens that a query may have, special ones included.
    pub fn token_limit(&self) -> usize {
        self.positions.saturating_sub(self.first_position)
    }

    /// Of the forward pass's linear layers. Beside them, attention over a short query is free.
    pub fn flops_a_token(&self) -> f64 {
        let (width, feed_forward_width) = (self.width as f64, self.feed_forward_width as f64);
        2.0 * self.layers as f64 * width * (4.0 * width + 2.0 * feed_forward_width)
    }

    /// Why no encoder can have these sizes, if none can.
    pub fn problem(&self) -> Option<&'static str> {
        let sizes = [self.vocabulary, self.segments, self.layers, self.heads, self.width];
        let problem = if sizes.contains(&0) || self.feed_forward_width == 0 {
            "one of them is zero"
        } else if !self.width.is_multiple_of(self.heads) {
            "the attention heads do not divide the width"
        } else if self.token_limit() < 3 {
            "there are too few positions for a word between two special tokens"
        } else if !(self.norm_epsilon > 0.0 && self.norm_epsilon < 1.0) {
            "the layer norm's epsilon is not between 0 and 1"
        } else {
            return None;
        };
        Some(problem)
    }
}
