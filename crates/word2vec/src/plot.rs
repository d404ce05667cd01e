//! A page that shows where groups of words lie, in one space or in several.

use askama::Template;
use intent_data::WordVectors;
use intent_discovery::{Dot, Map, Page, Points, pca};

use crate::similarity::cosine;

#[derive(Template)]
#[template(path = "plot.html")]
pub struct Plot<'a> {
    groups: &'a [Vec<String>],
    pub panels: Vec<Panel>,
}

/// The words in one space.
pub struct Panel {
    pub title: String,
    places: Vec<[f32; 2]>,
    map: Map,
    /// For each group.
    pub likeness: Vec<Likeness>,
}

/// Mean cosines in the whole space, which a projection can only hint at.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// Between a group's words. `None` if it has only one.
    pub within: Option<f32>,
    /// From them to the other groups' words, if there are any.
    pub to_others: Option<f32>,
}

/// A word that has a vector.
struct Placed<'a> {
    group: usize,
    word: &'a str,
    vector: &'a [f32],
}

impl<'a> Plot<'a> {
    /// The words are normalised and distinct.
    pub fn new(groups: &'a [Vec<String>]) -> Self {
        Self { groups, panels: Vec::new() }
    }

    /// Adds a panel of the words that have a vector.
    pub fn add(&mut self, title: String, vectors: &WordVectors) {
        let placed = self.groups.iter().enumerate().flat_map(|(group, words)| {
            let place =
                move |word: &'a String| Some(Placed { group, word, vector: vectors.get(word)? });
            words.iter().filter_map(place)
        });
        let placed = Vec::from_iter(placed);
        let values = placed.iter().flat_map(|word| word.vector).copied().collect();
        let mut places = pca(&Points::cosine(vectors.dimension(), values));
        if let Some(first) = self.panels.first() {
            mirror_to_match(&mut places, &first.places);
        }
        let dots = placed.iter().zip(&places).map(|(&Placed { group, word, .. }, &place)| Dot {
            place,
            text: word.into(),
            group: Some(group),
        });
        let likeness = (0..self.groups.len()).map(|group| Likeness::of(group, &placed)).collect();
        let map = Map::new(dots.collect()).labelled();
        self.panels.push(Panel { title, places, map, likeness });
    }

    pub fn html(&self) -> String {
        Page { title: "Word vectors", body: self }.to_string()
    }
}

/// A principal component's sign is arbitrary, and a mirrored map would look like a change.
fn mirror_to_match(places: &mut [[f32; 2]], earlier: &[[f32; 2]]) {
    for axis in 0..2 {
        let agreement: f32 = places.iter().zip(earlier).map(|(a, b)| a[axis] * b[axis]).sum();
        places.iter_mut().for_each(|place| place[axis] *= agreement.signum());
    }
}

impl Likeness {
    fn of(group: usize, placed: &[Placed<'_>]) -> Self {
        let mean = |is_within: bool| {
            let members = placed.iter().filter(|a| a.group == group);
            let cosines = Vec::from_iter(members.flat_map(|a| {
                let counts =
                    move |b: &&Placed<'_>| a.word != b.word && (b.group == group) == is_within;
                placed.iter().filter(counts).map(|b| cosine(a.vector, b.vector))
            }));
            (!cosines.is_empty()).then(|| cosines.iter().sum::<f32>() / cosines.len() as f32)
        };
        Self { within: mean(true), to_others: mean(false) }
    }

    /// Both figures, as a table shows them.
    pub fn cells(self) -> [String; 2] {
        [self.within, self.to_others]
            .map(|mean| mean.map_or("-".into(), |mean| format!("{mean:.2}")))
    }
}
