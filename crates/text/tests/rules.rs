//! Rules on token boundaries.

use intent_text::{Pipeline, RuleSet, Segmentation, TextError, TextSettings, Tokens};

fn hits_under(segmentation: Segmentation, rules: &RuleSet, query: &str) -> Vec<usize> {
    let pipeline = Pipeline::new(&TextSettings { segmentation, ..Default::default() }).unwrap();
    let mut tokens = Tokens::default();
    pipeline.tokenize(query, &mut tokens);
    let mut hits = Vec::new();
    rules.matches(&tokens, |index| hits.push(index));
    hits
}

fn hits(rules: &RuleSet, query: &str) -> Vec<usize> {
    hits_under(Segmentation::Characters, rules, query)
}

fn is_match(pattern: &str, query: &str) -> bool {
    hits(&RuleSet::new(&[pattern]).unwrap(), query) == [0]
}

#[test]
fn a_match_begins_and_ends_on_token_boundaries() {
    assert!(is_match("art", "modern art!"));
    assert!(!is_match("art", "start artists"));
    assert!(is_match("art|artist", "an artist"));
    assert!(is_match(r"\d+ ?kg", "about 12kg"));
    assert!(is_match(r"c\+\+", "learn C++"));
    assert!(is_match(r"\bübel\b.*\bist", "übel mir ist"));
    assert!(!is_match(r"übel\b.*ist", "übelkeit ist"));
}

#[test]
fn anchors_match_the_whole_query() {
    assert!(is_match("^time in .+$", "  Time   in New York "));
    assert!(!is_match("^weather$", "weather today"));
    assert!(!is_match("^weather$", "bad weather"));
    assert!(is_match("^a.b$", "a+b"));
    assert!(!is_match("^a..b$", "a+b"));
}

#[test]
fn patterns_are_normalised_like_queries() {
    assert!(is_match("Straße", "STRASSE"));
    assert!(is_match("gro[ßx]", "groß"));
    assert!(is_match("Mu\u{308}nchen", "münchen"));
    assert!(is_match("ＣＴ（１）[？！]", "ct(1)?"));
    assert!(is_match("What’s  [A-Z]+", "what's up"));
    assert!(!is_match("^[^A]$", "a"));
}

#[test]
fn chinese_rules_match_under_either_segmentation() {
    let rules = RuleSet::new(&["尿病", "怎么.*治", "感冒"]).unwrap();
    for segmentation in [Segmentation::Characters, Segmentation::ChineseWords] {
        assert_eq!(hits_under(segmentation, &rules, "糖尿病怎么才能治疗"), [0, 1]);
    }
}

#[test]
fn each_hit_is_reported_once_in_file_order() {
    let rules = RuleSet::new(&["paris", "rome", "time", "time in", ".+"]).unwrap();
    assert_eq!(hits(&rules, "time in paris time"), [0, 2, 3, 4]);
    assert_eq!(hits(&rules, "rome"), [1, 4]);
    assert_eq!(hits(&rules, " "), [0; 0]);
    assert_eq!(hits(&RuleSet::new(&[]).unwrap(), "rome"), [0; 0]);
}

#[test]
fn thousands_of_rules_work_together() {
    let patterns: Vec<_> = (0..3000).map(|n| format!("flight {n}( to .+)?$")).collect();
    let rules = RuleSet::new(&patterns.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert_eq!(hits(&rules, "is flight 2718 to oslo"), [2718]);
}

#[test]
fn a_bad_pattern_is_named_with_its_cause() {
    for (pattern, expected) in [
        ("(open", "unclosed group"),
        (" ", "no text"),
        (r"a\B", r"\B"),
        ("(a{5000}){5000}", "limit"),
    ] {
        let Err(TextError::Rule { index: 1, cause }) = RuleSet::new(&["fine", pattern]) else {
            panic!("{pattern} was not blamed");
        };
        assert!(cause.contains(expected), "{cause}");
    }
}
