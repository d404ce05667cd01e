//! Training, scoring, storing and serving a tagger.

use intent_text::{Lexicon, Pipeline, Tagger, TaggerKind, TextSettings, Tokens};
use serde_json::json;

/// Sentences written as `word/TAG word/TAG`. A bare word has the tag `O`.
fn corpus(sentences: &[&str]) -> Vec<Vec<(String, String)>> {
    let pair = |entry: &str| {
        let (word, tag) = entry.split_once('/').unwrap_or((entry, "O"));
        (word.to_owned(), tag.to_owned())
    };
    sentences.iter().map(|sentence| sentence.split(' ').map(pair).collect()).collect()
}

const GRAMMAR: &[&str] = &[
    "I/PRON book/VERB a/DET flight/NOUN",
    "we/PRON read/VERB the/DET book/NOUN",
    "I/PRON do/AUX n't/PART read/VERB e-mail/NOUN",
];

fn parts_of_speech() -> Tagger {
    Tagger::train(TaggerKind::PartOfSpeech, &corpus(GRAMMAR), 30, 1).unwrap()
}

fn entities() -> Tagger {
    let sentences = [
        "fly to New/B-city York/I-city today/B-date",
        "fly to Oslo/S-city today/S-date",
        "fly to Rome/B-city",
        "time to go",
    ];
    Tagger::train(TaggerKind::Entity, &corpus(&sentences), 30, 1).unwrap()
}

fn tags(settings: &TextSettings, query: &str) -> Vec<String> {
    let pipeline = Pipeline::new(settings).unwrap();
    let mut tokens = Tokens::default();
    pipeline.tokenize(query, &mut tokens);
    let names = tokens.iter().map(|token| {
        token.tags.iter().map(|tag| pipeline.tag_names()[tag.index()].as_str()).collect()
    });
    names.collect()
}

fn serving(tagger: Tagger) -> TextSettings {
    TextSettings { taggers: vec![tagger], ..TextSettings::default() }
}

#[test]
fn context_settles_an_ambiguous_word() {
    let found = tags(&serving(parts_of_speech()), "We BOOK the book");
    assert_eq!(found, ["pos:PRON", "pos:VERB", "pos:DET", "pos:NOUN"]);
}

#[test]
fn corpus_words_are_realigned_to_the_tokens_of_a_query() {
    let found = tags(&serving(parts_of_speech()), "i don’t read e-mail");
    assert_eq!(found, ["pos:PRON", "pos:AUX", "pos:VERB", "pos:NOUN", "pos:NOUN", "pos:NOUN"]);
}

#[test]
fn accuracy_counts_the_corpus_words() {
    let score = parts_of_speech().score(&corpus(&["I/PRON do/AUX n't/PART read/VERB e-mail/X"]));
    assert_eq!((score.accuracy, score.entity_f1), (0.8, None));
    assert_eq!(parts_of_speech().score(&[]).accuracy, 0.0);
}

#[test]
fn an_entity_counts_only_with_its_whole_extent() {
    let tagger = entities();
    assert_eq!(tagger.tag_names(), ["B-city", "B-date", "I-city", "O"]);
    let score = tagger.score(&corpus(&["fly to New/B-city York today/B-date"]));
    assert_eq!((score.accuracy, score.entity_f1), (0.8, Some(0.5)));
}

#[test]
fn lexicon_entities_come_before_a_taggers() {
    let lexicon = Some(Lexicon::new([("oslo".to_owned(), "airport".to_owned())]));
    let found = tags(&TextSettings { lexicon, ..serving(entities()) }, "fly to oslo today");
    assert_eq!(found, ["", "", "entity:airport", "entity:date"]);
}

#[test]
fn a_seed_reproduces_the_file_and_loading_restores_the_tagger() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (folder.path().join("first"), folder.path().join("second"));
    parts_of_speech().save(&first).unwrap();
    parts_of_speech().save(&second).unwrap();
    assert_eq!(std::fs::read(&first).unwrap(), std::fs::read(&second).unwrap());
    assert_eq!(Tagger::load(&first).unwrap(), parts_of_speech());
}

#[test]
fn a_damaged_tagger_is_refused_with_its_cause() {
    for (field, value, cause) in [
        ("format", json!(2), "format 2"),
        ("tags", json!([]), "0 tags"),
        ("tags", json!(["only"]), "out of range"),
        ("features", json!([1]), "differ in number"),
    ] {
        let mut stored = serde_json::to_value(entities()).unwrap();
        stored[field] = value;
        let error = serde_json::from_value::<Tagger>(stored).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn two_taggers_of_one_kind_are_refused() {
    let with = |taggers| Pipeline::new(&TextSettings { taggers, ..TextSettings::default() });
    assert_eq!(with(vec![entities(), parts_of_speech()]).unwrap().tag_count(), 8);
    let error = with(vec![entities(), entities()]).unwrap_err().to_string();
    assert!(error.contains("one tagger of each kind"), "{error}");
}

#[test]
fn training_needs_tagged_words() {
    let error = Tagger::train(TaggerKind::Entity, &corpus(&["\u{200b}"]), 5, 1).unwrap_err();
    assert_eq!(error.to_string(), "cannot train a tagger: there are no tagged words");
}
