/// What a caller wants in a reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// How many intents, and parents, to list. 0 lists them all.
    pub top_k: usize,
    /// Replaces the model's own thresholds.
    pub threshold: Option<f32>,
    pub explain: bool,
    pub limits: Limits,
}

/// A query past these is refused, never cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub bytes: usize,
    pub tokens: usize,
}

impl Options {
    pub const DEFAULT: Self =
        Self { top_k: 3, threshold: None, explain: false, limits: Limits::DEFAULT };
}

impl Limits {
    pub const DEFAULT: Self = Self { bytes: 8 * 1024, tokens: 512 };
    pub const NONE: Self = Self { bytes: usize::MAX, tokens: usize::MAX };
}
