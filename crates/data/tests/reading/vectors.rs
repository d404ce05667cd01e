//! Pretrained word vectors.

use intent_data::{WordVectors, read_vectors};

use crate::files::{assert_fails, gzip, read, utf16};

fn vectors(content: impl AsRef<[u8]>) -> Result<WordVectors, String> {
    read(content, |path| read_vectors(path, |word| word != "unwanted"))
}

fn binary(header: &str, words: &[(&str, [f32; 2])], after_vector: &str) -> Vec<u8> {
    let mut bytes = format!("{header}\n").into_bytes();
    for (word, vector) in words {
        bytes.extend(format!("{word} ").bytes());
        bytes.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
        bytes.extend(after_vector.bytes());
    }
    bytes
}

#[test]
fn every_form_gives_the_wanted_words() {
    let glove = "the 0.5 -1\nunwanted 3 4\n猫 2e-1 7\n";
    let words = [("the", [0.5, -1.0]), ("unwanted", [3.0, 4.0]), ("猫", [0.2, 7.0])];
    for form in [
        glove.into(),
        utf16(glove),
        format!("3 2\r\n{}", glove.replace('\n', " \r\n")).into(),
        glove.replace(' ', "\t").into(),
        binary("3 2", &words, "\n"),
        binary("3 2", &words, ""),
    ] {
        for vectors in [vectors(&form).unwrap(), vectors(gzip(&form)).unwrap()] {
            assert_eq!((vectors.len(), vectors.dimension()), (2, 2));
            assert_eq!(vectors.get("the"), Some(&[0.5, -1.0][..]));
            assert_eq!(vectors.get("猫"), Some(&[0.2, 7.0][..]));
        }
    }
}

#[test]
fn a_word_may_hold_spaces_or_be_a_number() {
    let vectors = vectors("1990 1 2\n. . . 3 4\n").unwrap();
    assert_eq!(vectors.get("1990"), Some(&[1.0, 2.0][..]));
    assert_eq!(vectors.get(". . ."), Some(&[3.0, 4.0][..]));
}

#[test]
fn the_normal_spelling_wins_or_else_the_first() {
    let vectors = vectors("Apple 1\napple 2\nAPPLE 3\napple 4\nParis 5\nPARIS 6\n").unwrap();
    assert_eq!([vectors.get("apple"), vectors.get("paris")], [Some(&[2.0][..]), Some(&[5.0][..])]);
}

#[test]
fn the_numbers_of_unwanted_words_are_counted_but_not_parsed() {
    assert_eq!(vectors("a 1 2\nunwanted x nan\n").unwrap().len(), 1);
    assert_fails(
        vectors("a 1 2\nunwanted 1\n"),
        "FILE, line 2: expected a word and 2 numbers, and found 1",
    );
}

#[test]
fn bad_values_are_named() {
    assert_fails(
        vectors("a 1 2\nb 1 2 3\n"),
        "FILE, line 2: expected a word and 2 numbers, and found 3",
    );
    assert_fails(vectors("a 1 2\nb 1 1e99\n"), "FILE, line 2: \"1e99\" is not a finite number");
    assert_fails(
        vectors(binary("1 2", &[("a", [1.0, f32::NAN])], "")),
        "FILE, word 1: \"NaN\" is not a finite",
    );
    assert_fails(vectors("some prose\n"), "FILE, line 1: expected a word and its numbers");
}

#[test]
fn a_truncated_file_is_refused() {
    assert_fails(
        vectors("3 2\na 1 2\n"),
        "FILE, line 2: the header promises 3 words and the file holds 1",
    );
    let whole = binary("2 2", &[("a", [1.0, 2.0]), ("b", [3.0, 4.0])], "");
    assert_fails(
        vectors(&whole[..whole.len() - 1]),
        "FILE, word 2: not readable as word2vec binary",
    );
    let zipped = gzip("a 1 2\n".repeat(1000));
    assert_fails(vectors(&zipped[..zipped.len() - 9]), "FILE");
}

#[test]
fn a_false_header_allocates_nothing() {
    let header = format!("{0} {0}", u64::MAX);
    assert_fails(vectors(format!("{header}\na 1 2\n")), "FILE, line 2: expected a word and");
    assert_fails(vectors(binary(&header, &[("a", [1.0, 2.0])], "")), "FILE, word 1: not readable");
}

#[test]
fn a_word_that_word2vec_cut_within_a_character_is_skipped() {
    let mut cut = binary("2 2", &[("a", [1.0, 2.0]), ("café", [3.0, 4.0])], "\n");
    cut.retain(|&byte| byte != "é".as_bytes()[1]);
    for form in [&cut[..], b"2 2\na 1 2\ncaf\xc3 3 4\n"] {
        let vectors = vectors(form).unwrap();
        assert_eq!((vectors.len(), vectors.get("a")), (1, Some(&[1.0, 2.0][..])));
    }
}
