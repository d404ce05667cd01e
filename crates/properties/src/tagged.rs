//! Tagged corpora, and the taggers that they train. The input is a corpus in any form.

use intent_data::{CorpusKind, TaggedCorpus, read_tagged};
use intent_text::{Pipeline, Tagger, TaggerKind, TextSettings};

use crate::file::read_however_saved;
use crate::text::tokenize;

pub fn check(input: &[u8]) {
    let Some(TaggedCorpus { kind, sentences }) = read_however_saved(input, read_tagged) else {
        return;
    };
    assert!(sentences.iter().all(|sentence| !sentence.is_empty()));
    let kind = match kind {
        CorpusKind::PartOfSpeech => TaggerKind::PartOfSpeech,
        CorpusKind::Entity => {
            sentences.iter().for_each(|sentence| check_bio(sentence));
            TaggerKind::Entity
        }
    };
    let Ok(tagger) = Tagger::train(kind, &sentences, 1, 0) else { return };
    assert!((0.0..=1.0).contains(&tagger.score(&sentences).accuracy));
    let stored = serde_json::to_vec(&tagger).unwrap();
    assert_eq!(serde_json::from_slice::<Tagger>(&stored).unwrap(), tagger);

    let settings = TextSettings { taggers: vec![tagger], ..TextSettings::default() };
    let tokens = tokenize(&Pipeline::new(&settings).unwrap(), &String::from_utf8_lossy(input));
    assert!(kind == TaggerKind::Entity || tokens.iter().all(|token| !token.tags.is_empty()));
}

/// Whatever the file's scheme, `I-` only continues an entity of its own type.
fn check_bio(sentence: &[(String, String)]) {
    let mut open = None;
    for (_, tag) in sentence {
        open = match tag.split_once('-') {
            None if tag == "O" => None,
            Some(("B", entity)) => Some(entity),
            Some(("I", entity)) if open == Some(entity) => open,
            _ => panic!("{tag:?} after {open:?}"),
        };
    }
}
