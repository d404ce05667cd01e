//! The output tensors.

use std::borrow::Cow;

use intent_classifier::ranked;
use schemars::JsonSchema;
use serde::Serialize;

use super::{BYTES, FP32, TensorError};
use crate::service::{Matrix, Outputs, ServedModel, ServiceError, Tensors};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Label,
    Probabilities,
    /// Triton's `classification`: this many of the highest, each as `probability:index:label`.
    Classes(usize),
    Embedding,
}

/// The outputs that a request asked for, in its order. None asks for all that the model has.
#[derive(Default)]
pub struct Selection(Vec<Output>);

pub struct OutputTensor<'a> {
    pub name: &'static str,
    pub shape: Vec<i64>,
    pub contents: Contents<'a>,
}

/// Row by row.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Contents<'a> {
    Text(Cow<'a, [String]>),
    Numbers(&'a [f32]),
}

impl Output {
    pub const ALL: [Self; 3] = [Self::Label, Self::Probabilities, Self::Embedding];

    pub fn of(model: &ServedModel) -> impl Iterator<Item = Self> {
        let has_embedding = model.embedding_size().is_some();
        Self::ALL.into_iter().filter(move |&output| has_embedding || output != Self::Embedding)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Probabilities | Self::Classes(_) => "probabilities",
            Self::Embedding => "embedding",
        }
    }

    fn tensor(self, tensors: &Tensors) -> Result<OutputTensor<'_>, ServiceError> {
        fn numbers(matrix: &Matrix) -> (Option<usize>, Contents<'_>) {
            (Some(matrix.width), Contents::Numbers(&matrix.values))
        }
        let (width, contents) = match self {
            Self::Label => (None, Contents::Text(tensors.intents().into())),
            Self::Probabilities => numbers(tensors.probabilities()),
            Self::Embedding => numbers(tensors.embeddings()?),
            Self::Classes(count) => {
                let labels = tensors.model.labels();
                let count = count.min(labels.len());
                let classes = tensors.probabilities().nonzero_rows().flat_map(|row| {
                    let Some(row) = row else { return vec![String::new(); count] };
                    let class = |index: usize| format!("{}:{index}:{}", row[index], labels[index]);
                    ranked(row, count).into_iter().map(class).collect()
                });
                (Some(count), Contents::Text(classes.collect()))
            }
        };
        let shape = [tensors.intents().len()].into_iter().chain(width).map(|size| size as i64);
        Ok(OutputTensor { name: self.name(), shape: shape.collect(), contents })
    }
}

impl Selection {
    /// `classes` is the output's `classification` parameter, where 0 is none.
    pub fn add(&mut self, name: &str, classes: Option<u64>) -> Result<(), TensorError> {
        let named = Output::ALL.into_iter().find(|output| output.name() == name);
        let output = match (named.ok_or_else(|| TensorError::UnknownOutput(name.into()))?, classes)
        {
            (output, None | Some(0)) => output,
            (Output::Probabilities, Some(count)) => Output::Classes(count as usize),
            _ => return Err(TensorError::Classification),
        };
        if self.0.iter().any(|earlier| earlier.name() == name) {
            return Err(TensorError::RepeatedOutput(output.name()));
        }
        self.0.push(output);
        Ok(())
    }

    pub fn needs(&self) -> Outputs {
        let has = |output: Output| {
            self.0.is_empty() || self.0.iter().any(|asked| asked.name() == output.name())
        };
        let (probabilities, embedding) = (has(Output::Probabilities), has(Output::Embedding));
        Outputs { decision: probabilities || has(Output::Label), probabilities, embedding }
    }

    pub fn tensors<'a>(&self, tensors: &'a Tensors) -> Result<Vec<OutputTensor<'a>>, ServiceError> {
        match self.0.as_slice() {
            [] => Output::of(&tensors.model).map(|output| output.tensor(tensors)).collect(),
            asked => asked.iter().map(|output| output.tensor(tensors)).collect(),
        }
    }
}

impl Contents<'_> {
    pub fn datatype(&self) -> &'static str {
        match self {
            Self::Text(_) => BYTES,
            Self::Numbers(_) => FP32,
        }
    }

    pub fn to_raw(&self) -> Vec<u8> {
        match self {
            Self::Numbers(numbers) => numbers.iter().flat_map(|n| n.to_le_bytes()).collect(),
            Self::Text(texts) => (texts.iter())
                .flat_map(|text| (text.len() as u32).to_le_bytes().into_iter().chain(text.bytes()))
                .collect(),
        }
    }
}
