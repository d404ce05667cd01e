//! Networks of every shape, which a change to a file would not reach because the tensors must
//! change with it. The input is a manifest, which is given random weights.

use intent_model::{Dimensions, Manifest, Model};

use crate::answers;

/// Larger networks are only slower.
const MOST_WEIGHTS: usize = 50_000;

pub fn check(input: &[u8]) {
    let Ok(manifest) = serde_json::from_slice::<Manifest>(input) else { return };
    if manifest.validate().is_ok()
        && weight_count(&manifest) <= MOST_WEIGHTS
        && let Ok(model) = Model::random(manifest, &answers::QUERIES[..3], 0)
    {
        answers::check(&model);
    }
}

fn weight_count(Manifest { network, labels, .. }: &Manifest) -> usize {
    let parts = network.parts(Dimensions { tags: 0, labels: labels.names.len() });
    parts.iter().map(|(_, shape)| shape.outputs * shape.inputs).sum()
}
