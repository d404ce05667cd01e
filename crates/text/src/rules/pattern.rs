//! Rewrites a rule's pattern to run over normalised text with its token boundaries marked.
//!
//! A regular expression cannot call the segmenter, so the searched text carries a line break at
//! every boundary. Each character of a pattern may skip one, and "at a token boundary" becomes the
//! ordinary assertion "at the start of a line".

use std::collections::BTreeSet;

use icu_normalizer::ComposingNormalizer;
use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition},
};

use crate::normalise::{is_space, normalise};

/// Normalised text holds no control characters, so this cannot be mistaken for part of a query.
pub(super) const BOUNDARY: u8 = b'\n';
const AT_BOUNDARY: Look = Look::StartLF;

/// Classes up to this size were spelt out by the rule's author, and are normalised like literals.
/// Larger ones, such as `\w` or `[^a]`, are taken to describe the normalised text.
const MAX_SPELT_OUT_CLASS: usize = 256;

pub(super) fn parse(source: &str) -> Result<Hir, String> {
    // Ignoring case parts a letter from a combining accent, so compose them first.
    let source = ComposingNormalizer::new_nfc().normalize(source);
    let parsed = ParserBuilder::new().case_insensitive(true).build().parse(&source);
    let pattern = rewrite(&parsed.map_err(describe)?)?;
    if normalise(&source).is_empty() || pattern.properties().maximum_len() == Some(0) {
        return Err("it holds no text to match".to_owned());
    }
    if pattern.properties().minimum_len() == Some(0) {
        return Err(
            "all of it is optional, so it would match every query; to mean that, write `.+`"
                .to_owned(),
        );
    }
    Ok(Hir::concat(vec![pattern, Hir::look(AT_BOUNDARY)]))
}

/// The cause on one line, without the parser's drawing of the pattern.
fn describe(error: regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    }
}

/// Recursion is bounded by the parser's limit on nesting.
fn rewrite(pattern: &Hir) -> Result<Hir, String> {
    let rewrite_all = |parts: &[Hir]| parts.iter().map(rewrite).collect::<Result<Vec<_>, _>>();
    Ok(match pattern.kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => {
            text(&normalise_fragment(&String::from_utf8_lossy(&literal.0)))
        }
        HirKind::Class(Class::Unicode(members)) => class(members.clone()),
        HirKind::Class(Class::Bytes(members)) => {
            members.to_unicode_class().map_or_else(Hir::fail, class)
        }
        HirKind::Look(look) => Hir::look(assertion(*look)?),
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(rewrite(&repetition.sub)?))
        }
        HirKind::Capture(group) => rewrite(&group.sub)?,
        HirKind::Concat(parts) => Hir::concat(rewrite_all(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(rewrite_all(parts)?),
    })
}

fn assertion(look: Look) -> Result<Look, String> {
    match look {
        Look::Start | Look::StartLF | Look::StartCRLF => Ok(Look::Start),
        Look::End | Look::EndLF | Look::EndCRLF => Ok(Look::End),
        Look::WordAsciiNegate | Look::WordUnicodeNegate => Err(r"`\B` is not supported".to_owned()),
        _ => Ok(AT_BOUNDARY),
    }
}

fn class(mut members: ClassUnicode) -> Hir {
    let chars = || members.iter().flat_map(|range| range.start()..=range.end());
    if chars().nth(MAX_SPELT_OUT_CLASS).is_none() {
        let spellings: BTreeSet<_> =
            chars().map(|c| normalise_fragment(c.encode_utf8(&mut [0; 4]))).collect();
        return Hir::alternation(spellings.iter().map(|spelling| text(spelling)).collect());
    }
    members
        .difference(&ClassUnicode::new([ClassUnicodeRange::new(BOUNDARY.into(), BOUNDARY.into())]));
    then_any_boundary(Hir::class(Class::Unicode(members)))
}

fn text(normalised: &str) -> Hir {
    let character = |c: char| then_any_boundary(Hir::literal(c.to_string().into_bytes()));
    Hir::concat(normalised.chars().map(character).collect())
}

fn then_any_boundary(character: Hir) -> Hir {
    let sub = Box::new(Hir::literal([BOUNDARY]));
    let boundary = Hir::repetition(Repetition { min: 0, max: Some(1), greedy: true, sub });
    Hir::concat(vec![character, boundary])
}

/// Normalises part of a phrase, where a space at either end still counts.
fn normalise_fragment(fragment: &str) -> String {
    let mut normalised = normalise(fragment);
    if fragment.starts_with(is_space) {
        normalised.insert(0, ' ');
    }
    if fragment.ends_with(is_space) && !normalised.ends_with(' ') {
        normalised.push(' ');
    }
    normalised
}
