//! How every report looks, and writes numbers and users' text. Askama escapes whatever the
//! methods return.

pub const STYLE: &str = include_str!("../templates/report.css");

/// More than any real query, and little enough that a pasted document cannot swamp the page.
const SHOWN_CHARACTERS: usize = 200;

pub trait Percent {
    fn percent(self) -> String;
}

impl Percent for f64 {
    fn percent(self) -> String {
        format!("{:.1}%", 100.0 * self)
    }
}

pub trait Grouped {
    /// With a comma between thousands.
    fn grouped(self) -> String;
}

impl Grouped for usize {
    fn grouped(self) -> String {
        match self {
            0..1000 => self.to_string(),
            _ => format!("{},{:03}", (self / 1000).grouped(), self % 1000),
        }
    }
}

/// Users' text, with the characters spelt out that could drive a terminal, reverse the text beside
/// them, or spoil an SVG file.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        let is_bidi = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || is_bidi || matches!(character, '\u{fffe}' | '\u{ffff}') {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}

pub trait Excerpt {
    /// At most `characters` from the start of the text, made [`printable`].
    fn excerpt_of(&self, characters: usize) -> String;

    /// As much as a page shows.
    fn excerpt(&self) -> String {
        self.excerpt_of(SHOWN_CHARACTERS)
    }
}

impl Excerpt for str {
    fn excerpt_of(&self, characters: usize) -> String {
        match self.char_indices().nth(characters) {
            Some((end, _)) => printable(&self[..end]) + "…",
            None => printable(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([999, 1_000, 12_003_040].map(usize::grouped), ["999", "1,000", "12,003,040"]);
    }

    #[test]
    fn an_excerpt_is_cut_between_characters_and_shows_controls() {
        assert_eq!("a\tb\u{1b}".excerpt(), r"a\tb\u{1b}");
        assert_eq!("\u{202e}שלום\u{ffff}".excerpt(), r"\u{202e}שלום\u{ffff}");
        assert_eq!("病".repeat(201).excerpt(), "病".repeat(200) + "…");
    }
}
