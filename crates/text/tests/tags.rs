//! Lexicons, question words and Chinese words, alone and together.

use intent_text::{Lexicon, Pipeline, Segmentation, TextSettings, Tokens};

/// The tokens, each followed by `/` and the name of any tag.
fn tagged(settings: &TextSettings, query: &str) -> String {
    let pipeline = Pipeline::new(settings).unwrap();
    let mut tokens = Tokens::default();
    pipeline.tokenize(query, &mut tokens);
    let described = tokens.iter().map(|token| {
        let names = token.tags.iter().map(|tag| pipeline.tag_names()[tag.index()].as_str());
        [token.text].into_iter().chain(names).collect::<Vec<_>>().join("/")
    });
    described.collect::<Vec<_>>().join(" ")
}

fn with_lexicon(entries: &[(&str, &str)]) -> TextSettings {
    let entries = entries.iter().map(|&(term, name)| (term.to_owned(), name.to_owned()));
    TextSettings { lexicon: Some(Lexicon::new(entries)), ..TextSettings::default() }
}

fn in_chinese_words(settings: TextSettings) -> TextSettings {
    TextSettings { segmentation: Segmentation::ChineseWords, ..settings }
}

#[test]
fn terms_match_normalised_whole_tokens() {
    let settings = with_lexicon(&[("art", "topic"), ("Große  Straße", "road")]);
    assert_eq!(tagged(&settings, "start ART arts"), "start art/entity:topic arts");
    assert_eq!(tagged(&settings, "GROSSE STRASSE"), "grosse/entity:road strasse/entity:road");
}

#[test]
fn the_longest_of_overlapping_terms_wins() {
    let settings = with_lexicon(&[("new york", "city"), ("york times", "paper"), ("new", "age")]);
    assert_eq!(tagged(&settings, "new york"), "new/entity:city york/entity:city");
    assert_eq!(
        tagged(&settings, "new york times"),
        "new/entity:age york/entity:paper times/entity:paper"
    );
}

#[test]
fn a_longer_term_that_ends_inside_a_token_hides_nothing() {
    let settings = with_lexicon(&[("new york", "city"), ("new york time", "zone")]);
    assert_eq!(tagged(&settings, "new york times"), "new/entity:city york/entity:city times");
}

#[test]
fn a_repeated_term_keeps_its_first_type_and_settings_survive_json() {
    let settings =
        with_lexicon(&[("Rome", "city"), ("rome", "band"), (" ", "x"), ("Oslo", "city")]);
    let lexicon = settings.lexicon.as_ref().unwrap();
    assert_eq!(lexicon.len(), 2);
    assert_eq!(serde_json::to_string(lexicon).unwrap(), r#"{"city":"oslo\nrome"}"#);
    let json = serde_json::to_string(&settings).unwrap();
    assert_eq!(serde_json::from_str::<TextSettings>(&json).unwrap(), settings);
}

#[test]
fn a_damaged_lexicon_is_refused_with_its_cause() {
    let many_types: Vec<_> = (0..5000).map(|n| format!(r#""{n}":"{n}""#)).collect();
    for (terms, cause) in [
        (r#""a":"x\n\ny""#.to_owned(), "blank"),
        (r#""a":"x","b":"x""#.to_owned(), "listed twice"),
        (format!(r#""a":"{}""#, "糖".repeat(200)), "longer than 512 bytes"),
        (many_types.join(","), "more than 4096 tags"),
    ] {
        let settings = serde_json::from_str(&format!(r#"{{"lexicon":{{{terms}}}}}"#)).unwrap();
        let error = Pipeline::new(&settings).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn question_words_are_tagged_in_three_languages() {
    let settings = TextSettings { question_words: true, ..TextSettings::default() };
    assert_eq!(tagged(&settings, "What’s showing"), "what's/question showing");
    assert_eq!(tagged(&settings, "Was ist wofür"), "was/question ist wofür/question");
    assert_eq!(tagged(&settings, "who was he"), "who/question was he");
    assert_eq!(tagged(&settings, "吃什么"), "吃 什/question 么/question");
    assert_eq!(tagged(&in_chinese_words(settings), "吃什么"), "吃 什么/question");
}

#[test]
fn chinese_words_keep_their_offsets_and_leave_other_scripts_alone() {
    let mut tokens = Tokens::default();
    let pipeline = Pipeline::new(&in_chinese_words(TextSettings::default())).unwrap();
    pipeline.tokenize("糖尿病患者 12kg，北京", &mut tokens);
    let found: Vec<_> = tokens.iter().map(|token| (token.text, token.start, token.end)).collect();
    assert_eq!(
        found,
        [
            ("糖尿病", 0, 3),
            ("患者", 3, 5),
            ("12", 6, 8),
            ("kg", 8, 10),
            (",", 10, 11),
            ("北京", 11, 13)
        ]
    );
}

#[test]
fn each_character_takes_its_words_part_of_speech() {
    let settings = TextSettings { chinese_parts_of_speech: true, ..TextSettings::default() };
    assert_eq!(tagged(&settings, "我去北京 ok"), "我/pos:r 去/pos:v 北/pos:ns 京/pos:ns ok");
    assert_eq!(tagged(&in_chinese_words(settings), "我去北京"), "我/pos:r 去/pos:v 北京/pos:ns");
}

#[test]
fn a_term_matches_where_jieba_would_cut_across_it() {
    let settings = in_chinese_words(with_lexicon(&[("病患", "person")]));
    assert_eq!(tagged(&settings, "糖尿病患者"), "糖尿 病/entity:person 患/entity:person 者");
}

#[test]
fn tokens_cover_all_visible_text_whatever_it_holds() {
    let settings = TextSettings {
        chinese_parts_of_speech: true,
        question_words: true,
        ..in_chinese_words(with_lexicon(&[("北京", "city"), ("a", "letter")]))
    };
    let pipeline = Pipeline::new(&settings).unwrap();
    let parts = ["北", "京", "𠀀", "々", "\u{301}", "a", "'", "1", ".", " ", "㍿", "ﷺ", "\u{200d}"];
    let mut tokens = Tokens::default();
    for number in 0..parts.len().pow(4) {
        let query: String =
            (0..4).map(|place| parts[number / parts.len().pow(place) % parts.len()]).collect();
        pipeline.tokenize(&query, &mut tokens);
        let joined: String = tokens.iter().map(|token| token.text).collect();
        assert_eq!(joined, tokens.normalised().replace(' ', ""), "{query:?}");
        let length = query.chars().count();
        assert!(tokens.iter().all(|token| token.start < token.end && token.end <= length));
    }
}

#[test]
fn jieba_knows_how_common_a_chinese_word_is() {
    // Its dictionary counts this word 12,682 times.
    let frequency = intent_text::chinese_word_frequency("原因").unwrap();
    assert!((frequency - 2.11e-4).abs() < 1e-6, "{frequency}");
    assert_eq!(intent_text::chinese_word_frequency("杭研"), None);
}
