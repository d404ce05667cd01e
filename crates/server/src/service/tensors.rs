//! Answers as rows of numbers, for embeddings and for the Open Inference Protocol.

use std::sync::Arc;

use intent_classifier::Reply;

use super::{Call, Queries, ReplyWriter, Request, ServedModel, Service, ServiceError};

/// Up to this many values are encoded in about a hundred microseconds, even as JSON.
const FEW_VALUES: usize = 4096;

/// A row for each query, in whatever the request's outputs asked for.
pub struct Tensors {
    pub model: Arc<ServedModel>,
    rows: Rows,
}

/// A blank query's row is zeros.
pub struct Matrix {
    pub width: usize,
    pub values: Vec<f32>,
}

struct Rows {
    intents: Vec<String>,
    probabilities: Matrix,
    embeddings: Matrix,
}

impl Service {
    /// As [`Self::classify`]. `encode` runs on a worker if it has much to do.
    pub async fn tensors<Encoded: Send + 'static>(
        &self,
        call: &mut Call<'_>,
        request: Request<'_>,
        encode: impl FnOnce(&Tensors) -> Result<Encoded, ServiceError> + Send + 'static,
    ) -> Result<Encoded, ServiceError> {
        let rows: Rows = self.classify(call, request).await?;
        let model = call.model.clone().expect("a request that was answered was routed");
        let values =
            rows.intents.len() + rows.probabilities.values.len() + rows.embeddings.values.len();
        self.on_worker_if(values > FEW_VALUES, call, move || encode(&Tensors { model, rows }))
            .await?
    }
}

impl Tensors {
    /// An empty string stands for no intent.
    pub fn intents(&self) -> &[String] {
        &self.rows.intents
    }

    /// Of every label, in the model's order.
    pub fn probabilities(&self) -> &Matrix {
        &self.rows.probabilities
    }

    /// Each row is of unit length, or all zeros.
    pub fn embeddings(&self) -> Result<&Matrix, ServiceError> {
        match self.rows.embeddings.width {
            0 => Err(ServiceError::NoEmbedding { model: self.model.name.clone() }),
            _ => Ok(&self.rows.embeddings),
        }
    }
}

impl Matrix {
    /// With `None` for a row of zeros.
    pub fn nonzero_rows(&self) -> impl Iterator<Item = Option<&[f32]>> {
        let rows = self.values.chunks_exact(self.width);
        rows.map(|row| row.iter().any(|&value| value != 0.0).then_some(row))
    }

    fn push(&mut self, row: impl Iterator<Item = f32>) {
        let end = self.values.len() + self.width;
        self.values.extend(row);
        self.values.resize(end, 0.0);
    }
}

impl ReplyWriter for Rows {
    fn new(model: &ServedModel, queries: &Queries<'_>, _: usize) -> Self {
        let matrix = |width| Matrix { width, values: Vec::new() };
        Self {
            intents: Vec::with_capacity(queries.as_slice().len()),
            probabilities: matrix(model.labels().len()),
            embeddings: matrix(model.embedding_size().unwrap_or(0)),
        }
    }

    fn push(&mut self, _: &ServedModel, reply: &Reply<'_>) {
        self.intents.push(reply.intent.unwrap_or_default().into());
    }

    fn push_probabilities(&mut self, probabilities: &[f32]) {
        self.probabilities.push(probabilities.iter().copied());
    }

    fn push_query_vector(&mut self, vector: &[f32]) {
        // In f64, where no f32's square overflows or vanishes.
        let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
        let directed = if length.is_normal() { vector } else { &[] };
        self.embeddings.push(directed.iter().map(|&value| (f64::from(value) / length) as f32));
    }
}
