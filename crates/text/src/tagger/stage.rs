//! The pipeline stage that runs a tagger.

use super::{Tagger, TaggerKind, corpus::entity_type};
use crate::{TagId, TextError, Tokens, tags::TagNumbering};

pub(crate) struct TaggerStage {
    tagger: Tagger,
    /// `B-` and `I-` labels share their type's tag, and `O` has none.
    tag_of_label: Vec<Option<TagId>>,
}

impl TaggerStage {
    pub fn new(tagger: &Tagger, numbering: &mut TagNumbering) -> Result<Self, TextError> {
        let tags = tagger.labels.iter().map(|label| match tagger.kind {
            TaggerKind::PartOfSpeech => numbering.part_of_speech(label).map(Some),
            TaggerKind::Entity => entity_type(label).map(|name| numbering.entity(name)).transpose(),
        });
        Ok(Self { tagger: tagger.clone(), tag_of_label: tags.collect::<Result<_, _>>()? })
    }

    /// Gives each token the tag of its first piece, unless it has one of this kind already.
    pub fn tag(&self, tokens: &mut Tokens) {
        let Tokens { normalised, spans, tagger_workspace: workspace, .. } = tokens;
        workspace.sentence.fill(normalised.text(), spans.iter().map(|span| span.bytes.clone()));
        self.tagger.predict(workspace);
        for span in spans {
            let label = workspace.labels[workspace.sentence.piece_from(span.bytes.start)];
            let slot = match self.tagger.kind {
                TaggerKind::PartOfSpeech => &mut span.tags.part_of_speech,
                TaggerKind::Entity => &mut span.tags.entity,
            };
            *slot = slot.or(self.tag_of_label[usize::from(label)]);
        }
    }
}
