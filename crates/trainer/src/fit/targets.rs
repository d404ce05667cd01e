//! What the queries of a batch should be answered with. A teacher's lessons come first.

use intent_torch::{Batch, Parcel, Slot, ones_at};
use tch::{Kind, TchError, Tensor};

use super::epoch::Query;

pub struct Targets {
    /// The index of each lesson.
    pub lessons: Tensor,
    /// A row for each query after the lessons, with 1 for each of its labels and 0 elsewhere.
    pub indicators: Tensor,
}

/// Where a batch's targets lie in its parcel.
pub struct PackedTargets {
    lessons: Slot,
    /// The places of the ones among the indicators.
    ones: Slot,
    labels: i64,
}

impl PackedTargets {
    pub fn new(queries: &[Query<'_>], labels: usize, parcel: &mut Parcel) -> Self {
        let lessons = queries.iter().map_while(|query| Some(query.first.lesson()? as i64));
        let lessons = Vec::from_iter(lessons);
        let ones = queries[lessons.len()..].iter().enumerate().flat_map(|(row, query)| {
            let of_row = query.parts().flat_map(|part| part.labels());
            of_row.map(move |label| (row * labels + label.index()) as i64)
        });
        let (lessons, ones) = (parcel.push(&lessons), parcel.push(&Vec::from_iter(ones)));
        Self { lessons, ones, labels: labels as i64 }
    }

    pub fn unpack(&self, batch: &Batch) -> Result<Targets, TchError> {
        let shape = [batch.queries() - self.lessons.count(), self.labels];
        Ok(Targets {
            lessons: batch.delivery().get(self.lessons)?,
            indicators: ones_at(&batch.delivery().get(self.ones)?, shape, Kind::Float)?,
        })
    }
}
