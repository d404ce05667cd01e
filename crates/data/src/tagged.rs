//! Reads sentences of tagged tokens, from CoNLL-U or from a token and a tag a line.

use std::path::Path;

use crate::error::{DataError, Fault, Problem};
use crate::input::Input;
use crate::location::Source;

const CONLLU_COLUMNS: usize = 10;

/// What a corpus's tags are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CorpusKind {
    PartOfSpeech,
    /// `O`, `B-type` and `I-type`, where every entity starts with `B-`.
    Entity,
}

/// Sentences to train a tagger on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaggedCorpus {
    pub kind: CorpusKind,
    /// Tokens with their tags. No sentence is empty.
    pub sentences: Vec<Vec<(String, String)>>,
}

/// Reads the universal parts of speech of a CoNLL-U file, or the last column of any other.
pub fn read_tagged(path: &Path) -> Result<TaggedCorpus, DataError> {
    let read = || parse(&Input::open(path)?.into_text()?);
    read().map_err(|fault| fault.within(&Source::of(path)))
}

fn parse(text: &str) -> Result<TaggedCorpus, Fault> {
    let form = Form::of(text)?;
    let mut sentences = vec![];
    let mut sentence: Vec<(String, String)> = vec![];
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        match Line::of(line) {
            Line::Comment => {}
            Line::Break if sentence.is_empty() => {}
            Line::Break => sentences.push(std::mem::take(&mut sentence)),
            Line::Token(fields) => {
                let previous_tag = sentence.last().map(|(_, tag)| tag.as_str());
                let token =
                    form.token(&fields, previous_tag).map_err(|problem| problem.at(number))?;
                sentence.extend(token);
            }
        }
    }
    Ok(TaggedCorpus { kind: form.kind, sentences })
}

enum Line<'a> {
    Break,
    Comment,
    Token(Vec<&'a str>),
}

impl<'a> Line<'a> {
    fn of(line: &'a str) -> Self {
        let line = line.trim();
        // Where tabs separate the fields, a token may hold a space.
        let fields: Vec<_> = if line.contains('\t') {
            line.split('\t').map(str::trim).filter(|field| !field.is_empty()).collect()
        } else {
            line.split_ascii_whitespace().collect()
        };
        match fields[..] {
            [] | ["-DOCSTART-", ..] => Self::Break,
            // `#` and `#hashtag` are tokens too.
            [first, .., last]
                if first.starts_with('#')
                    && !first.starts_with("# ")
                    && (line.contains('\t') || is_entity_tag(last)) =>
            {
                Self::Token(fields)
            }
            [first, ..] if first.starts_with('#') => Self::Comment,
            _ => Self::Token(fields),
        }
    }
}

/// Which fields of a line hold the token and its tag.
struct Form {
    kind: CorpusKind,
    columns: usize,
    token: usize,
    tag: usize,
}

impl Form {
    const SAMPLE_TOKENS: usize = 1000;

    /// Goes by what most lines do, so that a bad line is named as such.
    fn of(text: &str) -> Result<Self, Problem> {
        let tokens = text.lines().filter_map(|line| match Line::of(line) {
            Line::Token(fields) => Some(fields),
            _ => None,
        });
        let mut sample: Vec<_> = tokens.take(Self::SAMPLE_TOKENS).collect();
        sample.sort_by_key(Vec::len);
        let columns = sample.get(sample.len() / 2).ok_or(Problem::NoRows)?.len().max(2);
        let most = |test: fn(&[&str]) -> bool| {
            sample.iter().filter(|fields| test(fields)).count() * 2 > sample.len()
        };
        let is_numbered = columns > 2 && most(|fields| fields[0].parse::<u32>().is_ok());
        let has_outside_tag = sample.iter().any(|fields| matches!(fields[..], [_, .., "O"]));

        let (kind, tag) = if columns == CONLLU_COLUMNS && is_numbered {
            (CorpusKind::PartOfSpeech, 3)
        } else if columns > 2
            || has_outside_tag
            || most(|fields| is_entity_tag(fields[fields.len() - 1]))
        {
            (CorpusKind::Entity, columns - 1)
        } else {
            (CorpusKind::PartOfSpeech, 1)
        };
        Ok(Self { kind, columns, token: usize::from(is_numbered), tag })
    }

    fn token(
        &self,
        fields: &[&str],
        previous_tag: Option<&str>,
    ) -> Result<Option<(String, String)>, Problem> {
        if fields.len() != self.columns {
            return Err(Problem::TokenColumns { found: fields.len(), expected: self.columns });
        }
        // In CoNLL-U, `1-2` spans words that follow, and `1.1` is a word left unsaid.
        if self.columns == CONLLU_COLUMNS && fields[0].contains(['-', '.']) {
            return Ok(None);
        }
        let written = fields[self.tag];
        let (tag, expected) = match self.kind {
            CorpusKind::Entity => (as_bio(written, previous_tag), "O, B-type or I-type"),
            CorpusKind::PartOfSpeech => {
                ((written != "_").then(|| written.to_owned()), "a part of speech")
            }
        };
        let tag = tag.ok_or_else(|| Problem::InvalidTag { found: written.to_owned(), expected })?;
        Ok(Some((fields[self.token].to_owned(), tag)))
    }
}

fn is_entity_tag(tag: &str) -> bool {
    as_bio(tag, None).is_some()
}

/// Respells a tag of the IOB1, BIOES or BILOU scheme as BIO.
fn as_bio(tag: &str, previous: Option<&str>) -> Option<String> {
    if tag == "O" {
        return Some(tag.to_owned());
    }
    let (position, entity) = tag.split_once('-').filter(|(_, entity)| !entity.is_empty())?;
    let continues = previous.and_then(|previous| previous.get(2..)) == Some(entity);
    match position {
        "I" | "E" | "L" | "M" if continues => Some(format!("I-{entity}")),
        "I" | "E" | "L" | "M" | "B" | "S" | "U" => Some(format!("B-{entity}")),
        _ => None,
    }
}
