//! Gives each rank a word of its own, of lower-case letters. Rarer words are longer.

const ONSETS: &[u8; 19] = b"bcdfghjklmnprstvwyz";
const VOWELS: [&str; 7] = ["a", "e", "i", "o", "u", "ea", "ou"];
const CODAS: [&str; 11] = ["", "n", "r", "s", "l", "t", "m", "k", "d", "p", "ng"];

/// Prime to the number of domains, so that no part of a spelling gives the domain away.
const SYLLABLES: u64 = (ONSETS.len() * VOWELS.len() * CODAS.len()) as u64;

/// Every rank is below this.
pub const WORDS: u64 = SYLLABLES.pow(3);

/// Prime to [`SYLLABLES`], so that multiplying by it permutes the words of each length.
const SCRAMBLER: u64 = 2_654_435_761;

/// Appends the word to `text`.
pub fn spell(rank: u64, text: &mut String) {
    let syllables = match rank {
        ..200 => 1,
        200..100_000 => 2,
        _ => 3,
    };
    let mut code = rank * SCRAMBLER;
    let mut choose = |choices: usize| {
        let choice = code % choices as u64;
        code /= choices as u64;
        choice as usize
    };
    for _ in 0..syllables {
        text.push(ONSETS[choose(ONSETS.len())].into());
        text.push_str(VOWELS[choose(VOWELS.len())]);
        text.push_str(CODAS[choose(CODAS.len())]);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_ranks_share_a_word() {
        let mut words = HashSet::new();
        for rank in (0..200_000).chain(WORDS - 1000..WORDS) {
            let mut word = String::new();
            spell(rank, &mut word);
            assert!(words.insert(word), "{rank}");
        }
    }
}
