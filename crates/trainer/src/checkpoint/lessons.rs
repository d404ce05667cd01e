//! A teacher's lessons in a checkpoint, so that a resumed run needs no teacher.

use std::io;

use intent_data::WordVectors;
use intent_torch::to_vec;
use tch::{Device, Tensor};

use super::file::{Reader, Writer, torch};
use crate::distil::Lessons;

pub fn write(lessons: &Lessons, file: &mut Writer) -> io::Result<()> {
    let Lessons { vectors, queries, labelled, logits, embeddings } = lessons;
    let words = vectors.words();
    let rows = Vec::from_iter(words.iter().filter_map(|word| vectors.get(word)));
    file.value(&(queries, labelled, &words, vectors.dimension()))?;
    file.tensor(&Tensor::f_from_slice(&rows.concat()).map_err(torch)?)?;
    file.tensor(logits)?;
    file.tensor(embeddings)
}

pub fn read(file: &mut Reader, device: Device) -> io::Result<Lessons> {
    let (queries, labelled, words, dimension): (_, _, Vec<String>, usize) = file.value()?;
    let values = to_vec(&file.tensor(Device::Cpu)?).map_err(torch)?;
    let rows = words.iter().map(String::as_str).zip(values.chunks_exact(dimension.max(1)));
    let vectors = WordVectors::from_rows(dimension, rows);
    let (logits, embeddings) = (file.tensor(device)?, file.tensor(device)?);
    Ok(Lessons { vectors, queries, labelled, logits, embeddings })
}
