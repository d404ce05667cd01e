//! Chooses the patterns that training never sees.

use crate::source::{Line, Source, TemplateFile};

const ONE_IN: usize = 10;

pub struct Split<'a> {
    pub train: Vec<&'a Line>,
    pub valid: Vec<&'a Line>,
}

/// Holds out a tenth of a label's patterns. Bare slots stay in training, and so does the label's
/// last pattern to use a list, since nothing else could teach those names.
pub fn split<'a>(source: &Source, label: &'a TemplateFile) -> Split<'a> {
    let mut users = vec![0_usize; source.lists.len()];
    for pattern in &label.lines {
        for list in source.lists_reached(&pattern.template) {
            users[list] += 1;
        }
    }

    // Ordered by a hash of the text, so that adding a pattern barely changes the choice.
    let mut patterns: Vec<&Line> = label.lines.iter().collect();
    patterns.sort_by_key(|pattern| fnv1a(&pattern.text));

    let mut split = Split { train: Vec::new(), valid: Vec::new() };
    for pattern in patterns {
        let lists = source.lists_reached(&pattern.template);
        let needed = pattern.template.is_bare_slot() || lists.iter().any(|&list| users[list] == 1);
        if needed || split.valid.len() == label.lines.len() / ONE_IN {
            split.train.push(pattern);
        } else {
            for list in lists {
                users[list] -= 1;
            }
            split.valid.push(pattern);
        }
    }
    split
}

/// The standard library's hashers may change between Rust releases.
fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
