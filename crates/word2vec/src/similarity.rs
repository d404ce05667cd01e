//! Which words are alike.

use intent_data::WordVectors;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Neighbour<'a> {
    pub word: &'a str,
    pub cosine: f32,
}

/// Up to `count` other words, the nearest first. `None` if the normalised `word` has no vector.
pub fn neighbours<'a>(
    vectors: &'a WordVectors,
    word: &str,
    count: usize,
) -> Option<Vec<Neighbour<'a>>> {
    let own = vectors.get(word)?;
    let others = vectors.words().into_iter().filter(|&other| other != word);
    let scored =
        others.filter_map(|word| Some(Neighbour { word, cosine: cosine(own, vectors.get(word)?) }));
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
    scored.truncate(count);
    Some(scored)
}

/// 0 if either is all zeros.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    // In f64, where no product of f32 values overflows or vanishes.
    let (mut ab, mut aa, mut bb) = (0.0, 0.0, 0.0);
    for (a, b) in a.iter().zip(b).map(|(&a, &b)| (f64::from(a), f64::from(b))) {
        (ab, aa, bb) = (ab + a * b, aa + a * a, bb + b * b);
    }
    if ab == 0.0 { 0.0 } else { (ab / (aa * bb).sqrt()) as f32 }
}
