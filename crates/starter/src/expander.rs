//! Turns a template into one query.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::source::Source;
use crate::template::{ListId, Part, Template};

/// A list and a position in its lines.
pub type EntityId = (ListId, usize);

#[derive(Default)]
pub struct Expansion {
    pub text: String,
    pub entities: Vec<EntityId>,
}

/// Deals each list like a deck of cards: no entry comes again before all have come.
pub struct Expander<'a> {
    source: &'a Source,
    decks: Vec<Vec<usize>>,
}

impl<'a> Expander<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, decks: vec![Vec::new(); source.lists.len()] }
    }

    /// The text has single spaces between words and none around them.
    pub fn expand(&mut self, template: &Template, rng: &mut impl Rng) -> Expansion {
        let mut expansion = Expansion::default();
        self.append(template, &mut expansion, rng);
        expansion.text = expansion.text.split_whitespace().collect::<Vec<_>>().join(" ");
        expansion
    }

    fn append(&mut self, template: &Template, out: &mut Expansion, rng: &mut impl Rng) {
        for part in &template.0 {
            match part {
                Part::Text(text) => out.text += text,
                Part::Number(range) => out.text += &rng.random_range(range.clone()).to_string(),
                Part::Slot(list) => {
                    let entry = self.deal(*list, rng);
                    out.entities.push((*list, entry));
                    self.append(&self.source.lists[*list].lines[entry].template, out, rng);
                }
                Part::Optional(_) if rng.random() => {}
                Part::Choice(branches) | Part::Optional(branches) => {
                    let branch = branches.choose(rng).expect("a choice has a branch");
                    self.append(branch, out, rng);
                }
            }
        }
    }

    fn deal(&mut self, list: ListId, rng: &mut impl Rng) -> usize {
        let deck = &mut self.decks[list];
        if deck.is_empty() {
            deck.extend(0..self.source.lists[list].lines.len());
            deck.shuffle(rng);
        }
        deck.pop().expect("no list is empty")
    }
}
