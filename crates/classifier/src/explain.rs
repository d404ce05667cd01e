//! How much each token of a query counts.

use crate::{Assessment, Classifier, ClassifyError, Limits, QueryError, TokenWeight};

/// Leaving each token out costs the square of the query's length.
pub const MAX_EXPLAINED_TOKENS: usize = 64;

impl Classifier {
    /// Attention, if the network has it and no rule overrode it. Otherwise, how far the top
    /// label's probability falls without the token.
    pub(crate) fn explain(
        &self,
        query: &str,
        assessment: &Assessment<'_>,
    ) -> Result<Vec<TokenWeight>, ClassifyError> {
        let characters: Vec<char> = query.chars().collect();
        let mut tokens = attended_spans(&characters, assessment);
        if assessment.attention.is_empty() || !assessment.features.forced().is_empty() {
            self.weigh_by_omission(&characters, assessment, &mut tokens)?;
        }
        // Attention can overflow and still leave finite logits, which JSON would show as null.
        if tokens.iter().any(|token| !token.weight.is_finite()) {
            return Err(QueryError::NotFinite.into());
        }
        Ok(tokens)
    }

    fn weigh_by_omission(
        &self,
        query: &[char],
        assessment: &Assessment<'_>,
        tokens: &mut [TokenWeight],
    ) -> Result<(), ClassifyError> {
        if tokens.len() > MAX_EXPLAINED_TOKENS {
            return Err(QueryError::TooLongToExplain { tokens: tokens.len() }.into());
        }
        let Some(top) = assessment.top().map(|label| label.index()) else {
            return Ok(());
        };
        // The text is read again, since tags and rules may change with a token gone.
        let without = |token: &TokenWeight| {
            String::from_iter(query[..token.start].iter().chain(&[' ']).chain(&query[token.end..]))
        };
        let shortened = Vec::from_iter(tokens.iter().map(without));
        let mut tokens = tokens.iter_mut();
        self.assess_each(shortened.iter().map(String::as_str), Limits::NONE, |_, without| {
            let remaining = without?.probabilities.get(top).copied().unwrap_or(0.0);
            if let Some(token) = tokens.next() {
                token.weight = assessment.probabilities[top] - remaining;
            }
            Ok(())
        })
    }
}

/// The tokens with their attention, if any. Those that come from one character, as the three of
/// `½` do, are joined.
fn attended_spans(query: &[char], assessment: &Assessment<'_>) -> Vec<TokenWeight> {
    let mut spans: Vec<TokenWeight> = Vec::with_capacity(assessment.tokens.len());
    for (index, token) in assessment.tokens.iter().enumerate() {
        let (mut start, end) = (token.start, token.end);
        let mut weight = assessment.attention.get(index).copied().unwrap_or(0.0);
        if let Some(overlapped) = spans.pop_if(|last| last.end > start) {
            (start, weight) = (overlapped.start, weight + overlapped.weight);
        }
        spans.push(TokenWeight { text: query[start..end].iter().collect(), start, end, weight });
    }
    spans
}
