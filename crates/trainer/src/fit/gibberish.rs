//! Strings that mean nothing, from which a network learns to have no opinion.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::misspell::KEYBOARD;

/// `alphabet` has the characters of the user's queries, and must not be empty.
pub fn gibberish(alphabet: &[char], rng: &mut impl Rng) -> String {
    let characters: Vec<char> = match rng.random_range(0..10) {
        0 => alphabet.to_vec(),
        1 => KEYBOARD[rng.random_range(0..KEYBOARD.len())].chars().collect(),
        2 => ('a'..='z').chain('0'..='9').collect(),
        3 => ('!'..='~').collect(),
        _ => ('a'..='z').collect(),
    };
    let words = (0..rng.random_range(1..=4usize).min(rng.random_range(1..=6))).map(|_| {
        let length = rng.random_range(4..=12);
        String::from_iter((0..length).filter_map(|_| characters.choose(rng)))
    });
    Vec::from_iter(words).join(" ")
}
