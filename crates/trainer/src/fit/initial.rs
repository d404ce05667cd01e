//! The weights that training starts from. They are drawn on the host, so the device has no say.

use std::collections::BTreeMap;

use intent_model::{Cell, Head, Layer, Linear, Part, Shape};
use rand::Rng;
use tch::{Device, TchError};

use super::table::SparseTable;
use crate::prepare::Prepared;

/// Uniform, with Glorot and Bengio's (Xavier) bound: `rows` rows of a matrix of that shape.
fn xavier(Shape { outputs, inputs }: Shape, rows: usize, rng: &mut impl Rng) -> Vec<f32> {
    let bound = (6.0 / (outputs + inputs).max(1) as f32).sqrt();
    (0..rows * inputs).map(|_| rng.random_range(-bound..bound)).collect()
}

/// Pretrained vectors where there are any, Xavier for other words, and zeros for n-grams.
pub fn word_table(
    prepared: &Prepared<'_>,
    device: Device,
    rng: &mut impl Rng,
) -> Result<SparseTable, TchError> {
    let (vocabulary, width) =
        (prepared.encoder.vocabulary(), prepared.manifest.network.word_dimension);
    let words = vocabulary.words();
    let mut table = SparseTable::zeros(vocabulary.word_table_rows(), width, device)?;
    table.fill(words.len(), |rows| {
        let mut values = xavier(Shape { outputs: words.len(), inputs: width }, rows.len(), rng);
        for (word, row) in words[rows].iter().zip(values.chunks_exact_mut(width)) {
            if let Some(vector) = prepared.vectors.and_then(|vectors| vectors.get(word)) {
                row.copy_from_slice(vector);
            }
        }
        values
    })?;
    Ok(table)
}

pub fn parts(prepared: &Prepared<'_>, rng: &mut impl Rng) -> BTreeMap<Part, Linear> {
    let spec = &prepared.manifest.network;
    let output = Part::Head(spec.hidden.len());
    let linear = |(part, shape): (Part, Shape)| {
        let mut bias = vec![0.0; shape.outputs];
        match part {
            // An LSTM starts by remembering: its second gate is the forget gate.
            Part::RecurrentInput(layer, _) => {
                if let Layer::Recurrent { cell: Cell::Lstm, units, .. } = spec.layers[layer] {
                    bias[units..2 * units].fill(1.0);
                }
            }
            _ if part == output && prepared.manifest.labels.head == Head::Sigmoid => {
                bias = prior_logits(prepared)
            }
            _ => {}
        }
        (part, Linear { shape, weight: xavier(shape, shape.outputs, rng), bias })
    };
    spec.parts(prepared.encoder.dimensions()).into_iter().map(linear).collect()
}

/// Most labels are absent from most rows. Starting there spares the first epochs from learning it.
fn prior_logits(prepared: &Prepared<'_>) -> Vec<f32> {
    let mut present = vec![0.0f32; prepared.manifest.labels.names.len()];
    for label in prepared.training.iter().flat_map(|example| example.labels()) {
        present[label.index()] += 1.0;
    }
    let rows = prepared.training.len() as f32;
    present.into_iter().map(|count| ((count + 1.0) / (rows - count + 1.0)).ln()).collect()
}
