use std::fs;
use std::path::Path;

use intent_teacher::{ENGLISH_TEACHER, MULTILINGUAL_TEACHER, default_teacher};

fn choose(queries: &[&str], rows: usize) -> &'static str {
    default_teacher(queries.iter().copied().cycle().take(rows))
}

fn choose_for_set(set: &str) -> &'static str {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let table = fs::read_to_string(folder.join(set).join("train.tsv")).unwrap();
    default_teacher(table.lines().filter_map(|line| line.split('\t').next()))
}

#[test]
fn english_gets_the_english_teacher() {
    assert_eq!(choose(&[], 0), ENGLISH_TEACHER);
    assert_eq!(choose(&["play jazz", "stop"], 20), ENGLISH_TEACHER);
    assert_eq!(choose(&["where is the café", "weather boise"], 1000), ENGLISH_TEACHER);
}

#[test]
fn other_languages_get_the_multilingual_teacher() {
    for query in
        ["Wie wird das Wetter", "明天天气", "какая погода", "quiero pizza", "saa ngapi sasa"]
    {
        assert_eq!(choose(&[query], 1000), MULTILINGUAL_TEACHER, "{query}");
    }
}

#[test]
fn a_tenth_in_german_is_found_wherever_it_lies() {
    let mut queries = ["what time is it"; 40_000];
    queries[36_000..].fill("weck mich um neun");
    assert_eq!(choose(&queries, 40_000), MULTILINGUAL_TEACHER);
    assert_eq!(choose(&queries[35_991..=36_000], 40_000), MULTILINGUAL_TEACHER);
}

#[test]
#[ignore = "needs ../shared/data"]
fn public_data_sets_get_the_teacher_for_their_language() {
    for set in ["clinc150", "banking77", "hwu64", "massive-en", "nlupp-banking", "nlupp-hotels"] {
        assert_eq!(choose_for_set(set), ENGLISH_TEACHER, "{set}");
    }
    for set in ["massive-de", "massive-zh", "kuake-qic"] {
        assert_eq!(choose_for_set(set), MULTILINGUAL_TEACHER, "{set}");
    }
}
