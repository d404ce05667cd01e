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

pub trait Excerpt {
    /// The start of the text, with control characters spelt out, since a browser hides them.
    fn excerpt(&self) -> String;
}

impl Excerpt for str {
    fn excerpt(&self) -> String {
        let mut characters = self.chars();
        let mut excerpt = String::new();
        for character in characters.by_ref().take(SHOWN_CHARACTERS) {
            if character.is_control() {
                excerpt.extend(character.escape_debug());
            } else {
                excerpt.push(character);
            }
        }
        excerpt.extend(characters.next().map(|_| '…'));
        excerpt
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
        assert_eq!("病".repeat(201).excerpt(), "病".repeat(200) + "…");
    }
}
