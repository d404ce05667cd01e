//! The vocabulary and weights as named tensors.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use bytemuck::Pod;
use bytes::Bytes;
use safetensors::{Dtype, SafeTensors, View};

use crate::error::require;
use crate::{
    Dimensions, HalfTensor, Linear, ModelError, NetworkSpec, Shape, Table, Vocabulary, Weights,
};

const _: () = assert!(cfg!(target_endian = "little"), "tensors are cast, not converted");

const WORDS: &str = "vocabulary.words";
const CHAR_NGRAMS: &str = "vocabulary.char_ngrams";
const WORD_NGRAMS: &str = "vocabulary.word_ngrams";
const WORD_TABLE: &str = "words";
const BAG_TABLE: &str = "bag";

pub trait Element: Pod {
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

pub type Tensors<'a> = Vec<(String, Tensor<'a>)>;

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

    pub fn list<T: Element>(values: &[T]) -> Self {
        let data = bytemuck::cast_slice(values).to_vec().into();
        Self { dtype: T::DTYPE, shape: vec![values.len()], data }
    }

    pub fn half(tensor: &'a HalfTensor) -> Self {
        Self { dtype: Dtype::F16, shape: tensor.shape.clone(), data: tensor.bytes[..].into() }
    }

    pub fn table(name: &str, table: &'a Table) -> [(String, Self); 2] {
        [
            (
                format!("{name}.values"),
                Self::matrix::<i8>(bytemuck::cast_slice(&table.values), table.rows(), table.width),
            ),
            (format!("{name}.scales"), Self::list(&table.scales)),
        ]
    }

    pub fn linear(name: &dyn Display, linear: &'a Linear) -> [(String, Self); 2] {
        let Linear { shape, weight, bias } = linear;
        [
            (format!("{name}.weight"), Self::matrix(weight, shape.outputs, shape.inputs)),
            (format!("{name}.bias"), Self::list(bias)),
        ]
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

pub fn of<'a>(vocabulary: &Vocabulary, weights: &'a Weights) -> Tensors<'a> {
    // No token holds white space, so a line break can separate them.
    let mut tensors = vec![
        (WORDS.into(), Tensor::list(vocabulary.words().join("\n").as_bytes())),
        (CHAR_NGRAMS.into(), Tensor::list(&vocabulary.char_ngram_hashes())),
        (WORD_NGRAMS.into(), Tensor::list(&vocabulary.word_ngram_hashes())),
    ];
    tensors.extend(Tensor::table(WORD_TABLE, &weights.words));
    tensors.extend(Tensor::table(BAG_TABLE, &weights.bag));
    tensors.extend(weights.parts.iter().flat_map(|(part, linear)| Tensor::linear(part, linear)));
    tensors
}

pub fn read_vocabulary(file: &SafeTensors<'_>) -> Result<Vocabulary, ModelError> {
    let words = read_text(file, WORDS)?;
    let words: Vec<&str> = words.split_terminator('\n').collect();
    Vocabulary::new(&words, &read(file, CHAR_NGRAMS)?, &read(file, WORD_NGRAMS)?)
}

/// Allocates only what the file holds. The caller checks that against the shapes.
pub fn read_weights(
    file: &SafeTensors<'_>,
    bytes: &Bytes,
    spec: &NetworkSpec,
    dimensions: Dimensions,
) -> Result<Weights, ModelError> {
    let mut parts = BTreeMap::new();
    for (part, shape) in spec.parts(dimensions) {
        parts.insert(part, read_linear(file, &part, shape)?);
    }
    Ok(Weights {
        words: read_table(file, bytes, WORD_TABLE, spec.word_dimension)?.into(),
        bag: read_table(file, bytes, BAG_TABLE, spec.bag_width(dimensions))?.into(),
        parts,
    })
}

/// `bytes` are those that `file` was read from.
pub fn read_table(
    file: &SafeTensors<'_>,
    bytes: &Bytes,
    name: &str,
    width: usize,
) -> Result<Table, ModelError> {
    let values = bytes.slice_ref(data_of::<i8>(file, &format!("{name}.values"))?);
    Ok(Table { width, values, scales: read(file, &format!("{name}.scales"))? })
}

pub fn read_linear(
    file: &SafeTensors<'_>,
    name: &dyn Display,
    shape: Shape,
) -> Result<Linear, ModelError> {
    let weight = read(file, &format!("{name}.weight"))?;
    Ok(Linear { shape, weight, bias: read(file, &format!("{name}.bias"))? })
}

pub fn read_text(file: &SafeTensors<'_>, name: &str) -> Result<String, ModelError> {
    String::from_utf8(read(file, name)?)
        .map_err(|_| ModelError::Invalid(format!("{name} is not UTF-8")))
}

fn read<T: Element>(file: &SafeTensors<'_>, name: &str) -> Result<Vec<T>, ModelError> {
    data_of::<T>(file, name).map(bytemuck::pod_collect_to_vec)
}

fn data_of<'a, T: Element>(file: &SafeTensors<'a>, name: &str) -> Result<&'a [u8], ModelError> {
    let tensor = file.tensor(name).map_err(|_| ModelError::Invalid(format!("it has no {name}")))?;
    require!(tensor.dtype() == T::DTYPE, "{name} is not of type {}", T::DTYPE);
    Ok(tensor.data())
}
