//! Splits normalised text into tokens.
//!
//! - A run of letters is a word. It may hold an apostrophe between letters: `what's`.
//! - A run of digits is a number. It may hold `.` or `,` between digits: `1,000.5`.
//! - Every other visible character is a token of its own, as is each Han or kana character.
//! - A combining mark stays with the character before it.

use std::{iter, ops::Range};

use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup, Script},
};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Mark,
    Single,
}

/// The byte range of each token of `normalised`.
pub(crate) fn segment(normalised: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    iter::from_fn(move || {
        let start = end + usize::from(normalised.as_bytes().get(end) == Some(&b' '));
        end = start + first_token_length(&normalised[start..])?;
        Some(start..end)
    })
}

fn first_token_length(text: &str) -> Option<usize> {
    // Nearly every token is plain letters, up to a space or the end.
    let letters = text.bytes().take_while(u8::is_ascii_lowercase).count();
    if letters > 0 && text.as_bytes().get(letters).is_none_or(|&next| next == b' ') {
        return Some(letters);
    }
    let mut chars = text.char_indices();
    let run = class(chars.next()?.1);
    while let Some((at, c)) = chars.next() {
        let continues = match (run, c) {
            (Class::Letter, '\'') | (Class::Digit, '.' | ',') => {
                chars.next().is_some_and(|(_, next)| class(next) == run)
            }
            (Class::Single, _) => class(c) == Class::Mark,
            _ => [run, Class::Mark].contains(&class(c)),
        };
        if !continues {
            return Some(at);
        }
    }
    Some(text.len())
}

#[inline]
fn class(c: char) -> Class {
    match c {
        'a'..='z' => Class::Letter,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' => Class::Single,
        _ => class_beyond_ascii(c),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    if GeneralCategoryGroup::Letter.contains(category) && !is_written_without_spaces(c) {
        Class::Letter
    } else if category == GeneralCategory::DecimalNumber {
        Class::Digit
    } else if GeneralCategoryGroup::Mark.contains(category) {
        Class::Mark
    } else {
        Class::Single
    }
}

pub fn is_written_without_spaces(c: char) -> bool {
    // Both kana share the long-vowel sign, so Unicode gives it to neither script.
    c == 'ー' || matches!(script(c), Script::Han | Script::Hiragana | Script::Katakana)
}

pub(crate) fn is_han(c: char) -> bool {
    script(c) == Script::Han
}

pub(crate) fn is_mark(c: char) -> bool {
    class(c) == Class::Mark
}

fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}
