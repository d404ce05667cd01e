//! Word vectors, tags, languages and explanations.

use std::fs;

use intent_model::Model;

use crate::folder::{Folder, csv, field};

/// Each place is in one row only, so nothing but a tag can tell the labels apart.
fn places_and_people(folder: &Folder) {
    let rows = (b'a'..=b'z').map(char::from).flat_map(|letter| {
        [(format!("about {letter}ville"), "place"), (format!("about {letter}son"), "person")]
    });
    folder.write("about.csv", &csv(&Vec::from_iter(rows)));
}

#[test]
fn pretrained_vectors_set_the_dimension_and_stay_put_when_frozen() {
    let folder = Folder::new();
    folder.write("rare.csv", "text,label\nsleet in rome,weather\n");
    folder.write("vectors.txt", "Time 1 0 0\nsleet 0 1 0\nunused 0 0 1\n");
    let vector_of_time = |flags: &str| {
        folder.train(&format!(
            "data.csv rare.csv --vectors vectors.txt --vector-words 0 --no-char-ngrams {flags}"
        ));
        let model = Model::read(&folder.path("model")).unwrap();
        let vocabulary = model.encoder().vocabulary();
        assert!(vocabulary.word_row("sleet").is_some() && vocabulary.word_row("unused").is_none());
        assert_eq!(vocabulary.char_ngram_count(), 0);
        let mut vector = vec![0.0; model.manifest().network.word_dimension];
        model.weights().words.add_row(vocabulary.word_row("time").unwrap(), 1.0, &mut vector);
        vector
    };
    assert_eq!(vector_of_time("--freeze-vectors"), [1.0, 0.0, 0.0]);
    assert_ne!(vector_of_time(""), [1.0, 0.0, 0.0]);
}

#[test]
fn words_that_only_the_vectors_have_are_understood_unless_the_preset_is_random() {
    let folder = Folder::new();
    folder.write("contraction.csv", "text,label\nwhat's the time,time\n");
    let vectors = "time 1 0 0\nclock 1 0 0\nweather 0 1 0\nrain 0 1 0\nplay 0 0 1\nu.s. 1 1 1\nblizzard 0 1 0\n\
                   what 2 0 0\n's 0 0 2\nlate 1 1 1\n";
    folder.write("vectors.txt", vectors);
    let train = |preset| {
        let flags =
            "--vectors vectors.txt --vector-words 1 --freeze-vectors --no-char-ngrams --epochs 30";
        folder.succeed(&format!(
            "train data.csv contraction.csv --arch {preset} {flags} --threads 1 --out model"
        ));
        Model::read(&folder.path("model")).unwrap()
    };
    let model = train("cnn-static");
    assert_eq!(
        folder.predict("--top-k 1", "blizzard in rome")[0]["intents"][0]["label"],
        "weather"
    );
    let vocabulary = model.encoder().vocabulary();
    assert_eq!(["u.s.", "'s", "late"].map(|word| vocabulary.word_row(word)), [None; 3]);
    let mut vector = [0.0; 3];
    model.weights().words.add_row(vocabulary.word_row("what's").unwrap(), 1.0, &mut vector);
    assert_eq!(vector, [1.0, 0.0, 1.0]);

    assert_eq!(train("cnn-rand").encoder().vocabulary().word_row("blizzard"), None);
}

#[test]
fn counts_decide_which_words_and_word_ngrams_have_rows() {
    let folder = Folder::new();
    // Each place is in nine rows, and "rain" is in twenty.
    folder.train("data.csv --min-count 10 --word-ngrams 2");
    let model = Model::read(&folder.path("model")).unwrap();
    let vocabulary = model.encoder().vocabulary();
    assert!(vocabulary.word_row("rain").is_some() && vocabulary.word_row("paris").is_none());
    assert!(vocabulary.word_ngram_count() > vocabulary.word_count());
    let flags = "--arch ngram-lr --question-words --epochs 1 --out model";
    folder.run(&format!("train data.csv {flags}")).assert_says(0, "takes no tags");
}

#[test]
fn a_lexicon_travels_in_the_model_and_generalises_to_its_other_terms() {
    let folder = Folder::new();
    places_and_people(&folder);
    let terms: String =
        (b'a'..=b'z').map(|letter| format!("{}ville,town\n", char::from(letter))).collect();
    folder.write("lexicon.csv", &format!("term,type\n{terms}Lisbon,town\n"));
    folder.train("about.csv --lexicon lexicon.csv --no-char-ngrams");
    fs::remove_file(folder.path("lexicon.csv")).unwrap();
    assert_eq!(
        field(&folder.predict("", "about lisbon\nabout smith"), "intent"),
        ["place", "person"]
    );
}

#[test]
fn a_tagger_travels_in_the_model_and_tags_unseen_words() {
    let folder = Folder::new();
    places_and_people(&folder);
    let sentence = |letter| {
        format!("about O\n{0}{0}ville B-town\n\nabout O\n{0}{0}son O\n\n", char::from(letter))
    };
    folder.write("towns.conll", &String::from_iter((b'a'..=b'z').map(sentence)));
    folder
        .succeed("tagger towns.conll --test towns.conll --out tagger.json")
        .assert_prints("Entity F1: 100.00%");
    folder.train("about.csv --tagger tagger.json --no-char-ngrams");
    fs::remove_file(folder.path("tagger.json")).unwrap();
    assert_eq!(
        field(&folder.predict("", "about nashville\nabout johnson"), "intent"),
        ["place", "person"]
    );
}

#[test]
fn one_model_learns_several_languages_and_explains_chinese_by_word() {
    let folder = Folder::new();
    let rows = ["北京", "上海", "广州", "深圳", "成都", "杭州"].into_iter().flat_map(|place| {
        [(format!("{place}天气怎么样"), "weather"), (format!("{place}现在几点"), "time")]
    });
    folder.write("chinese.csv", &csv(&Vec::from_iter(rows)));
    folder.train("data.csv chinese.csv --chinese-words --chinese-parts-of-speech --question-words");

    let replies = folder.predict("--explain", "南京天气怎么样\n南京现在几点\ntime in lisbon");
    assert_eq!(field(&replies, "intent"), ["weather", "time", "time"]);
    let tokens = replies[0]["tokens"].as_array().unwrap();
    assert_eq!(field(tokens, "text"), ["南京", "天气", "怎么样"]);
    assert_eq!(field(tokens, "end"), [2, 4, 7]);
}
