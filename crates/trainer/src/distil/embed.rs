//! Runs the teacher over many texts, in batches of one length.

use intent_teacher::Teacher;
use tch::Tensor;

use crate::{Event, TrainError};

/// Enough to fill the matrix products, and few enough for the activations to stay in cache.
const BATCH_TOKENS: usize = 1024;

/// The arithmetic that a teacher may spend on learning, and again on answering, whatever the size of
/// the data. For six layers it is about four minutes on two cores without bfloat16. The multilingual
/// teacher has twelve, and on the same budget it would stop halfway through its lessons.
pub fn budget(teacher: &Teacher) -> f64 {
    26e12 * (teacher.layer_count() as f64 / 6.0).clamp(1.0, 2.0)
}

/// The cost of a forward pass, judged from a sample of `texts`. It is 0 if there are none.
pub fn flops_a_query(teacher: &Teacher, texts: &[impl AsRef<str>]) -> Result<f64, TrainError> {
    let sample = texts.iter().step_by(texts.len().div_ceil(1000).max(1));
    let sample = Vec::from_iter(sample.map(AsRef::as_ref));
    let tokens: usize = teacher.tokenize(&sample)?.iter().map(Vec::len).sum();
    Ok(teacher.flops_a_token() * tokens as f64 / sample.len().max(1) as f64)
}

/// A row for each of `texts`, which must not be empty.
pub fn embed_all(
    teacher: &Teacher,
    texts: &[impl AsRef<str>],
    observe: &mut dyn FnMut(Event),
) -> Result<Tensor, TrainError> {
    let _no_gradients = tch::no_grad_guard();
    let tokens = teacher.tokenize(&Vec::from_iter(texts.iter().map(AsRef::as_ref)))?;
    let mut order = Vec::from_iter(0..texts.len());
    order.sort_by_key(|&text| tokens[text].len());

    let (mut done, total) = (0, tokens.iter().map(Vec::len).sum());
    let mut batches = Vec::new();
    for same_length in order.chunk_by(|&a, &b| tokens[a].len() == tokens[b].len()) {
        let length = tokens[same_length[0]].len();
        for batch in same_length.chunks(BATCH_TOKENS.div_ceil(length.max(1))) {
            batches
                .push(teacher.embed(&Vec::from_iter(batch.iter().map(|&text| &tokens[text][..])))?);
            done += batch.len() * length;
            observe(Event::Progress { done, total });
        }
    }
    let sorted = Tensor::f_cat(&batches, 0)?;
    let places = Tensor::f_from_slice(&Vec::from_iter(order.into_iter().map(|text| text as i64)))?;
    Ok(sorted.f_index_select(0, &places.f_argsort(0, false)?.f_to(sorted.device())?)?)
}
