//! The slips that people make when they type.

use icu_normalizer::DecomposingNormalizerBorrowed;
use rand::Rng;

pub const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// A slip in a shorter word makes another word as often as not.
const MIN_LETTERS: usize = 4;

/// Gives each longer word of a normalised query one slip, with the given chance.
pub fn misspell(query: &str, chance: f64, rng: &mut impl Rng) -> String {
    let mut typed = String::with_capacity(query.len() + 4);
    for piece in query.split_inclusive(' ') {
        let (word, rest) = piece
            .split_at(piece.find(|letter: char| !letter.is_lowercase()).unwrap_or(piece.len()));
        let mut letters: Vec<char> = word.chars().collect();
        let mut rest = rest;
        if letters.len() >= MIN_LETTERS && rng.random_bool(chance) {
            let at = rng.random_range(1..letters.len() - 1);
            match rng.random_range(0..16) {
                0..8 if !word.is_ascii() => letters = without_accents(word),
                0..3 => _ = letters.remove(at + usize::from(rng.random_bool(0.2))),
                3..6 => letters.swap(at, at + 1),
                6..9 => letters.insert(at, letters[at]),
                9..12 => letters[at] = key_beside(letters[at], rng),
                12..14 => letters[at] = rng.random_range('a'..='z'),
                14 => letters.insert(at + 1, ' '),
                _ => rest = rest.strip_prefix(' ').unwrap_or(rest),
            }
        }
        typed.extend(letters);
        typed.push_str(rest);
    }
    typed
}

fn without_accents(word: &str) -> Vec<char> {
    DecomposingNormalizerBorrowed::new_nfd()
        .normalize(word)
        .chars()
        .filter(|letter| letter.is_lowercase())
        .collect()
}

fn key_beside(letter: char, rng: &mut impl Rng) -> char {
    let beside = |row: &&str| {
        let at = row.find(letter)?;
        let goes_right = at == 0 || (at + 1 < row.len() && rng.random());
        row.chars().nth(if goes_right { at + 1 } else { at - 1 })
    };
    KEYBOARD.iter().find_map(beside).unwrap_or(letter)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn all_slips(query: &str) -> BTreeSet<String> {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        (0..500).map(|_| misspell(query, 1.0, &mut rng)).collect()
    }

    #[test]
    fn every_kind_of_slip_is_made() {
        let slips = all_slips("time in");
        for slip in ["tme in", "tmie in", "tiime in", "tome in", "ti me in", "timein"] {
            assert!(slips.contains(slip), "{slip}");
        }
        assert!(all_slips("über").contains("uber"));
    }

    #[test]
    fn short_words_numbers_and_chinese_are_left_alone() {
        assert_eq!(
            Vec::from_iter(all_slips("to the 12345 北京天气怎么样")),
            ["to the 12345 北京天气怎么样"]
        );
    }
}
