//! The ways a typed query differs from a tidy one.

use rand::Rng;
use rand::seq::IndexedRandom;

const TYPO_SHARE: f64 = 0.03;
const QUESTION_MARK_SHARE: f64 = 0.12;
const QUESTION_WORDS: [&str; 7] = ["how", "what", "when", "where", "which", "who", "why"];
/// A slip in a shorter word often spells another word, which could change the label.
const SHORTEST_MISTYPED_WORD: usize = 5;

/// Applied to every label alike, so that none of these marks points to a class.
pub fn as_typed(tidy: &str, rng: &mut impl Rng) -> String {
    let mut words: Vec<String> = tidy.split(' ').map(str::to_owned).collect();
    let is_question = QUESTION_WORDS.contains(&words[0].as_str());
    if rng.random_bool(TYPO_SHARE) {
        add_typo(&mut words, rng);
    }
    let mut text = words.join(" ");
    if text.contains('\'') && rng.random() {
        text = text.replace('\'', "");
    }
    if is_question && rng.random_bool(QUESTION_MARK_SHARE) {
        text.push('?');
    }
    text
}

/// Drops, doubles or swaps a letter inside one long word, if there is one.
fn add_typo(words: &mut [String], rng: &mut impl Rng) {
    let is_long = |word: &str| {
        word.len() >= SHORTEST_MISTYPED_WORD && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let candidates: Vec<usize> = (0..words.len()).filter(|&at| is_long(&words[at])).collect();
    let Some(&chosen) = candidates.choose(rng) else {
        return;
    };
    let word = &mut words[chosen];
    let at = rng.random_range(1..word.len() - 1);
    let letter = word.remove(at);
    match rng.random_range(0..3) {
        0 => word.insert(at + 1, letter),
        1 => word.insert_str(at, &letter.to_string().repeat(2)),
        _ => {}
    }
}
