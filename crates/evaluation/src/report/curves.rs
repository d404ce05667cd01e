//! Lays out the learning curves.

use intent_model::{EpochRecord, TrainingRecord};

use super::chart::{Axis, Chart, Curve, INTERVALS, Mark, Point, Tick, round_step};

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
            let tip = format!("{name}, epoch {epoch}: {value:.3}");
            Some(Point { x: x(epoch), y: axis.y(value), tip })
        });
        Curve { name, points: points.collect() }
    });
    let stride = round_step(epochs as f64 / (2.0 * INTERVALS)).max(1.0) as usize;
    let epoch_ticks = (stride..=epochs).step_by(stride);
    let epoch_ticks = epoch_ticks.map(|epoch| Tick { position: x(epoch), text: epoch.to_string() });
    let kept = Some(record.kept_epoch).filter(|epoch| (1..=epochs).contains(epoch));
    Some(Chart {
        title,
        x_title: "epoch",
        curves: curves.filter(|curve| !curve.points.is_empty()).collect(),
        x_ticks: epoch_ticks.collect(),
        y_ticks: axis.ticks(Axis::y),
        mark: kept.map(|epoch| Mark { x: x(epoch), text: "kept".into(), point: None }),
    })
}
