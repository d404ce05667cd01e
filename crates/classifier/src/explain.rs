//! How much each token of a query counts.

use crate::{Assessment, Classifier, ClassifyError, Limits, QueryError, TokenWeight};

/// Leaving each token out costs the square of the query's length.
pub const MAX_EXPLAINED_TOKENS: usize = 64;

impl Classifier {
    /// Attention if the network has it. Otherwise, how far the top label's
    /// probability falls without the token.
    pub(crate) fn explain(
        &self,
        query: &str,
        assessment: &Assessment<'_>,
    ) -> Result<Vec<TokenWeight>, ClassifyError> {
        let characters: Vec<char> = query.chars().collect();
        let weights = if assessment.attention.is_empty() {
            self.effects_of_omission(&characters, assessment)?
        } else {
            assessment.attention.to_vec()
        };
        let tokens = assessment.tokens.iter().zip(weights).map(|(token, weight)| {
            let (start, end) = (token.start, token.end);
            TokenWeight { text: characters[start..end].iter().collect(), start, end, weight }
        });
        Ok(tokens.collect())
    }

    fn effects_of_omission(
        &self,
        query: &[char],
        assessment: &Assessment<'_>,
    ) -> Result<Vec<f32>, ClassifyError> {
        let tokens = assessment.tokens.len();
        if tokens > MAX_EXPLAINED_TOKENS {
            return Err(QueryError::TooLongToExplain { tokens }.into());
        }
        let Some(top) = assessment.top().map(|label| label.index()) else {
            return Ok(Vec::new());
        };
        // The text is read again, since tags and rules may change with a token gone.
        let shortened: Vec<String> = (assessment.tokens.iter())
            .map(|token| {
                query[..token.start].iter().chain(&[' ']).chain(&query[token.end..]).collect()
            })
            .collect();
        let mut effects = Vec::with_capacity(tokens);
        self.assess_each(shortened.iter().map(String::as_str), Limits::NONE, |_, without| {
            let remaining = without?.probabilities.get(top).copied().unwrap_or(0.0);
            effects.push(assessment.probabilities[top] - remaining);
            Ok::<_, ClassifyError>(())
        })?;
        Ok(effects)
    }
}
