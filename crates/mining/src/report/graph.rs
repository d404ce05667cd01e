//! The concept graph: declared concepts down the middle, and arrows to what is expected of them.

use std::borrow::Borrow;

use askama::Template;
use intent_evaluation::display::{Excerpt, Grouped};

use crate::tally::commonest_first;
use crate::{Intent, Mined};

/// More arrows than this cannot be followed.
const MOST_ARROWS: usize = 70;
const ROW: f32 = 26.0;
const BOX_ROW: f32 = 56.0;
/// From the middle, where `x` is 0: a box's edge, an arrow's tip and a name's start.
const BOX_EDGE: f32 = 75.0;
const TIP: f32 = 240.0;
const NAME: f32 = 250.0;

/// Displays as an SVG image.
#[derive(Debug, Template)]
#[template(path = "graph.svg", escape = "html")]
pub struct ConceptGraph<'a> {
    height: f32,
    declared: Vec<Node<'a>>,
    expected: Vec<Node<'a>>,
    arrows: Vec<Arrow<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Node<'a> {
    name: &'a str,
    size: usize,
    /// -1 is the left, 0 the middle and 1 the right.
    side: f32,
    y: f32,
}

#[derive(Debug)]
struct Arrow<'a> {
    intent: &'a Intent<'a>,
    /// A place among the declared concepts, which chooses the colour.
    source: usize,
    from_y: f32,
    to: Node<'a>,
    width: f32,
}

impl<'a> ConceptGraph<'a> {
    pub fn new(mined: &'a Mined<'_>) -> Self {
        let intents = &mined.intents[..mined.intents.len().min(MOST_ARROWS)];
        let declared = commonest_first(intents.iter().map(|it| (it.declared.as_str(), it.size)));
        let mut expected =
            commonest_first(intents.iter().map(|it| (it.expected.as_str(), it.size)));
        let source_of = |intent: &Intent<'_>| {
            declared.iter().position(|(name, _)| *name == intent.declared).unwrap_or(0)
        };
        // Few arrows cross if each concept lies level with the mean of those that point to it.
        expected.sort_by_cached_key(|(name, _)| {
            let sources = intents.iter().filter(|it| it.expected == *name).map(source_of);
            1000 * sources.clone().sum::<usize>() / sources.count()
        });

        let rows = expected.len().div_ceil(2);
        let height = f32::max(ROW * rows as f32, BOX_ROW * declared.len() as f32);
        let level = |row: usize, rows: usize| (height * (row as f32 + 0.5) / rows as f32).round();
        let boxes = declared.iter().enumerate().map(|(row, &(name, size))| Node {
            name,
            size,
            side: 0.0,
            y: level(row, declared.len()),
        });
        let names = expected.iter().enumerate().map(|(at, &(name, size))| Node {
            name,
            size,
            side: [1.0, -1.0][at % 2],
            y: level(at / 2, rows),
        });
        let (boxes, names) = (Vec::from_iter(boxes), Vec::from_iter(names));
        let arrows = intents.iter().filter_map(|intent| {
            Some(Arrow {
                intent,
                source: source_of(intent),
                from_y: boxes[source_of(intent)].y,
                to: *names.iter().find(|node| node.name == intent.expected)?,
                width: 0.7 + 5.0 * (intent.size as f32 / intents[0].size as f32).sqrt(),
            })
        });
        Self { height, arrows: arrows.collect(), declared: boxes, expected: names }
    }

    pub(super) fn arrow_count(&self) -> usize {
        self.arrows.len()
    }
}

impl Arrow<'_> {
    fn line(&self) -> String {
        let [start, bend, end] =
            [BOX_EDGE, (BOX_EDGE + TIP) / 2.0, TIP - 9.0].map(|x| x * self.to.side);
        let (from, to) = (self.from_y, self.to.y);
        format!("M{start} {from}C{bend} {from} {bend} {to} {end} {to}")
    }
}

impl Node<'_> {
    /// Its name, cut to fit. A wide character is three bytes, which errs on the safe side.
    fn caption(&self) -> String {
        let room = if self.side == 0.0 { 18 } else { 30 };
        let shown = &self.name[..self.name.floor_char_boundary(room)];
        shown.excerpt() + if shown == self.name { "" } else { "…" }
    }

    fn arrowhead(&self) -> String {
        format!("M{} {}l{} -5.5v11z", TIP * self.side, self.y, -10.0 * self.side)
    }
}

fn colour(source: impl Borrow<usize>) -> &'static str {
    const COLOURS: [&str; 6] = ["#3b78d8", "#d9772b", "#2f9e6e", "#b455c4", "#c9484f", "#8a8f2a"];
    COLOURS[source.borrow() % COLOURS.len()]
}
