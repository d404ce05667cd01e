//! From logits to probabilities.

use intent_model::{Calibration, Head};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{MaxNum, Sigmoid, Softmax};

/// The most probability that an unfamiliar query gives up to an even guess. Many such queries are
/// of a known intent after all, so more would leave the model less confident than it is accurate.
const MOST_DOUBT: f32 = 0.5;

/// Turns logits into probabilities in place. A background changes no label's rank.
pub fn to_probabilities(logits: &mut [f32], head: Head, calibration: &Calibration) {
    let sharpness = calibration.temperature.recip();
    logits.iter_mut().for_each(|logit| *logit *= sharpness);
    match (head, calibration.background) {
        (Head::Sigmoid, _) => Sigmoid {}.map_mut(logits),
        (Head::Softmax, None) => _ = Softmax::new_mut(logits).dispatch(),
        (Head::Softmax, Some(background)) => {
            let doubt = MOST_DOUBT / (1.0 + (familiarity(logits) - background).exp());
            let guess = doubt / logits.len() as f32;
            logits.iter_mut().for_each(|share| *share = *share * (1.0 - doubt) + guess);
        }
    }
}

/// Applies softmax in place, and returns the log of its divisor. That is the negated energy of
/// Liu and others (2020), which tells unknown intents better than the top probability does.
pub fn familiarity(logits: &mut [f32]) -> f32 {
    let highest = MaxNum::new(logits).dispatch();
    highest - MaxNum::new(Softmax::new_mut(logits).dispatch()).dispatch().ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probabilities(level: f32, background: Option<f32>) -> [f32; 2] {
        let mut logits = [0.9f32, 0.1].map(|share| 2.0 * (share.ln() + level));
        let calibration = Calibration { temperature: 2.0, background, thresholds: Vec::new() };
        to_probabilities(&mut logits, Head::Softmax, &calibration);
        logits.map(|probability| (probability * 1000.0).round() / 1000.0)
    }

    #[test]
    fn low_logits_move_towards_an_even_guess_only_with_a_background() {
        assert_eq!(probabilities(-100.0, None), [0.9, 0.1]);
        assert_eq!(probabilities(100.0, Some(3.0)), [0.9, 0.1]);
        assert_eq!(probabilities(3.0, Some(3.0)), [0.8, 0.2]);
        assert_eq!(probabilities(-100.0, Some(3.0)), [0.7, 0.3]);
    }
}
