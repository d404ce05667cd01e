//! A line chart, ready to draw. Positions are percentages of the plot, from its top left.

/// About how many intervals an axis is cut into.
pub(super) const INTERVALS: f64 = 5.0;

pub(super) struct Chart {
    pub title: &'static str,
    pub x_title: &'static str,
    pub curves: Vec<Curve>,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub mark: Option<Mark>,
}

pub(super) struct Curve {
    /// Also its class in the style sheet.
    pub name: &'static str,
    pub points: Vec<Point>,
}

pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    /// Shown under the pointer.
    pub tip: String,
}

pub(super) struct Tick {
    pub position: f64,
    pub text: String,
}

/// An upright line through the place that the model chose.
pub(super) struct Mark {
    pub x: f64,
    pub text: String,
    pub point: Option<Point>,
}

impl Mark {
    /// Which part of the text lies on the line, so that none of it leaves the plot.
    pub fn anchor(&self) -> &'static str {
        match self.x {
            ..15.0 => "start",
            85.0.. => "end",
            _ => "middle",
        }
    }
}

/// Runs between two multiples of a round step.
pub(super) struct Axis {
    low: f64,
    step: f64,
    steps: u8,
}

impl Axis {
    pub fn covering(least: f64, most: f64) -> Self {
        // A flat curve should look flat, and not have its noise magnified.
        let narrowest_span = 0.05 * most.max(1.0);
        let step = round_step((most - least).max(narrowest_span) / INTERVALS);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step).ceil() as u8).max(1) }
    }

    pub fn x(&self, value: f64) -> f64 {
        100.0 * (value - self.low) / (self.step * f64::from(self.steps))
    }

    pub fn y(&self, value: f64) -> f64 {
        100.0 - self.x(value)
    }

    /// `place` is [`Self::x`] or [`Self::y`].
    pub fn ticks(&self, place: fn(&Self, f64) -> f64) -> Vec<Tick> {
        let decimals = (-self.step.log10()).ceil() as usize;
        let values = (0..=self.steps).map(|index| self.low + self.step * f64::from(index));
        values
            .map(|at| Tick { position: place(self, at), text: format!("{at:.decimals$}") })
            .collect()
    }
}

/// The least of 1, 2 and 5 times a power of ten that reaches `rough`.
pub(super) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|multiple| multiple * power);
    steps.into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(least: f64, most: f64) -> Vec<String> {
        Axis::covering(least, most).ticks(Axis::y).into_iter().map(|tick| tick.text).collect()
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
