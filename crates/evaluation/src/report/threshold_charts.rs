//! Lays out the plots of reliability, and of precision against coverage.

use super::chart::{Axis, Chart, Curve, Mark, Point};
use crate::display::{Grouped, Percent};
use crate::{Abstention, Bin, Evaluation, OperatingPoint, Reliability};

/// Leaves out a chart that has nothing to plot.
pub(super) fn charts(evaluation: &Evaluation) -> Vec<Chart> {
    let charts = [reliability(&evaluation.calibration), precision(&evaluation.abstention)];
    charts.into_iter().flatten().collect()
}

fn reliability(reliability: &Reliability) -> Option<Chart> {
    reliability.error?;
    let axis = Axis::covering(0.0, 100.0);
    let point = |probability: f64, accuracy: f64, tip| Point {
        x: axis.x(100.0 * probability),
        y: axis.y(100.0 * accuracy),
        tip,
    };
    let ideal = [0.0, 1.0].map(|share| point(share, share, "ideal".into()));
    let measured =
        reliability.bins.iter().map(|&Bin { claims, mean_probability, accuracy, .. }| {
            let [probability, right] = [mean_probability, accuracy].map(f64::percent);
            let tip = format!("probability {probability}: {right} right, of {}", claims.grouped());
            point(mean_probability, accuracy, tip)
        });
    Some(Chart {
        title: "Reliability: right (%)",
        x_title: "probability (%)",
        curves: vec![
            Curve { name: "ideal", points: ideal.into() },
            Curve { name: "measured", points: measured.collect() },
        ],
        x_ticks: axis.ticks(Axis::x),
        y_ticks: axis.ticks(Axis::y),
        mark: None,
    })
}

fn precision(abstention: &Abstention) -> Option<Chart> {
    let all = abstention.curve.iter().chain([&abstention.in_force]).filter_map(percentages);
    let x_axis = up_to_100(all.clone().map(|(coverage, _)| coverage))?;
    let y_axis = up_to_100(all.map(|(_, precision)| precision))?;
    let point = |at: &OperatingPoint| {
        let (coverage, precision) = percentages(at)?;
        let tip = format!("{}: coverage {coverage:.1}%, precision {precision:.1}%", name(at));
        Some(Point { x: x_axis.x(coverage), y: y_axis.y(precision), tip })
    };
    let points = abstention.curve.iter().filter_map(point).collect();
    let mark = point(&abstention.in_force).map(|point| Mark {
        x: point.x,
        text: name(&abstention.in_force),
        point: Some(point),
    });
    Some(Chart {
        title: "Precision when answering (%)",
        x_title: "coverage (%)",
        curves: vec![Curve { name: "thresholds", points }],
        x_ticks: x_axis.ticks(Axis::x),
        y_ticks: y_axis.ticks(Axis::y),
        mark,
    })
}

/// Coverage, then precision.
fn percentages(at: &OperatingPoint) -> Option<(f64, f64)> {
    Some((100.0 * at.coverage?, 100.0 * at.precision_when_answering?))
}

fn up_to_100(values: impl Iterator<Item = f64>) -> Option<Axis> {
    // An axis that started at 100 would have to run past it.
    Some(Axis::covering(values.reduce(f64::min)?.min(99.0), 100.0))
}

fn name(at: &OperatingPoint) -> String {
    at.threshold.map_or("own thresholds".into(), |threshold| format!("threshold {threshold:.3}"))
}
