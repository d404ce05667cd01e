//! What libtorch does to be fast on a GPU, run on its CPU device.

use intent_classifier::{Classifier, Options, Reply, ranked};
use intent_model::{
    Executor, ExecutorError, Head, Labels, Layer, Manifest, Model, Part, Precision, Wanted,
};
use intent_torch::Libtorch;
use intent_trainer::Architecture;
use tch::Device;

use crate::executors::{answers, encode, libtorch, widest_gap};
use crate::random_weights::{KNOWN, QUERIES, model};

fn halved(model: &Model) -> Box<dyn Executor> {
    Libtorch { threads: 1 }.load_halved(&model.clone().into(), Device::Cpu).unwrap().executor
}

#[test]
fn half_precision_is_used_where_it_holds_the_tolerance() {
    for preset in ["cnn-compact", "bilstm-50", "bigru", "bilstm-attention", "ngram-lr"] {
        let mut network = Architecture::find(preset).unwrap().network;
        // Half precision is slow on most CPUs.
        for layer in &mut network.layers {
            if let Layer::Recurrent { units, .. } = layer {
                *units = 16;
            }
        }
        let model = model(network, Head::Softmax, true);
        let (half, queries) = (halved(&model), encode(&model, QUERIES));
        assert_eq!(half.describe(), "libtorch (cpu, f16)", "{preset}");
        let exact = answers(&model, &libtorch(&model), &queries);
        let gap = widest_gap(&exact, &answers(&model, &*half, &queries), |it| &it.probabilities);
        assert!(gap > 0.0 && gap <= Precision::Int8.tolerance(), "{preset} differs by {gap}");
    }
}

#[test]
fn half_precision_is_refused_where_it_would_blur_or_overflow() {
    let model = model(Architecture::find("bag").unwrap().network, Head::Softmax, false);
    for bias in [1e3, 1e5] {
        let mut weights = model.weights().clone();
        weights.parts.get_mut(&Part::Head(0)).unwrap().bias.fill(bias);
        let vocabulary = model.encoder().vocabulary().clone();
        let model = Model::new(Manifest::clone(model.manifest()), vocabulary, weights).unwrap();
        assert_eq!(halved(&model).describe(), "libtorch (cpu)");
    }
}

#[test]
fn choosing_the_top_labels_on_the_device_keeps_every_reply() {
    let names = (0..5000).map(|label| format!("{label:04}")).collect();
    let network = Architecture::find("bag").unwrap().network;
    let manifest = Manifest::new(network, Labels { names, ..Labels::default() });
    let model = Model::random(manifest, &KNOWN, 7).unwrap();
    let queries = Vec::from_iter(QUERIES.into_iter().cycle().take(64));

    // From an even spread to all but certainty.
    for temperature in [2.0, 0.3, 0.02] {
        let model = model.with_manifest(|it| it.calibration.temperature = temperature).unwrap();
        let executor = libtorch(&model);
        let thinned =
            executor.run_for(Wanted::Top(3), &encode(&model, queries.clone()), &mut |it| {
                let ranking = ranked(it.logits, 0);
                assert_eq!(it.logits[ranking[3]], it.logits[ranking[4999]], "all were copied");
            });
        thinned.unwrap();

        let classifier = Classifier::with_executor(&model, Box::new(executor)).unwrap();
        let replies = |top_k| {
            let mut replies: Vec<Reply<'_>> = Vec::new();
            let options = Options { top_k, ..Options::DEFAULT };
            let answered = classifier.classify_each(queries.clone(), &options, |reply| {
                replies.push(reply.unwrap());
                Ok::<_, ExecutorError>(())
            });
            answered.map(|()| replies).unwrap()
        };
        for (top, whole) in replies(3).iter().zip(replies(0)) {
            assert_eq!(top.intents.len(), 3);
            for (top, whole) in top.intents.iter().zip(whole.intents) {
                assert_eq!(top.label, whole.label);
                assert!((top.probability - whole.probability).abs() < 1e-4, "{top:?}, {whole:?}");
            }
        }
    }
}
