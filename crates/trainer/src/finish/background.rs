//! The familiarity below which a query may well be of no known intent.

use intent_classifier::familiarity;

use super::abstention::quantile;

/// The share of in-scope rows that lie below it. Each costs calibration, and refuses more of the
/// queries that are out of scope.
const UNFAMILIAR: f64 = 0.02;

const MIN_ROWS: usize = 10;

/// `None` if there are too few `logits` to tell where the least familiar begin.
pub fn background<'a>(logits: impl Iterator<Item = &'a [f32]>, temperature: f32) -> Option<f32> {
    let scaled = |row: &[f32]| Vec::from_iter(row.iter().map(|logit| logit / temperature));
    let levels = Vec::from_iter(logits.map(|row| familiarity(&mut scaled(row))));
    if levels.len() < MIN_ROWS { None } else { quantile(levels, UNFAMILIAR) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lies_among_the_least_familiar_rows_if_there_are_enough() {
        let rows = Vec::from_iter((1..=1000u16).map(|level| [f32::from(level), -1000.0]));
        let of_first = |count| background(rows.iter().take(count).map(|row| &row[..]), 2.0);
        assert_eq!([1000, 10, 9].map(of_first), [Some(10.5), Some(0.5), None]);
    }
}
