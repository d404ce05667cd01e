//! The default teachers against Python's `transformers`, as pinned by `make_reference.py`.

use intent_teacher::{ENGLISH_TEACHER, MULTILINGUAL_TEACHER, Teacher};
use serde::Deserialize;
use tch::{Device, Tensor};

use crate::{embed, largest_difference};

/// The fixture keeps one value in this many.
const STRIDE: i64 = 12;

#[derive(Deserialize)]
struct Case {
    model: String,
    query: String,
    ids: Vec<u32>,
    values: Vec<f32>,
}

fn load_and_compare(name: &str) -> Teacher {
    let teacher = Teacher::load(name, Device::Cpu, &mut |note| println!("{note}")).unwrap();
    let mut cases: Vec<Case> = serde_json::from_str(include_str!("../reference.json")).unwrap();
    cases.retain(|case| case.model == name);
    let queries: Vec<&str> = cases.iter().map(|case| &*case.query).collect();
    for (case, ids) in cases.iter().zip(teacher.tokenize(&queries).unwrap()) {
        assert_eq!(ids, case.ids, "{}", case.query);
    }
    let expected = Tensor::from_slice2(&cases.iter().map(|case| &case.values).collect::<Vec<_>>());
    let found = embed(&teacher, &queries).slice(1, None, None, STRIDE);
    let difference = largest_difference(&found, &expected);
    println!("{name} is within {difference:e} of the reference");
    assert!(difference < 1e-5);
    teacher
}

#[track_caller]
fn assert_ranks(words: &[String], commoner: &str, rarer: &str) {
    let rank = |wanted| words.iter().position(|word| word == wanted).expect(wanted);
    assert!(rank(commoner) < rank(rarer));
}

#[test]
#[ignore = "downloads from huggingface.co"]
fn the_english_teacher_matches_the_reference() {
    let words = load_and_compare(ENGLISH_TEACHER).whole_words();
    assert_ranks(&words, "the", "weather");
    assert!(!words.iter().any(|word| ["[CLS]", "[unused0]", "##ing"].contains(&word.as_str())));
}

#[test]
#[ignore = "downloads from huggingface.co"]
fn the_multilingual_teacher_matches_the_reference() {
    let words = load_and_compare(MULTILINGUAL_TEACHER).whole_words();
    assert_ranks(&words, "und", "Wetter");
    assert_ranks(&words, "的", "天气");
    assert!(!words.iter().any(|word| word == "<s>" || word.contains('▁')));
}
