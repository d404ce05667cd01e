//! Lays out the learning curves. Positions are percentages of the plot, from its top left.

use intent_model::{EpochRecord, TrainingRecord};

/// About how many intervals an axis is cut into.
const INTERVALS: f64 = 5.0;

pub(super) struct Chart {
    pub title: &'static str,
    pub curves: Vec<Curve>,
    pub epoch_ticks: Vec<Tick>,
    pub value_ticks: Vec<Tick>,
    /// Where the epoch whose weights were kept lies.
    pub kept_x: Option<f64>,
}

pub(super) struct Curve {
    /// Also its class in the style sheet.
    pub name: &'static str,
    pub points: Vec<Point>,
}

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    pub epoch: usize,
    pub value: f64,
}

pub(super) struct Tick {
    pub position: f64,
    pub text: String,
}

type Series = (&'static str, fn(&EpochRecord) -> Option<f64>);

/// Leaves out a curve, or a chart, for which the record has no values.
pub(super) fn charts(record: &TrainingRecord) -> Vec<Chart> {
    let losses: [Series; 2] = [
        ("training", |epoch| Some(epoch.training_loss)),
        ("validation", |epoch| epoch.validation_loss),
    ];
    let accuracy: [Series; 1] =
        [("validation", |epoch| epoch.validation_accuracy.map(|share| 100.0 * share))];
    let charts = [chart("Loss", record, &losses), chart("Accuracy (%)", record, &accuracy)];
    charts.into_iter().flatten().collect()
}

fn chart(title: &'static str, record: &TrainingRecord, series: &[Series]) -> Option<Chart> {
    let all = series.iter().flat_map(|(_, value)| record.epochs.iter().filter_map(value));
    let axis = Axis::covering(all.clone().reduce(f64::min)?, all.reduce(f64::max)?);
    let epochs = record.epochs.len();
    // Each epoch is in the middle of an equal band, which gives a lone one a place too.
    let x = |epoch: usize| 100.0 * (epoch as f64 - 0.5) / epochs as f64;

    let curves = series.iter().map(|&(name, value)| {
        let points = (1..).zip(&record.epochs).filter_map(|(epoch, measured)| {
            let value = value(measured)?;
            Some(Point { x: x(epoch), y: axis.y(value), epoch, value })
        });
        Curve { name, points: points.collect() }
    });
    let stride = round_step(epochs as f64 / (2.0 * INTERVALS)).max(1.0) as usize;
    let epoch_ticks = (stride..=epochs).step_by(stride);
    let epoch_ticks = epoch_ticks.map(|epoch| Tick { position: x(epoch), text: epoch.to_string() });
    Some(Chart {
        title,
        curves: curves.filter(|curve| !curve.points.is_empty()).collect(),
        epoch_ticks: epoch_ticks.collect(),
        value_ticks: axis.ticks(),
        kept_x: (1..=epochs).contains(&record.kept_epoch).then(|| x(record.kept_epoch)),
    })
}

/// Runs between two multiples of a round step.
struct Axis {
    low: f64,
    step: f64,
    steps: u8,
}

impl Axis {
    fn covering(least: f64, most: f64) -> Self {
        // A flat curve should look flat, and not have its noise magnified.
        let narrowest_span = 0.05 * most.max(1.0);
        let step = round_step((most - least).max(narrowest_span) / INTERVALS);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step).ceil() as u8).max(1) }
    }

    fn y(&self, value: f64) -> f64 {
        100.0 - 100.0 * (value - self.low) / (self.step * f64::from(self.steps))
    }

    fn ticks(&self) -> Vec<Tick> {
        let decimals = (-self.step.log10()).ceil() as usize;
        let values = (0..=self.steps).map(|index| self.low + self.step * f64::from(index));
        values.map(|at| Tick { position: self.y(at), text: format!("{at:.decimals$}") }).collect()
    }
}

/// The least of 1, 2 and 5 times a power of ten that reaches `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|multiple| multiple * power);
    steps.into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(least: f64, most: f64) -> Vec<String> {
        Axis::covering(least, most).ticks().into_iter().map(|tick| tick.text).collect()
    }

    #[test]
    fn an_axis_covers_its_values_in_round_steps() {
        assert_eq!(ticks(0.13, 2.2), ["0.0", "0.5", "1.0", "1.5", "2.0", "2.5"]);
        assert_eq!(ticks(71.0, 93.4), ["70", "75", "80", "85", "90", "95"]);
    }

    #[test]
    fn a_flat_curve_still_has_an_axis() {
        assert_eq!(ticks(0.0, 0.0), ["0.00", "0.01"]);
        assert_eq!(ticks(73.78, 73.78), ["73", "74"]);
    }
}
