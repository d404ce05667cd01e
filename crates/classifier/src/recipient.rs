//! Replies are handed over as they are made, so no list of them is ever built.

use intent_model::{ExecutorError, Features, Wanted};

use crate::{Assessment, Classifier, Options, QueryError, Reply};

pub struct Answer<'a> {
    pub reply: Reply<'a>,
    pub features: &'a Features,
    /// Only for a recipient that needs it.
    pub assessment: Option<Assessment<'a>>,
}

/// Takes one request's answers, on whichever thread made them.
pub trait Recipient {
    type Error: From<ExecutorError>;

    /// Called once for each query, in order, until it fails.
    fn receive(&mut self, answer: Result<Answer<'_>, QueryError>) -> Result<(), Self::Error>;

    /// Whether it reads every probability, or the query's vector, which costs more than a reply.
    fn needs_assessments(&self) -> bool {
        false
    }
}

impl Classifier {
    /// As [`Self::classify_each`], for a [`Recipient`].
    pub fn deliver<R: Recipient>(
        &self,
        queries: &[impl AsRef<str>],
        options: &Options,
        recipient: &mut R,
    ) -> Result<(), R::Error> {
        let wanted = self.wanted_by(recipient, options);
        self.for_each(
            queries.iter().map(AsRef::as_ref),
            options.limits,
            wanted,
            |query, assessment| self.hand_over(query, assessment, options, recipient),
        )
    }

    pub(crate) fn wanted_by(&self, recipient: &impl Recipient, options: &Options) -> Wanted {
        if recipient.needs_assessments() { Wanted::Everything } else { self.wanted(options) }
    }

    pub(crate) fn hand_over<R: Recipient>(
        &self,
        query: &str,
        assessment: Result<Assessment<'_>, QueryError>,
        options: &Options,
        recipient: &mut R,
    ) -> Result<(), R::Error> {
        let reply = self.reply(query, assessment, options)?;
        let is_needed = recipient.needs_assessments();
        recipient.receive(reply.and_then(|reply| {
            let assessment = assessment?;
            let features = assessment.features;
            Ok(Answer { reply, features, assessment: is_needed.then_some(assessment) })
        }))
    }
}
