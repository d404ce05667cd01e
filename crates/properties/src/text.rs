//! The text pipeline. The input is a query.

use std::sync::LazyLock;

use intent_text::{
    CharNgrams, Lexicon, Pipeline, Segmentation, Tagger, TaggerKind, TextSettings, Tokens,
    normalise, word_ngram_hashes,
};

pub(crate) static PLAIN: LazyLock<Pipeline> =
    LazyLock::new(|| Pipeline::new(&TextSettings::default()).unwrap());

static WITH_EVERY_STAGE: LazyLock<Pipeline> = LazyLock::new(|| {
    let pairs = |pairs: &[(&str, &str)]| {
        Vec::from_iter(pairs.iter().map(|&(text, tag)| (text.to_owned(), tag.to_owned())))
    };
    let sentence = pairs(&[("what", "PRON"), ("'s", "AUX"), ("new", "ADJ")]);
    let settings = TextSettings {
        segmentation: Segmentation::ChineseWords,
        chinese_parts_of_speech: true,
        question_words: true,
        lexicon: Some(Lexicon::new(pairs(&[("new york", "city"), ("病患", "person"), ("a", "x")]))),
        taggers: vec![Tagger::train(TaggerKind::PartOfSpeech, &[sentence], 5, 0).unwrap()],
    };
    Pipeline::new(&settings).unwrap()
});

pub fn check(input: &[u8]) {
    let query = String::from_utf8_lossy(input);
    for pipeline in [&*PLAIN, &*WITH_EVERY_STAGE] {
        let tokens = tokenize(pipeline, &query);
        check_offsets(&query, &tokens);
        check_hashes(&tokens);

        // A zero-width space changes nothing, except that no fast path for ASCII applies.
        let mut reused = tokenize(pipeline, "Was ist 糖尿病 in New York, früher?");
        pipeline.tokenize(&format!("{query}\u{200b}"), &mut reused);
        assert_eq!(Vec::from_iter(reused.iter()), Vec::from_iter(tokens.iter()));
    }
    let normalised = normalise(&query);
    assert_eq!(normalise(&normalised), normalised);
}

pub(crate) fn tokenize(pipeline: &Pipeline, query: &str) -> Tokens {
    let mut tokens = Tokens::default();
    pipeline.tokenize(query, &mut tokens);
    tokens
}

/// The tokens spell the whole query, in order, and each lies within the characters that it names.
fn check_offsets(query: &str, tokens: &Tokens) {
    let spelt = String::from_iter(tokens.iter().map(|token| token.text));
    assert_eq!(spelt, normalise(query).replace(' ', ""));
    assert!(tokens.iter().is_sorted_by(|a, b| a.start <= b.start && a.end <= b.end));
    let characters = Vec::from_iter(query.chars());
    for token in tokens.iter() {
        let source = normalise(&String::from_iter(&characters[token.start..token.end]));
        assert!(!token.text.is_empty() && source.contains(token.text), "{token:?} of {source:?}");
    }
}

/// The hashes are those that `docs/model-file.md` specifies.
fn check_hashes(tokens: &Tokens) {
    let words = Vec::from_iter(tokens.iter().map(|token| token.text));
    let mut hashes = Vec::new();
    word_ngram_hashes(tokens, 3, |hash| hashes.push(hash));
    assert_eq!(hashes, Vec::from_iter(runs(&words, 1, 3).map(|run| fnv(&run.join(" ")))));

    for (word, ngrams) in words.iter().zip(NGRAM_LENGTHS.iter().cycle()) {
        hashes.clear();
        ngrams.for_each_hash(word, |hash| hashes.push(hash));
        let characters = Vec::from_iter(format!("<{word}>").chars());
        let runs = runs(&characters, ngrams.min.into(), ngrams.max.into());
        assert_eq!(hashes, Vec::from_iter(runs.map(|run| fnv(&String::from_iter(run)))));
    }
}

const NGRAM_LENGTHS: [CharNgrams; 3] =
    [CharNgrams { min: 3, max: 4 }, CharNgrams { min: 1, max: 1 }, CharNgrams { min: 2, max: 16 }];

fn runs<T>(items: &[T], shortest: usize, longest: usize) -> impl Iterator<Item = &[T]> {
    (0..items.len()).flat_map(move |start| {
        (shortest..=longest).filter_map(move |length| items.get(start..start + length))
    })
}

fn fnv(text: &str) -> u32 {
    let bytes = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
