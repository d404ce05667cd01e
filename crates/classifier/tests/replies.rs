//! Decisions from networks whose probabilities are set by hand.

use intent_classifier::{
    Classifier, ClassifyError, Limits, LoadError, Options, QueryError, Reason,
};
use intent_model::{
    Head, LabelId, Labels, Manifest, Model, NetworkSpec, Part, Probe, Rule, Taxonomy,
};
use serde_json::json;

const CORPUS: [&str; 2] = ["rain in paris", "play a song"];

fn manifest(head: Head, pooling: &str) -> Manifest {
    let network = json!({"word_dimension": 8, "readouts": [{"layer": 0, "pooling": pooling}]});
    let network: NetworkSpec = serde_json::from_value(network).unwrap();
    let names = ["alarm", "other", "rain", "sun"].map(String::from).into();
    Manifest::new(network, Labels { names, head, ..Labels::default() })
}

/// Gives every query the same `probabilities`.
fn constant(head: Head, probabilities: [f32; 4], edit: impl FnOnce(&mut Manifest)) -> Classifier {
    let mut manifest = manifest(head, "mean");
    edit(&mut manifest);
    let random = Model::random(manifest.clone(), &CORPUS, 1).unwrap();
    let mut weights = random.weights().clone();
    let output = weights.parts.get_mut(&Part::Head(0)).unwrap();
    output.weight.fill(0.0);
    output.bias = probabilities
        .map(|p| if head == Head::Softmax { p.ln() } else { (p / (1.0 - p)).ln() })
        .into();
    Classifier::new(&Model::new(manifest, random.encoder().vocabulary().clone(), weights).unwrap())
        .unwrap()
}

fn random(pooling: &str) -> Model {
    Model::random(manifest(Head::Softmax, pooling), &CORPUS, 1).unwrap()
}

fn at(threshold: f32) -> Options {
    Options { threshold: Some(threshold), ..Options::DEFAULT }
}

fn with_taxonomy(manifest: &mut Manifest) {
    let parents = ["clock", "other", "weather"].map(String::from).into();
    manifest.labels.taxonomy = Some(Taxonomy { parents, parent_of: vec![0, 1, 2, 2] });
}

#[test]
fn the_top_label_is_the_intent_unless_it_is_below_the_threshold() {
    let classifier = constant(Head::Softmax, [0.1, 0.05, 0.6, 0.25], |_| {});
    let reply = classifier.classify("x", &at(0.59)).unwrap();
    assert_eq!((reply.intent, reply.reason), (Some("rain"), Reason::Model));
    assert_eq!(
        Vec::from_iter(reply.intents.iter().map(|scored| scored.label)),
        ["rain", "sun", "alarm"]
    );

    let unsure = classifier.classify("x", &at(0.61)).unwrap();
    assert_eq!(
        (unsure.intent, unsure.reason, &unsure.intents),
        (None, Reason::Unsure, &reply.intents)
    );
}

#[test]
fn an_out_of_scope_winner_stays_listed_and_gives_null() {
    let classifier =
        constant(Head::Softmax, [0.1, 0.7, 0.1, 0.1], |m| m.labels.out_of_scope = Some(LabelId(1)));
    let reply = classifier.classify("x", &Options::DEFAULT).unwrap();
    assert_eq!(
        (reply.intent, reply.reason, reply.intents[0].label),
        (None, Reason::OutOfScope, "other")
    );
}

#[test]
fn blank_text_has_no_intents_and_keeps_the_model_s_fields() {
    let classifier = constant(Head::Sigmoid, [0.9; 4], with_taxonomy);
    let reply =
        classifier.classify(" \u{200b}\t", &Options { explain: true, ..Options::DEFAULT }).unwrap();
    assert_eq!(
        json!(reply),
        json!({"intent": null, "reason": "blank", "intents": [], "labels": [], "parent": null, "parents": [], "tokens": []})
    );
}

#[test]
fn each_of_several_labels_meets_its_own_threshold_whatever_top_k() {
    let thresholds = vec![0.2, 0.5, 0.95, 0.5];
    let classifier =
        constant(Head::Sigmoid, [0.3, 0.4, 0.9, 0.6], |m| m.calibration.thresholds = thresholds);
    let reply = classifier.classify("x", &Options { top_k: 1, ..Options::DEFAULT }).unwrap();
    assert_eq!((reply.intent, reply.labels), (Some("sun"), Some(vec!["sun", "alarm"])));
    assert_eq!(classifier.classify("x", &at(0.5)).unwrap().labels, Some(vec!["rain", "sun"]));
    assert_eq!(classifier.classify("x", &at(0.99)).unwrap().reason, Reason::Unsure);
}

#[test]
fn a_parent_is_named_when_only_it_is_certain() {
    let classifier = constant(Head::Softmax, [0.4, 0.01, 0.3, 0.29], with_taxonomy);
    let decision = |threshold| {
        let reply = classifier.classify("x", &at(threshold)).unwrap();
        (reply.intent, reply.parent.unwrap())
    };
    assert_eq!(decision(0.3), (Some("alarm"), Some("clock")));
    assert_eq!(decision(0.5), (None, Some("weather")));
    assert_eq!(decision(0.6), (None, None));

    let top = classifier.classify("x", &Options::DEFAULT).unwrap().parents.unwrap()[0];
    assert!(top.label == "weather" && (top.probability - 0.59).abs() < 1e-5, "{top:?}");
}

#[test]
fn the_first_forcing_rule_decides_and_says_so() {
    let rule = |pattern: &str, label, force| Rule {
        pattern: pattern.into(),
        label: LabelId(label),
        force,
    };
    let rules = vec![rule("wake", 2, false), rule("wake me", 0, true), rule("me", 3, true)];
    let classifier =
        constant(Head::Softmax, [0.1, 0.1, 0.7, 0.1], |manifest| manifest.rules = rules);
    let forced = classifier.classify("Wake me up", &at(1.0)).unwrap();
    assert_eq!(
        (forced.intent, forced.reason, forced.intents[0].probability),
        (Some("alarm"), Reason::Rule, 1.0)
    );
    assert_eq!(classifier.classify("wake up", &Options::DEFAULT).unwrap().reason, Reason::Model);
}

#[test]
fn every_forcing_rule_adds_its_label_to_a_multi_label_answer() {
    let rule =
        |pattern: &str, label| Rule { pattern: pattern.into(), label: LabelId(label), force: true };
    let rules = vec![rule("wake", 0), rule("dawn", 3)];
    let classifier =
        constant(Head::Sigmoid, [0.1, 0.1, 0.7, 0.1], |manifest| manifest.rules = rules);
    let reply = classifier.classify("wake at dawn", &Options::DEFAULT).unwrap();
    assert_eq!((reply.labels, reply.reason), (Some(vec!["alarm", "sun", "rain"]), Reason::Rule));
}

#[test]
fn a_forced_answer_is_explained_by_its_rule_and_one_character_is_one_span() {
    let rule = Rule { pattern: "wake".into(), label: LabelId(0), force: true };
    let model = random("attention").with_manifest(|manifest| manifest.rules = vec![rule]).unwrap();
    let classifier = Classifier::new(&model).unwrap();
    let tokens = classifier
        .classify("wake ½", &Options { explain: true, ..Options::DEFAULT })
        .unwrap()
        .tokens
        .unwrap();
    let effects =
        Vec::from_iter(tokens.iter().map(|token| (token.text.as_str(), token.weight > 0.0)));
    assert_eq!(effects, [("wake", true), ("½", false)]);
}

#[test]
fn a_bad_query_fails_alone_and_rows_stay_in_step() {
    let classifier = Classifier::new(&random("mean")).unwrap();
    let options = Options { limits: Limits { bytes: 12, tokens: 3 }, ..Options::DEFAULT };
    let mut replies = Vec::new();
    let queries = ["rain", "a b c d", "", "thirteen byte", "play a song"];
    let keep = |reply| {
        replies.push(reply);
        Ok::<_, ClassifyError>(())
    };
    classifier.classify_each(queries, &options, keep).unwrap();

    let solo = |query| Ok(classifier.classify(query, &options).unwrap());
    let too_many = Err(QueryError::TooManyTokens { tokens: 4, limit: 3 });
    let too_long = Err(QueryError::TooManyBytes { bytes: 13, limit: 12 });
    assert_eq!(replies, [solo("rain"), too_many, solo(""), too_long, solo("play a song")]);
}

#[test]
fn without_attention_a_token_s_weight_is_what_the_top_label_loses_without_it() {
    let classifier = Classifier::new(&random("mean")).unwrap();
    let explain = Options { explain: true, top_k: 0, ..Options::DEFAULT };
    let reply = classifier.classify(" Ｒain  ﬁ", &explain).unwrap();
    let tokens = reply.tokens.unwrap();
    let spans =
        Vec::from_iter(tokens.iter().map(|token| (token.text.as_str(), token.start, token.end)));
    assert_eq!(spans, [("Ｒain", 1, 5), ("ﬁ", 7, 8)]);

    let without_first = classifier.classify("fi", &explain).unwrap().intents;
    let top = reply.intents[0];
    let remaining = without_first.iter().find(|scored| scored.label == top.label).unwrap();
    assert_eq!(tokens[0].weight, top.probability - remaining.probability);

    assert!(classifier.classify(&"a ".repeat(64), &explain).is_ok());
    let refused = classifier.classify(&"a ".repeat(65), &explain);
    assert!(matches!(
        refused,
        Err(ClassifyError::Query(QueryError::TooLongToExplain { tokens: 65 }))
    ));
}

#[test]
fn attention_explains_a_query_of_any_length() {
    let classifier = Classifier::new(&random("attention")).unwrap();
    let reply = classifier
        .classify(&"rain song ".repeat(50), &Options { explain: true, ..Options::DEFAULT });
    let weights = Vec::from_iter(reply.unwrap().tokens.unwrap().iter().map(|token| token.weight));
    assert_eq!(weights.len(), 100);
    assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-4 && weights[0] != weights[1]);
}

#[test]
fn attention_that_overflows_gives_an_error() {
    let model = random("attention");
    let mut weights = model.weights().clone();
    weights.parts.get_mut(&Part::AttentionKey(0)).unwrap().bias.fill(100.0);
    weights.parts.get_mut(&Part::AttentionScore(0)).unwrap().weight.fill(f32::MAX);
    let manifest =
        Manifest { precision: intent_model::Precision::Int8, ..Manifest::clone(model.manifest()) };
    let model = Model::new(manifest, model.encoder().vocabulary().clone(), weights).unwrap();
    let classifier = Classifier::new(&model).unwrap();
    let outcome = classifier.classify("rain song", &Options { explain: true, ..Options::DEFAULT });
    assert!(matches!(outcome, Err(ClassifyError::Query(QueryError::NotFinite))), "{outcome:?}");
}

#[test]
fn extreme_logits_give_probabilities_and_overflow_gives_an_error() {
    let model = random("sum");
    let scaled = |factor: f32| {
        let mut weights = model.weights().clone();
        weights
            .parts
            .get_mut(&Part::Head(0))
            .unwrap()
            .weight
            .iter_mut()
            .for_each(|weight| *weight *= factor);
        let vocabulary = model.encoder().vocabulary().clone();
        Classifier::new(
            &Model::new(Manifest::clone(model.manifest()), vocabulary, weights).unwrap(),
        )
        .unwrap()
    };
    let query = "rain ".repeat(100);
    assert_eq!(
        scaled(1e30).classify(&query, &Options::DEFAULT).unwrap().intents[0].probability,
        1.0
    );
    let overflowing = scaled(1e38);
    let refused = overflowing.classify(&query, &Options::DEFAULT);
    assert!(matches!(refused, Err(ClassifyError::Query(QueryError::NotFinite))), "{refused:?}");
}

#[test]
fn a_model_that_does_not_reproduce_its_probes_is_refused() {
    let model = random("mean");
    let mut probes: Vec<Probe> =
        Classifier::new(&model).unwrap().probe(&["rain"], Limits::DEFAULT).unwrap();
    let load = |probes: &[Probe]| {
        Classifier::new(&model.with_manifest(|m| m.probes = probes.into()).unwrap())
    };
    assert!(load(&probes).is_ok());
    probes[0].probabilities[2] += 0.04;
    assert!(matches!(load(&probes), Err(LoadError::ProbeMismatch { .. })));
}
