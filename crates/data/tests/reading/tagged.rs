//! CoNLL-U and BIO files.

use intent_data::{CorpusKind, read_tagged};

use crate::files::{assert_fails, read};

/// The corpus as `token/tag`, with ` ¶ ` between sentences.
fn tagged(content: &str) -> Result<(CorpusKind, String), String> {
    let corpus = read(content, read_tagged)?;
    let sentences = corpus.sentences.iter().map(|sentence| {
        sentence.iter().map(|(token, tag)| format!("{token}/{tag}")).collect::<Vec<_>>().join(" ")
    });
    Ok((corpus.kind, sentences.collect::<Vec<_>>().join(" ¶ ")))
}

#[test]
fn conllu_gives_universal_tags_without_ranges_or_empty_nodes() {
    let words = [
        ("1-2", "don't", "_"),
        ("1", "do", "AUX"),
        ("2", "n't", "PART"),
        ("2.1", "go", "VERB"),
        ("3", "#", "SYM"),
    ];
    let lines = words
        .map(|(id, word, tag)| format!("{id}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_\r\n"))
        .concat();
    assert_eq!(
        tagged(&format!("# text = don't #\r\n{lines}")),
        Ok((CorpusKind::PartOfSpeech, "do/AUX n't/PART #/SYM".into()))
    );
}

#[test]
fn entity_schemes_all_become_bio() {
    for file in [
        "# id = 1\nnew\tB-city\nyork\tI-city\n#\tO\n\n\nbob\tB-name",
        "new B-city\nyork E-city\n# O\n \nbob S-name\n",
        "-DOCSTART- -X- O\n\nnew JJ I-city\nyork NN I-city\n# SYM O\n\nbob NN I-name\n",
        "1\tnew\tB-city\n2\tyork\tL-city\n3\t#\tO\n\n1\tbob\tU-name\n",
    ] {
        assert_eq!(
            tagged(file),
            Ok((CorpusKind::Entity, "new/B-city york/I-city #/O ¶ bob/B-name".into())),
            "{file}"
        );
    }
}

#[test]
fn two_columns_of_other_tags_are_parts_of_speech() {
    assert_eq!(
        tagged("go VERB\nhome NOUN\n"),
        Ok((CorpusKind::PartOfSpeech, "go/VERB home/NOUN".into()))
    );
}

#[test]
fn a_bad_line_is_named() {
    assert_fails(tagged("a O\nb\nc O\n"), "FILE, line 2: expected 2 columns and found 1");
    assert_fails(tagged("a O\nb city\nc O\n"), "FILE, line 2: the tag is \"city\"");
    assert_fails(tagged("# only a comment\n"), "FILE: there are no rows");
}

#[test]
fn entities_without_prefixes_are_not_taken_for_parts_of_speech() {
    assert_fails(
        tagged("paris LOC\nin O\njune DATE\n"),
        "FILE, line 1: the tag is \"LOC\"; write O, B-type or I-type",
    );
}
