//! Normalisation, segmentation, offsets and n-gram hashes.

use intent_text::{CharNgrams, Pipeline, TextSettings, Tokens, normalise, word_ngram_hashes};

fn tokenize(query: &str) -> Tokens {
    let mut tokens = Tokens::default();
    Pipeline::new(&TextSettings::default()).unwrap().tokenize(query, &mut tokens);
    tokens
}

fn split(query: &str) -> String {
    tokenize(query).iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}

fn char_hashes(ngrams: CharNgrams, word: &str) -> Vec<u32> {
    let mut hashes = Vec::new();
    ngrams.for_each_hash(word, |hash| hashes.push(hash));
    hashes
}

fn word_hashes(query: &str, longest: usize) -> Vec<u32> {
    let mut hashes = Vec::new();
    word_ngram_hashes(&tokenize(query), longest, |hash| hashes.push(hash));
    hashes
}

#[test]
fn text_that_reads_the_same_is_spelt_the_same() {
    assert_eq!(normalise("  Time\tIN\0\r\nParis "), "time in paris");
    assert_eq!(normalise("STRAẞE Straße Mu\u{308}nchen"), "strasse strasse münchen");
    assert_eq!(normalise("ＡＢＣ\u{3000}１２？ ﬁ ｶﾞ"), "abc 12? fi ガ");
    assert_eq!(normalise("\u{feff}wea\u{ad}th\u{200b}er ☀\u{fe0f}"), "weather ☀");
    assert_eq!(normalise("What’s geht´s"), "what's geht's");
}

#[test]
fn blank_queries_have_no_tokens() {
    for query in ["", " \t\n", "\0", "\u{feff}\u{200b}\u{3000}"] {
        let tokens = tokenize(query);
        assert_eq!((tokens.len(), tokens.normalised()), (0, ""), "{query:?}");
    }
}

#[test]
fn digits_and_symbols_stay_informative() {
    assert_eq!(split("2+2 $5 c++ 12kg mp3"), "2 + 2 $ 5 c + + 12 kg mp 3");
    assert_eq!(split("1,000.50 or 3. .5 1..2"), "1,000.50 or 3 . . 5 1 . . 2");
}

#[test]
fn an_apostrophe_joins_only_letters() {
    assert_eq!(split("what's 'dogs' 90's a''b"), "what's ' dogs ' 90 ' s a ' ' b");
}

#[test]
fn han_and_kana_split_by_character_and_other_scripts_by_word() {
    assert_eq!(split("做CT检查 コーヒーを"), "做 ct 检 查 コ ー ヒ ー を");
    assert_eq!(split("Größe हिन्दी 날씨 погода"), "grösse हिन्दी 날씨 погода");
}

#[test]
fn offsets_count_characters_of_the_raw_query() {
    let tokens = tokenize("\u{feff} Straße  u\u{308}b\u{ad}er 糖😀½");
    let found: Vec<_> = tokens.iter().map(|token| (token.text, token.start, token.end)).collect();
    assert_eq!(found[..4], [("strasse", 2, 8), ("über", 10, 16), ("糖", 17, 18), ("😀", 18, 19)]);
    assert_eq!(found[4..], [("1", 19, 20), ("⁄", 19, 20), ("2", 19, 20)]);
}

#[test]
fn a_reused_buffer_forgets_the_previous_query() {
    let mut tokens = tokenize("a much longer query über this");
    Pipeline::new(&TextSettings::default()).unwrap().tokenize(" Hi", &mut tokens);
    assert!(tokens.iter().eq(tokenize(" Hi").iter()));
}

// The known answers below come from a separate implementation of FNV-1a, in Python.

#[test]
fn character_ngram_hashes_never_change() {
    let hashes = |word| char_hashes(CharNgrams::default(), word);
    assert_eq!(hashes("cat"), [0x3f97db8b, 0x1b0f526d, 0x06745c07, 0x622d2dbb, 0xe5612d82]);
    assert_eq!(hashes("für"), [0xefb058f0, 0xd49b54a6, 0xcf6c8eac, 0x19e46fd6, 0x574e9ea2]);
    assert_eq!(hashes("糖"), [0xf4df2d95]);
}

#[test]
fn word_ngram_hashes_never_change() {
    let (time, time_in, r#in, in_paris, paris) =
        (0x5d3c9be4, 0xe49f8fc3, 0x41387a9e, 0xfd43a3cd, 0x4ffab1a0);
    assert_eq!(word_hashes("Time  in Paris", 2), [time, time_in, r#in, in_paris, paris]);
    assert_eq!(word_hashes("time in paris", usize::MAX)[2], 0x282b972c);
    assert_eq!(word_hashes("time in paris", 0), [0; 0]);
}

#[test]
fn hashes_read_every_digit_as_zero() {
    let ngrams = CharNgrams::default();
    assert_eq!(char_hashes(ngrams, "5551234"), char_hashes(ngrams, "0000000"));
    assert_eq!(word_hashes("12kg", 2), [0x21ed724d, 0x497b3929, 0x4a3d05f7]);
}

#[test]
fn ngram_lengths_must_be_a_short_positive_range() {
    let is_valid = |min, max| CharNgrams { min, max }.is_valid();
    assert!(is_valid(1, 1) && is_valid(3, 16));
    assert!(!is_valid(0, 3) && !is_valid(4, 3) && !is_valid(3, 255));
}
