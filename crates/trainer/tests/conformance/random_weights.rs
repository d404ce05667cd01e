//! Every preset, and networks that no preset covers, with and without tags.

use intent_model::{
    Executor, Features, Head, LabelId, Labels, Manifest, Model, NetworkSpec, Precision, Rule,
};
use intent_text::Lexicon;
use intent_trainer::{Architecture, DEFAULT_PRESET};

use crate::executors::{
    answers, encode, engines, gap_between, libtorch, logits, logits_in_training, widest_gap,
};

pub const KNOWN: [&str; 3] =
    ["what is the time in new york", "how far is paris from london", "12 kg to lb 头痛怎么办"];

/// Shorter than any filter, of unknown words, of mixed words, tagged, and long.
pub const QUERIES: [&str; 6] = [
    "paris",
    "zzqx",
    "londn tiem",
    "what is the time in new york",
    "how far 头痛 from yorkshire",
    "12 kg to lb is how far from the tim in paris , new york or 7 londons ?",
];

pub fn model(network: NetworkSpec, head: Head, tagged: bool) -> Model {
    let names = (0..7).map(|label| format!("label {label}")).collect();
    let mut manifest = Manifest::new(network, Labels { names, head, ..Labels::default() });
    manifest.rules = vec![Rule { pattern: "kg to".into(), label: LabelId(2), force: false }];
    if tagged {
        let terms = [("new york", "city"), ("paris", "city"), ("头痛", "symptom")];
        manifest.text.lexicon =
            Some(Lexicon::new(terms.map(|(term, kind)| (term.into(), kind.into()))));
        manifest.text.question_words = true;
        manifest.network.bag.rules = true;
    }
    Model::random(manifest, &KNOWN, 7).unwrap()
}

fn assert_conforms(name: &str, model: &Model) {
    // The longest that is served, which only the smaller networks run quickly enough for a test.
    let longest = (model.parameter_count() < 400_000).then(|| "time in londn ? ".repeat(128));
    let queries = encode(model, QUERIES.into_iter().chain(longest.as_deref()));
    let reference = libtorch(model);
    let expected = answers(model, &reference, &queries);
    assert_ne!(expected[0], expected[5], "{name} ignores its input");

    let solo = |executor: &dyn Executor| -> Vec<_> {
        let alone =
            |query: &Features| answers(model, executor, std::slice::from_ref(query)).remove(0);
        let mut backwards: Vec<_> = queries.iter().rev().map(alone).collect();
        backwards.reverse();
        backwards
    };
    let gap = widest_gap(&expected, &solo(&reference), |answer| &answer.probabilities);
    assert!(gap <= 1e-5, "{name} on libtorch depends on its batch-mates by {gap}");
    let trained = logits_in_training(model, &queries);
    let gap = gap_between(&trained, &logits(&reference, &queries));
    let largest = trained.iter().fold(1.0, |a, b| b.abs().max(a));
    assert!(gap <= 1e-4 * largest, "{name} is served {gap} away from how it is trained");

    for precision in Precision::ALL {
        for engine in engines(model, precision) {
            let (actual, on) = (answers(model, &engine, &queries), engine.describe());
            let gap = widest_gap(&expected, &actual, |answer| &answer.probabilities);
            assert!(gap <= precision.tolerance(), "{name} on {on}: probabilities differ by {gap}");
            let gap = widest_gap(&expected, &actual, |answer| &answer.attention);
            assert!(gap <= precision.tolerance(), "{name} on {on}: attention differs by {gap}");
            if precision == Precision::F32 {
                let gap = widest_gap(&expected, &actual, |answer| &answer.query_vector);
                let largest = expected
                    .iter()
                    .flat_map(|answer| &answer.query_vector)
                    .fold(1.0, |a, b| b.abs().max(a));
                assert!(gap <= 1e-4 * largest, "{name} on {on}: query vectors differ by {gap}");
            }
            assert_eq!(actual, solo(&engine), "{name} on {on} depends on earlier queries");
        }
    }
}

fn assert_presets_conform(tagged: bool) {
    for name in Architecture::preset_names() {
        let network = Architecture::find(&name).unwrap().network;
        assert_conforms(&name, &model(network, Head::Softmax, tagged));
    }
}

#[test]
fn every_preset_conforms() {
    assert_presets_conform(false);
}

#[test]
fn every_preset_conforms_with_tags_and_rules() {
    assert_presets_conform(true);
}

#[test]
fn a_head_large_enough_for_int8_conforms() {
    let names = (10..50).map(|label| format!("label {label}")).collect();
    let network = Architecture::find(DEFAULT_PRESET).unwrap().network;
    let manifest = Manifest::new(network, Labels { names, ..Labels::default() });
    assert_conforms("40 labels", &Model::random(manifest, &KNOWN, 7).unwrap());
}

#[test]
fn a_convolution_that_pools_as_it_goes_conforms_at_odd_sizes() {
    let network = r#"
        word_dimension = 13
        layers = [{ type = "convolution", widths = [4, 1, 3], filters = 75 }]
        readouts = [{ layer = 0, pooling = "sum" }, { layer = 1, pooling = "max" }]
    "#;
    assert_conforms("odd", &model(toml::from_str(network).unwrap(), Head::Softmax, false));
}

#[test]
fn odd_sizes_and_every_pooling_of_every_layer_conform() {
    let layers = r#"
        word_dimension = 13
        layers = [
            { type = "dense", units = 9, activation = "tanh" },
            { type = "dense", units = 21, activation = "sigmoid" },
            { type = "recurrent", cell = "gru", units = 17, bidirectional = true },
            { type = "convolution", widths = [4, 1], filters = 7 },
        ]
        bag = { word_ngrams = 3 }
        hidden = [{ units = 11, activation = "relu" }, { units = 5, activation = "tanh" }]
    "#;
    for pooling in ["max", "mean", "sum", "last", "attention"] {
        for layer in 0..=4 {
            let readouts = format!(
                r#"readouts = [{{ layer = 4, pooling = "max" }}, {{ layer = {layer}, pooling = "{pooling}" }}]"#
            );
            let network: NetworkSpec = toml::from_str(&format!("{layers}{readouts}")).unwrap();
            for tagged in [false, true] {
                assert_conforms(&readouts, &model(network.clone(), Head::Sigmoid, tagged));
            }
        }
    }
}
