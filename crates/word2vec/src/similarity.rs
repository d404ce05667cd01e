//! Which words are alike.

use intent_data::WordVectors;

/// Up to `count` other words, each with its cosine, the nearest first. `None` if `word`, which is
/// normalised, has no vector.
pub fn neighbours<'a>(
    vectors: &'a WordVectors,
    word: &str,
    count: usize,
) -> Option<Vec<(&'a str, f32)>> {
    let own = vectors.get(word)?;
    let others = vectors.words().into_iter().filter(|&other| other != word);
    let scored = others.filter_map(|other| Some((other, cosine(own, vectors.get(other)?))));
    let mut scored = Vec::from_iter(scored);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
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
