//! How wrong a batch's answers are: against the user's labels, or against the teacher's answers.

use intent_model::Head;
use intent_torch::Forward;
use tch::{Device, Kind, Reduction, TchError, Tensor};

use super::targets::Targets;
use crate::distil::Lessons;
use crate::prepare::Prepared;
use crate::{Loss, Settings};

/// Softens the teacher's answers, so that its second and third choices teach too.
const TEMPERATURE: f64 = 2.0;

/// The weight of the cosine distance to the teacher's embedding.
const EMBEDDING_WEIGHT: f64 = 2.0;

/// The weight of the squared distance to the level of the teacher's logits. Softmax ignores that
/// level, but it is low for a query that is like no known intent.
const LEVEL_WEIGHT: f64 = 0.05;

pub struct Objective<'a> {
    head: Head,
    settings: &'a Settings,
    teacher: Option<Teaching>,
}

struct Teaching {
    logits: Tensor,
    embeddings: Tensor,
    /// From the student's query vector to the teacher's embedding. It is learnt, then thrown away.
    projection: Tensor,
}

impl<'a> Objective<'a> {
    pub fn new(prepared: &Prepared<'_>, settings: &'a Settings) -> Result<Self, TchError> {
        let inputs = prepared.manifest.network.query_width(prepared.encoder.dimensions()) as i64;
        let with_projection = |Lessons { logits, embeddings, .. }: &Lessons| {
            let shape = [embeddings.size2()?.1, inputs];
            let noise = Tensor::f_randn(shape, (Kind::Float, embeddings.device()))?;
            let projection = noise.f_div_scalar((inputs.max(1) as f64).sqrt())?;
            let [logits, embeddings] = [logits, embeddings].map(Tensor::shallow_clone);
            Ok::<_, TchError>(Teaching { logits, embeddings, projection })
        };
        Ok(Self {
            head: prepared.manifest.labels.head,
            settings,
            teacher: prepared.lessons.map(with_projection).transpose()?,
        })
    }

    /// With handles on the same tensors, for another thread.
    pub fn share(&self) -> Self {
        let teacher = self.teacher.as_ref().map(|it| Teaching {
            logits: it.logits.shallow_clone(),
            embeddings: it.embeddings.shallow_clone(),
            projection: it.projection.shallow_clone(),
        });
        Self { teacher, ..*self }
    }

    /// Those that are learnt.
    pub fn tensors(&self) -> impl Iterator<Item = &Tensor> {
        self.teacher.iter().map(|teacher| &teacher.projection)
    }

    /// The loss summed over the rows of `forward`.
    pub fn summed(&self, forward: &Forward, targets: &Targets) -> Result<Tensor, TchError> {
        let Targets { lessons, indicators } = targets;
        let (taught, labelled) = (lessons.size1()?, indicators.size2()?.0);
        let Some(teacher) = self.teacher.as_ref().filter(|_| taught > 0) else {
            return self.against_labels(&forward.logits, indicators);
        };

        let mut loss = self.against_logits(
            &forward.logits.f_narrow(0, 0, taught)?,
            &teacher.logits.f_index_select(0, lessons)?,
        )?;
        if teacher.projection.numel() > 0 {
            let projected = forward
                .query_vectors
                .f_narrow(0, 0, taught)?
                .f_linear::<Tensor>(&teacher.projection, None)?;
            let cosines = Tensor::f_cosine_similarity(
                &projected,
                &teacher.embeddings.f_index_select(0, lessons)?,
                1,
                1e-8,
            )?;
            loss = loss
                .f_add(&cosines.f_sub_scalar(1)?.f_sum(None)?.f_mul_scalar(-EMBEDDING_WEIGHT)?)?;
        }
        if labelled > 0 {
            let logits = forward.logits.f_narrow(0, taught, labelled)?;
            loss = loss.f_add(&self.against_labels(&logits, indicators)?)?;
        }
        Ok(loss)
    }

    fn against_labels(&self, logits: &Tensor, targets: &Tensor) -> Result<Tensor, TchError> {
        let labels = logits.size2()?.1;
        match (self.settings.loss, self.head) {
            (Loss::CrossEntropy, Head::Softmax) => {
                // What the labels leave is spread evenly, so a row with none teaches indifference.
                let targets = targets.f_mul_scalar(1.0 - self.settings.label_smoothing)?;
                let spread = targets
                    .f_sum_dim_intlist(1, true, None)?
                    .f_sub_scalar(1)?
                    .f_div_scalar(-labels as f64)?;
                cross_entropy(logits, &targets.f_add(&spread)?, self.head)
            }
            (Loss::CrossEntropy, Head::Sigmoid) => cross_entropy(logits, targets, self.head),
            (Loss::Hinge, _) => {
                let wrong_sides = targets.f_mul_scalar(-2)?.f_add_scalar(1)?;
                logits.f_mul(&wrong_sides)?.f_add_scalar(1)?.f_relu()?.f_square()?.f_sum(None)
            }
        }
    }

    /// The divergence from the teacher's softened answers, scaled back to the size of a label's.
    fn against_logits(&self, student: &Tensor, teacher: &Tensor) -> Result<Tensor, TchError> {
        let softened = teacher.f_div_scalar(TEMPERATURE)?;
        let targets = match self.head {
            Head::Softmax => softened.f_softmax(1, None)?,
            Head::Sigmoid => softened.f_sigmoid()?,
        };
        let divergence = cross_entropy(&student.f_div_scalar(TEMPERATURE)?, &targets, self.head)?
            .f_sub(&cross_entropy(&softened, &targets, self.head)?)?
            .f_mul_scalar(TEMPERATURE * TEMPERATURE)?;
        if self.head == Head::Sigmoid {
            return Ok(divergence);
        }
        let gaps = student.f_logsumexp(1, false)?.f_sub(&teacher.f_logsumexp(1, false)?)?;
        divergence.f_add(&gaps.f_square()?.f_sum(None)?.f_mul_scalar(LEVEL_WEIGHT)?)
    }
}

/// Summed over the rows.
pub fn cross_entropy(logits: &Tensor, targets: &Tensor, head: Head) -> Result<Tensor, TchError> {
    match head {
        Head::Softmax => logits.f_log_softmax(1, None)?.f_mul(targets)?.f_sum(None)?.f_neg(),
        Head::Sigmoid => {
            logits.f_binary_cross_entropy_with_logits::<Tensor>(targets, None, None, Reduction::Sum)
        }
    }
}

/// A row for each of `rows`, with 1 for each of its labels and 0 elsewhere.
pub fn indicators(
    rows: impl ExactSizeIterator<Item = impl Iterator<Item = usize>>,
    labels: usize,
    device: Device,
) -> Result<Tensor, TchError> {
    let mut values = vec![0.0f32; rows.len() * labels];
    for (values, row) in values.chunks_exact_mut(labels).zip(rows) {
        row.for_each(|label| values[label] = 1.0);
    }
    Tensor::f_from_slice(&values)?.f_to(device)?.f_view([-1, labels as i64])
}
