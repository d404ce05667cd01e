//! Untrained models to serve.

use intent_model::{
    Bag, Cell, Head, Labels, Layer, Manifest, Model, NetworkSpec, Part, Pooling, Readout, Taxonomy,
};

pub const LABELS: [&str; 5] = ["currency", "nba", "soccer", "time", "weather"];
pub const WEIGHTY_BYTES: usize = 1 << 20;
pub const QUERIES: [&str; 5] =
    ["time in lisbon", "lakers score", "100 usd to eur", "wetter in köln", "东京 \"天气\""];

pub fn small() -> Model {
    seeded(1)
}

/// Like the small model, with weights of its own.
pub fn seeded(seed: u64) -> Model {
    random_with(convolution(), labels(), &QUERIES, seed)
}

/// Takes at least [`WEIGHTY_BYTES`] once its words are folded, so that a leak would show.
pub fn weighty(seed: u64) -> Model {
    let words = String::from_iter(('一'..).take(4000));
    let layer = Layer::Convolution { widths: vec![1, 2, 3], filters: 64 };
    random_with(layer, labels(), &[&QUERIES[..], &[words.as_str()]].concat(), seed)
}

/// Has two parents, and chooses every label at a threshold of 0.
pub fn multi_label_with_taxonomy() -> Model {
    let parents = vec!["facts".into(), "sport".into()];
    let taxonomy = Some(Taxonomy { parents, parent_of: vec![0, 1, 1, 0, 0] });
    random(convolution(), Labels { head: Head::Sigmoid, taxonomy, ..labels() })
}

/// Has n-grams alone, and so no query vector.
pub fn bag() -> Model {
    let network =
        NetworkSpec { bag: Bag { word_ngrams: 1, rules: false }, ..NetworkSpec::default() };
    Model::random(Manifest::new(network, labels()), &QUERIES, 1).unwrap()
}

/// Needs a worker for any query of several words.
pub fn slow() -> Model {
    random(Layer::Recurrent { cell: Cell::Lstm, units: 384, bidirectional: true }, labels())
}

/// The small model, with every weight of its first label set to `weight`.
pub fn with_head_weights(weight: f32) -> Model {
    let model = small();
    let mut weights = model.weights().clone();
    let head = weights.parts.get_mut(&Part::Head(0)).unwrap();
    head.weight[..head.shape.inputs].fill(weight);
    let (manifest, vocabulary) = (Manifest::clone(model.manifest()), model.encoder().vocabulary());
    Model::new(manifest, vocabulary.clone(), weights).unwrap()
}

fn convolution() -> Layer {
    Layer::Convolution { widths: vec![1, 2], filters: 8 }
}

fn labels() -> Labels {
    Labels { names: LABELS.map(String::from).into(), ..Labels::default() }
}

fn random(layer: Layer, labels: Labels) -> Model {
    random_with(layer, labels, &QUERIES, 1)
}

fn random_with(layer: Layer, labels: Labels, corpus: &[&str], seed: u64) -> Model {
    let network = NetworkSpec {
        word_dimension: 16,
        layers: vec![layer],
        readouts: vec![Readout { layer: 1, pooling: Pooling::Max }],
        ..NetworkSpec::default()
    };
    Model::random(Manifest::new(network, labels), corpus, seed).unwrap()
}
