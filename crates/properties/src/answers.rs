//! What holds for every model that is accepted, whatever its weights.

use intent_classifier::{Classifier, Options, Reply};
use intent_model::{Head, Model};

pub const QUERIES: [&str; 5] =
    ["time in paris", "What’s the forcast for New York?", "上海天气", "BA 117", "x"];

pub fn check(model: &Model) {
    // Altered weights would fail the probes, and never be asked anything else.
    let model = model.with_manifest(|manifest| manifest.probes.clear()).unwrap();
    let reopened = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!((reopened.manifest(), reopened.weights()), (model.manifest(), model.weights()));

    let classifier = Classifier::new(&model).unwrap();
    let in_full = Options { top_k: 0, explain: true, ..Options::DEFAULT };
    for query in QUERIES {
        // Huge weights may overflow, which fails the query.
        let Ok(full) = classifier.classify(query, &in_full) else { continue };
        check_probabilities(&model, &full);
        let brief = classifier.classify(query, &Options { top_k: 1, ..Options::DEFAULT }).unwrap();
        let gap = brief.intents[0].probability - full.intents[0].probability;
        assert!(gap.abs() < 1e-3, "{brief:?} is not the start of {full:?}");
    }
}

fn check_probabilities(model: &Model, reply: &Reply<'_>) {
    let labels = &model.manifest().labels;
    let shares = Vec::from_iter(reply.intents.iter().map(|scored| scored.probability));
    assert_eq!(shares.len(), labels.names.len());
    assert!(shares.is_sorted_by(|a, b| a >= b), "{reply:?}");
    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{reply:?}");
    let total: f32 = shares.iter().sum();
    assert!(labels.head == Head::Sigmoid || (total - 1.0).abs() < 1e-3, "{reply:?}");
    assert!(reply.tokens.iter().flatten().all(|token| token.weight.is_finite()), "{reply:?}");
}
