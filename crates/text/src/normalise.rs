//! One spelling for text that reads the same, with a map back to the raw query.

use std::ops::Range;

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

use crate::segment::is_mark;

/// Normalises text exactly as a [`Pipeline`](crate::Pipeline) does.
///
/// - Default-ignorable characters (byte-order marks, zero-width characters, soft hyphens,
///   variation selectors) are dropped.
/// - NFKC and full case folding are applied.
/// - Curly apostrophes, and the acute accent typed in their place, become `'`.
/// - Control characters count as white space, which is trimmed and collapsed to single spaces.
pub fn normalise(text: &str) -> String {
    let mut normalised = Normalised::default();
    normalised.fill(text);
    normalised.text
}

/// Normalised text that remembers where each part came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Normalised {
    text: String,
    /// For each byte of `text`, the characters of the raw query that produced it.
    origins: Vec<Range<usize>>,
}

impl Normalised {
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The raw characters behind a non-empty range of normalised bytes.
    #[inline]
    pub fn origin(&self, bytes: Range<usize>) -> Range<usize> {
        self.origins[bytes.start].start..self.origins[bytes.end - 1].end
    }

    pub fn fill(&mut self, raw: &str) {
        self.text.clear();
        self.origins.clear();
        if raw.is_ascii() {
            self.push_ascii(raw);
        } else {
            self.push_unicode(raw);
        }
        if self.text.ends_with(' ') {
            self.text.pop();
            self.origins.pop();
        }
    }

    /// Nearly all of it is singly spaced words, which are copied whole.
    fn push_ascii(&mut self, raw: &str) {
        let is_tidy = raw.as_bytes().first().is_some_and(u8::is_ascii_graphic)
            // Not `all`, whose early exit would keep this from being vectorised.
            && raw.as_bytes().array_windows().fold(true, |tidy, &[before, byte]| {
                tidy & (byte.is_ascii_graphic() | ((byte == b' ') & (before != b' ')))
            });
        if !is_tidy {
            return self.push_unicode(raw);
        }
        self.text.push_str(raw);
        self.text.make_ascii_lowercase();
        self.origins.extend((0..raw.len()).map(|at| at..at + 1));
    }

    /// Works a cluster at a time: a character and whatever may compose with it. Normalisation never
    /// reaches across clusters, so each one's output can be traced to its input.
    fn push_unicode(&mut self, raw: &str) {
        let mut visible = raw.chars().enumerate().filter(|&(_, c)| !is_ignorable(c)).peekable();
        let mut cluster = String::new();
        while let Some((start, first)) = visible.next() {
            let stands_alone = visible.peek().is_none_or(|&(_, next)| !extends_cluster(next));
            if stands_alone && let Some(folded) = fold_common(first) {
                self.push(folded, start..start + 1);
                continue;
            }
            // NFKC would turn the accent in `geht´s` into a space and a stray mark.
            cluster.clear();
            cluster.push(if first == '´' { '\'' } else { first });
            let mut end = start + 1;
            while let Some((at, next)) = visible.next_if(|&(_, next)| extends_cluster(next)) {
                cluster.push(next);
                end = at + 1;
            }
            self.push_cluster(&cluster, start..end);
        }
    }

    fn push_cluster(&mut self, cluster: &str, origin: Range<usize>) {
        // Decomposing first exposes the capitals inside characters such as `™`.
        let decomposed = DecomposingNormalizer::new_nfkd().normalize(cluster);
        let folded = CaseMapper::new().fold_string(&decomposed);
        for c in ComposingNormalizer::new_nfkc().normalize(&folded).chars() {
            self.push(c, origin.clone());
        }
    }

    fn push(&mut self, c: char, origin: Range<usize>) {
        if is_space(c) {
            return self.push_space(origin);
        }
        self.text.push(if matches!(c, '‘' | '’' | '‛' | 'ʼ') { '\'' } else { c });
        self.origins.resize(self.text.len(), origin);
    }

    fn push_space(&mut self, origin: Range<usize>) {
        if !self.text.is_empty() && !self.text.ends_with(' ') {
            self.text.push(' ');
            self.origins.push(origin);
        }
    }
}

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

/// The normal form of the characters that make up most Western European and Chinese text, without
/// consulting Unicode's tables. None of them is ignorable or extends a cluster.
fn fold_common(c: char) -> Option<char> {
    const FULL_WIDTH_OFFSET: u32 = 'Ａ' as u32 - 'A' as u32;
    match c {
        '\0'..='\x7f' => Some(c.to_ascii_lowercase()),
        'À'..='Ö' | 'Ø'..='Þ' => c.to_lowercase().next(),
        'à'..='ÿ' | '、' | '。' | '\u{4e00}'..='\u{9fff}' => Some(c),
        '！'..='～' => {
            char::from_u32(c as u32 - FULL_WIDTH_OFFSET).map(|c| c.to_ascii_lowercase())
        }
        _ => None,
    }
}

fn is_ignorable(c: char) -> bool {
    fold_common(c).is_none() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// Whether `c` may compose with, or be reordered around, what comes before it.
fn extends_cluster(c: char) -> bool {
    const HANGUL_VOWELS_AND_FINALS: Range<char> = '\u{1161}'..'\u{11c3}';
    const KIRAT_RAI_VOWEL_SIGN_E: char = '\u{16d67}';
    fold_common(c).is_none()
        && DecomposingNormalizer::new_nfkd().normalize_iter([c].into_iter()).next().is_some_and(
            |c| is_mark(c) || HANGUL_VOWELS_AND_FINALS.contains(&c) || c == KIRAT_RAI_VOWEL_SIGN_E,
        )
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, seq::IndexedRandom};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The definition, applied to the whole text at once with no shortcuts.
    fn reference(raw: &str) -> String {
        let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
        let visible = raw.replace(|c| ignorable.contains(c), "").replace('´', "'");
        let decomposed = DecomposingNormalizer::new_nfkd().normalize(&visible);
        let folded = CaseMapper::new().fold_string(&decomposed);
        let composed = ComposingNormalizer::new_nfkc().normalize(&folded);
        let straight = composed.replace(['‘', '’', '‛', 'ʼ'], "'");
        straight.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_ascii_path_gives_the_text_and_offsets_of_the_general_one() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..2000 {
            let length = random.random_range(0..24);
            let character = |_| match random.random_range(0..20) {
                0 => random.random_range('\0'..='\x7f'),
                1..5 => ' ',
                _ => random.random_range('!'..='~'),
            };
            let raw: String = (0..length).map(character).collect();
            let (mut fast, mut general) = (Normalised::default(), Normalised::default());
            fast.push_ascii(&raw);
            general.push_unicode(&raw);
            assert_eq!(fast, general, "{raw:?}");
            assert_eq!(normalise(&raw), reference(&raw), "{raw:?}");
        }
    }

    #[test]
    fn every_character_matches_the_definition_whole_and_decomposed() {
        for c in '\0'..='\u{1ffff}' {
            let whole = format!("a{c}b");
            let expected = reference(&whole);
            assert_eq!(normalise(&whole), expected, "{c:?}");
            assert_eq!(normalise(&expected), expected, "{c:?} is not stable");
            let decomposed = DecomposingNormalizer::new_nfd().normalize(&whole);
            assert_eq!(normalise(&decomposed), reference(&decomposed), "{c:?}");
        }
    }

    #[test]
    fn characters_that_interact_match_the_definition() {
        let awkward: Vec<char> =
            "aEuÜßİΣς<＜ １’´¨™½ﬁ糖ｶﾞか\u{3099}가ㄱㅏㄳ\u{1100}\u{1161}\u{11a8}\
            \u{301}\u{308}\u{323}\u{338}\u{345}\u{9c7}\u{9be}\u{e33}\u{200d}\u{ad}\u{fe0f}\u{85}\t"
                .chars()
                .collect();
        let mut random = ChaCha8Rng::seed_from_u64(2);
        for _ in 0..10_000 {
            let raw: String = (0..6).filter_map(|_| awkward.choose(&mut random)).collect();
            assert_eq!(normalise(&raw), reference(&raw), "{raw:?}");
        }
    }
}
