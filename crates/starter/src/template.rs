//! The syntax of one line of a pattern file or an entity list.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};

/// A position in `Source::lists`.
pub type ListId = usize;

#[derive(Debug, Default, PartialEq)]
pub struct Template(pub Vec<Part>);

#[derive(Debug, PartialEq)]
pub enum Part {
    Text(String),
    /// `{city}`
    Slot(ListId),
    /// `{1..99}`
    Number(RangeInclusive<u32>),
    /// `(a|b)`
    Choice(Vec<Template>),
    /// `[a|b]`: a choice that is left out half the time.
    Optional(Vec<Template>),
}

impl Template {
    /// A slot's id is the position of its name in `list_names`.
    pub fn parse(line: &str, list_names: &[&str]) -> Result<Self> {
        let mut parser = Parser { rest: line, list_names };
        let template = parser.sequence()?;
        if let Some(stray) = parser.rest.chars().next() {
            bail!("unexpected `{stray}`");
        }
        Ok(template)
    }

    /// The lists named in any branch, without following them.
    pub fn slots(&self) -> Vec<ListId> {
        let mut slots = Vec::new();
        for part in &self.0 {
            match part {
                Part::Slot(list) => slots.push(*list),
                Part::Choice(branches) | Part::Optional(branches) => {
                    slots.extend(branches.iter().flat_map(Self::slots));
                }
                Part::Text(_) | Part::Number(_) => {}
            }
        }
        slots
    }

    pub fn is_bare_slot(&self) -> bool {
        matches!(self.0.as_slice(), [Part::Slot(_)])
    }
}

struct Parser<'a> {
    rest: &'a str,
    list_names: &'a [&'a str],
}

impl Parser<'_> {
    /// Stops before a `|`, a closing bracket or the end of the line.
    fn sequence(&mut self) -> Result<Template> {
        let mut parts = Vec::new();
        loop {
            let syntax = self.rest.find(['{', '}', '(', ')', '[', ']', '|']);
            let (text, rest) = self.rest.split_at(syntax.unwrap_or(self.rest.len()));
            self.rest = rest;
            if !text.is_empty() {
                parts.push(Part::Text(text.to_lowercase()));
            }
            parts.push(if self.accept('{') {
                self.slot()?
            } else if self.accept('(') {
                Part::Choice(self.branches(')')?)
            } else if self.accept('[') {
                Part::Optional(self.branches(']')?)
            } else {
                return Ok(Template(parts));
            });
        }
    }

    fn branches(&mut self, closer: char) -> Result<Vec<Template>> {
        let mut branches = vec![self.sequence()?];
        while self.accept('|') {
            branches.push(self.sequence()?);
        }
        ensure!(self.accept(closer), "missing `{closer}`");
        Ok(branches)
    }

    fn slot(&mut self) -> Result<Part> {
        let (name, rest) = self.rest.split_once('}').context("missing `}`")?;
        self.rest = rest;
        if let Some((low, high)) = name.split_once("..") {
            return match (low.parse(), high.parse()) {
                (Ok(low), Ok(high)) if low <= high => Ok(Part::Number(low..=high)),
                _ => bail!("bad number range `{{{name}}}`"),
            };
        }
        let list = self.list_names.iter().position(|known| *known == name);
        list.map(Part::Slot).with_context(|| format!("unknown slot `{{{name}}}`"))
    }

    fn accept(&mut self, symbol: char) -> bool {
        let rest = self.rest.strip_prefix(symbol);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }
}
