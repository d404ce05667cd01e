//! Rules and lexicons as matchers. The input is a query, a line break and a pattern.

use intent_text::{Lexicon, Pipeline, RuleSet, TextSettings, Tokens};

use crate::text::{PLAIN, tokenize};

pub fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (query, pattern) = input.split_once('\n').unwrap_or((&input, "."));
    let tokens = tokenize(&PLAIN, query);
    if tokens.is_empty() {
        return;
    }
    let itself = format!("^{}$", regex_syntax::escape(tokens.normalised()));
    assert_eq!(hits(&[&itself], &tokens), Some(vec![0]), "the query is not its own rule");

    // No rule's verdict depends on its neighbours.
    if let Some(alone) = hits(&[pattern], &tokens)
        && let Some(together) = hits(&[pattern, &itself], &tokens)
    {
        assert_eq!(together, [alone, vec![1]].concat());
    }

    let lexicon = Some(Lexicon::new([(query.to_owned(), "whole".to_owned())]));
    if let Ok(pipeline) = Pipeline::new(&TextSettings { lexicon, ..TextSettings::default() }) {
        let tagged = tokenize(&pipeline, query);
        assert!(tagged.iter().all(|token| !token.tags.is_empty()), "the query is not its own term");
    }
}

fn hits(patterns: &[&str], tokens: &Tokens) -> Option<Vec<usize>> {
    let mut hits = Vec::new();
    RuleSet::new(patterns).ok()?.matches(tokens, |hit| hits.push(hit));
    Some(hits)
}
