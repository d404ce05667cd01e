//! Classifiers that give the probabilities a test dictates.

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_model::{
    Executor, ExecutorError, Features, Head, Labels, Manifest, Model, NetworkSpec, Output, Pooling,
    Readout, Taxonomy, Wanted,
};
use intent_text::Tokens;

/// A query, its true labels joined by `|`, and the model's probability for each of its labels.
pub type Case<'a, const LABELS: usize> = (&'a str, &'a str, [f32; LABELS]);

pub fn manifest(head: Head, names: &[&str]) -> Manifest {
    let readouts = vec![Readout { layer: 0, pooling: Pooling::Mean }];
    let network = NetworkSpec { word_dimension: 4, readouts, ..NetworkSpec::default() };
    let names = names.iter().map(|&name| name.into()).collect();
    Manifest::new(network, Labels { names, head, ..Labels::default() })
}

pub fn taxonomy(parents: &[&str], parent_of: &[usize]) -> Option<Taxonomy> {
    let parents = parents.iter().map(|&name| name.into()).collect();
    Some(Taxonomy { parents, parent_of: parent_of.to_vec() })
}

pub fn data<const LABELS: usize>(cases: &[Case<'_, LABELS>]) -> LabelledQueries {
    let rows = cases.iter().map(|(query, labels, _)| (query, labels.split_terminator('|')));
    LabelledQueries::from_rows(rows)
}

/// The model knows every word but those of queries that hold "unheard".
pub fn classifier<const LABELS: usize>(
    manifest: Manifest,
    cases: &[Case<'_, LABELS>],
) -> Classifier {
    let logit = match manifest.labels.head {
        Head::Softmax => |probability: f32| probability.ln(),
        Head::Sigmoid => |probability: f32| (probability / (1.0 - probability)).ln(),
    };
    let queries = cases.iter().map(|case| case.0);
    let corpus: Vec<_> = queries.filter(|query| !query.contains("unheard")).collect();
    let model = Model::random(manifest, &corpus, 0).unwrap();
    let script = cases.iter().map(|(query, _, probabilities)| {
        let (mut tokens, mut features) = (Tokens::default(), Features::default());
        model.encoder().pipeline().tokenize(query, &mut tokens);
        model.encoder().encode(&tokens, &mut features);
        (features, probabilities.map(logit).to_vec())
    });
    Classifier::with_executor(&model, Box::new(Script(script.collect()))).unwrap()
}

#[track_caller]
pub fn assert_close<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8);
    assert!(is_close, "{actual:?} is not {expected:?}");
}

/// For figures made of probabilities, which pass through logits as `f32`.
#[track_caller]
pub fn assert_near(actual: Option<f64>, expected: f64) {
    let is_near = actual.is_some_and(|actual| (actual - expected).abs() < 1e-5);
    assert!(is_near, "{actual:?} is not {expected}");
}

struct Script(Vec<(Features, Vec<f32>)>);

impl Executor for Script {
    fn run_for(
        &self,
        _: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        for query in queries {
            let (_, logits) = self.0.iter().find(|(features, _)| features == query).unwrap();
            each(Output { logits, query_vector: &[], attention: &[] });
        }
        Ok(())
    }

    /// Small, so that the cases span several batches.
    fn batch_size(&self) -> usize {
        3
    }

    fn estimated_nanos(&self, _: usize) -> u64 {
        0
    }

    fn describe(&self) -> String {
        "a script".into()
    }
}
