//! The figures that sum up an evaluation, as a list for tables and comparisons.

use std::fmt;

use crate::Evaluation;

/// Displays as a heading, such as "Macro F1".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Accuracy,
    MacroF1,
    MicroF1,
    WeightedF1,
    CalibrationError,
    Coverage,
    PrecisionWhenAnswering,
    OutOfScopeRecall,
    OutOfScopeRecallAt5PercentRefused,
    AveragePrecision,
    RankingLoss,
    TopPrecision(usize),
    TopRecall(usize),
    ParentAccuracy,
    ParentMacroF1,
    ParentMicroF1,
    ParentWeightedF1,
}

impl Figure {
    /// Its name in JSON, such as `macro_f1`.
    pub fn key(self) -> String {
        self.to_string().to_lowercase().replace([' ', '-'], "_").replace('%', "_percent")
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accuracy => "Accuracy",
            Self::MacroF1 => "Macro F1",
            Self::MicroF1 => "Micro F1",
            Self::WeightedF1 => "Weighted F1",
            Self::CalibrationError => "Calibration error",
            Self::Coverage => "Coverage",
            Self::PrecisionWhenAnswering => "Precision when answering",
            Self::OutOfScopeRecall => "Out-of-scope recall",
            Self::OutOfScopeRecallAt5PercentRefused => "Out-of-scope recall at 5% refused",
            Self::AveragePrecision => "Average precision",
            Self::RankingLoss => "Ranking loss",
            Self::TopPrecision(k) => return f.pad(&format!("Top-{k} precision")),
            Self::TopRecall(k) => return f.pad(&format!("Top-{k} recall")),
            Self::ParentAccuracy => "Parent accuracy",
            Self::ParentMacroF1 => "Parent macro F1",
            Self::ParentMicroF1 => "Parent micro F1",
            Self::ParentWeightedF1 => "Parent weighted F1",
        })
    }
}

impl Evaluation {
    /// Every figure that is not about one label, in the order to show them.
    pub fn figures(&self) -> Vec<(Figure, f64)> {
        if self.rows == 0 {
            return self.confidence_figures().collect();
        }
        let mut figures = vec![
            (Figure::Accuracy, self.accuracy),
            (Figure::MacroF1, self.macro_f1),
            (Figure::MicroF1, self.micro_f1),
            (Figure::WeightedF1, self.weighted_f1),
        ];
        figures.extend(self.confidence_figures());
        if let Some(parents) = &self.parents {
            figures.extend([
                (Figure::ParentAccuracy, parents.accuracy),
                (Figure::ParentMacroF1, parents.macro_f1),
                (Figure::ParentMicroF1, parents.micro_f1),
                (Figure::ParentWeightedF1, parents.weighted_f1),
            ]);
        }
        let ranking = &self.ranking;
        figures.push((Figure::AveragePrecision, ranking.average_precision));
        figures.push((Figure::RankingLoss, ranking.ranking_loss));
        figures.extend(ranking.top_k.map(|top| (Figure::TopPrecision(top.k), top.precision)));
        figures.extend(ranking.top_k.map(|top| (Figure::TopRecall(top.k), top.recall)));
        figures
    }

    /// The figures of calibration and abstention that the data has the rows for.
    pub(crate) fn confidence_figures(&self) -> impl Iterator<Item = (Figure, f64)> {
        let in_force = self.abstention.in_force;
        let at_5_percent = self.abstention.at_5_percent_refused.map(|at| at.out_of_scope_recall);
        let figures = [
            (Figure::CalibrationError, self.calibration.error),
            (Figure::Coverage, in_force.coverage),
            (Figure::PrecisionWhenAnswering, in_force.precision_when_answering),
            (Figure::OutOfScopeRecall, in_force.out_of_scope_recall),
            (Figure::OutOfScopeRecallAt5PercentRefused, at_5_percent),
        ];
        figures.into_iter().filter_map(|(figure, value)| Some((figure, value?)))
    }
}
