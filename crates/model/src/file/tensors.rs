//! The vocabulary and weights as named tensors.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::{Dtype, SafeTensors, View};

use crate::error::require;
use crate::{Dimensions, Linear, ModelError, NetworkSpec, Table, Vocabulary, Weights};

const _: () = assert!(cfg!(target_endian = "little"), "tensors are cast, not converted");

const WORDS: &str = "vocabulary.words";
const CHAR_NGRAMS: &str = "vocabulary.char_ngrams";
const WORD_NGRAMS: &str = "vocabulary.word_ngrams";
const WORD_TABLE: &str = "words";
const BAG_TABLE: &str = "bag";

trait Element: Pod {
    const DTYPE: Dtype;
}
impl Element for u8 {
    const DTYPE: Dtype = Dtype::U8;
}
impl Element for i8 {
    const DTYPE: Dtype = Dtype::I8;
}
impl Element for u32 {
    const DTYPE: Dtype = Dtype::U32;
}
impl Element for f32 {
    const DTYPE: Dtype = Dtype::F32;
}

pub struct Tensor<'a> {
    dtype: Dtype,
    shape: Vec<usize>,
    data: Cow<'a, [u8]>,
}

impl<'a> Tensor<'a> {
    fn matrix<T: Element>(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self {
            dtype: T::DTYPE,
            shape: vec![rows, columns],
            data: bytemuck::cast_slice(values).into(),
        }
    }

    fn list<T: Element>(values: &[T]) -> Self {
        let data = bytemuck::cast_slice(values).to_vec().into();
        Self { dtype: T::DTYPE, shape: vec![values.len()], data }
    }
}

impl View for Tensor<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.data)
    }

    fn data_len(&self) -> usize {
        self.data.len()
    }
}

pub fn of<'a>(vocabulary: &Vocabulary, weights: &'a Weights) -> Vec<(String, Tensor<'a>)> {
    // No token holds white space, so a line break can separate them.
    let mut tensors = vec![
        (WORDS.into(), Tensor::list(vocabulary.words().join("\n").as_bytes())),
        (CHAR_NGRAMS.into(), Tensor::list(&vocabulary.char_ngram_hashes())),
        (WORD_NGRAMS.into(), Tensor::list(&vocabulary.word_ngram_hashes())),
    ];
    for (name, table) in [(WORD_TABLE, &weights.words), (BAG_TABLE, &weights.bag)] {
        let values = Tensor::matrix(&table.values, table.rows(), table.width);
        tensors.push((format!("{name}.values"), values));
        tensors.push((format!("{name}.scales"), Tensor::list(&table.scales)));
    }
    for (part, Linear { shape, weight, bias }) in &weights.parts {
        tensors
            .push((format!("{part}.weight"), Tensor::matrix(weight, shape.outputs, shape.inputs)));
        tensors.push((format!("{part}.bias"), Tensor::list(bias)));
    }
    tensors
}

pub fn read_vocabulary(file: &SafeTensors<'_>) -> Result<Vocabulary, ModelError> {
    let words = String::from_utf8(read(file, WORDS)?)
        .map_err(|_| ModelError::Invalid("its vocabulary is not UTF-8".into()))?;
    let words: Vec<&str> = words.split_terminator('\n').collect();
    Vocabulary::new(&words, &read(file, CHAR_NGRAMS)?, &read(file, WORD_NGRAMS)?)
}

/// Allocates only what the file holds. The caller checks that against the shapes.
pub fn read_weights(
    file: &SafeTensors<'_>,
    spec: &NetworkSpec,
    dimensions: Dimensions,
) -> Result<Weights, ModelError> {
    let table = |name, width| {
        let values = read(file, &format!("{name}.values"))?;
        let scales = read(file, &format!("{name}.scales"))?;
        Ok::<_, ModelError>(Table { width, values, scales }.into())
    };
    let mut parts = BTreeMap::new();
    for (part, shape) in spec.parts(dimensions) {
        let weight = read(file, &format!("{part}.weight"))?;
        let bias = read(file, &format!("{part}.bias"))?;
        parts.insert(part, Linear { shape, weight, bias });
    }
    Ok(Weights {
        words: table(WORD_TABLE, spec.word_dimension)?,
        bag: table(BAG_TABLE, spec.bag_width(dimensions))?,
        parts,
    })
}

fn read<T: Element>(file: &SafeTensors<'_>, name: &str) -> Result<Vec<T>, ModelError> {
    let tensor = file.tensor(name).map_err(|_| ModelError::Invalid(format!("it has no {name}")))?;
    require!(tensor.dtype() == T::DTYPE, "{name} is not of type {}", T::DTYPE);
    Ok(bytemuck::pod_collect_to_vec(tensor.data()))
}
