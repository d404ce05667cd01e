//! JSON objects, one for each row: a line each, indented, or in one array.

use std::borrow::Cow;
use std::iter;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Map, Value};

use super::{Column, LIST_SEPARATOR, PIECE_BYTES, Sink, TidyRows};
use crate::error::{Fault, Problem};
use crate::input::count_line_breaks;

type Object = Map<String, Value>;

pub(super) fn recognises(text: &str) -> bool {
    let start = skip_filler(text);
    match start.strip_prefix('[') {
        Some(items) => {
            let first = skip_filler(items);
            first.starts_with(['[', ']', '"']) || starts_object(first)
        }
        None => starts_object(start),
    }
}

/// A query may start with a brace too, as `{brand} shoes` does. Python's single quotes pass, so
/// that they are reported as bad JSON.
fn starts_object(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|keys| keys.trim_start().starts_with(['"', '\'', '}']))
}

pub(super) fn read(text: &str, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let columns = sink.columns;
    let objects = Objects { rest: text, leaves: 0, line: 1, in_array: false };
    let keys = sink.read_pieces(objects.pieces().enumerate(), |(index, piece), rows| {
        read_piece(piece, index == 0, columns, rows)
    })?;
    // Any row may leave out an empty list, but a key that no row has is misnamed.
    let is_missing =
        |&at: &usize| columns[at].is_required() && !keys.iter().any(|keys| keys.seen[at]);
    match (0..columns.len()).find(is_missing).zip(keys.iter().rfind(|keys| !keys.names.is_empty()))
    {
        Some((at, keys)) => Err(columns[at].missing_from(&keys.names).into()),
        None => Ok(()),
    }
}

fn read_piece(
    mut objects: Objects<'_>,
    is_first: bool,
    columns: &[Column<'_>],
    rows: &mut TidyRows,
) -> Result<Keys, Fault> {
    let mut keys = Keys { names: Vec::new(), places: Vec::new(), seen: vec![false; columns.len()] };
    while let Some((line, object)) = objects.next::<Object>()? {
        if object.values().all(|value| value.is_null() || value == "") {
            continue;
        }
        // A row has its text at least as a plain value.
        if is_first
            && rows.is_empty()
            && object.values().all(|value| value.is_object() || value.is_array())
        {
            let form = "a whole table in one JSON object";
            let fix = "write an object for each row (in pandas, to_json(orient=\"records\"))";
            return Err(Problem::UnsupportedForm { form, fix }.at(line));
        }
        let cells = keys.pick(&object, columns).map_err(|problem| problem.at(line))?;
        rows.push(columns, line, &cells)?;
    }
    Ok(keys)
}

/// Parses one object at a time, so that a large array is never in memory as a tree.
#[derive(Clone)]
struct Objects<'a> {
    rest: &'a str,
    /// The bytes at the end of `rest` that belong to later pieces.
    leaves: usize,
    line: u64,
    in_array: bool,
}

impl<'a> Objects<'a> {
    /// The same objects, a few at a time. The last piece holds the end, or the first fault.
    fn pieces(self) -> impl Iterator<Item = Self> {
        let mut scanner = Some(self);
        iter::from_fn(move || {
            let mut ahead = scanner.take()?;
            let piece = ahead.clone();
            while piece.rest.len() - ahead.rest.len() < PIECE_BYTES {
                if !matches!(ahead.next::<IgnoredAny>(), Ok(Some(_))) || ahead.rest.is_empty() {
                    return Some(piece);
                }
            }
            Some(Self { leaves: scanner.insert(ahead).rest.len(), ..piece })
        })
    }

    fn next<T: DeserializeOwned>(&mut self) -> Result<Option<(u64, T)>, Fault> {
        if self.leaves > 0 && self.rest.len() <= self.leaves {
            return Ok(None);
        }
        self.advance_to(skip_filler(self.rest));
        while let Some(rest) = self.rest.strip_prefix(if self.in_array { ']' } else { '[' }) {
            self.in_array = !self.in_array;
            self.advance_to(skip_filler(rest));
        }
        let line = self.line;
        let mut stream = Deserializer::from_str(self.rest).into_iter();
        match stream.next() {
            Some(Ok(object)) => {
                self.advance_to(&self.rest[stream.byte_offset()..]);
                Ok(Some((line, object)))
            }
            Some(Err(error)) => Err(Problem::Json { cause: cause_of(&error) }.at(line)),
            None if self.in_array => {
                Err(Problem::Json { cause: "the array is not closed".to_owned() }.at(line))
            }
            None => Ok(None),
        }
    }

    fn advance_to(&mut self, rest: &'a str) {
        self.line += count_line_breaks(&self.rest.as_bytes()[..self.rest.len() - rest.len()]);
        self.rest = rest;
    }
}

/// Skips what may stand between rows: white space, commas, byte-order marks and `//` comments.
fn skip_filler(mut text: &str) -> &str {
    loop {
        text =
            text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '\u{feff}'));
        if !text.starts_with("//") {
            return text;
        }
        text = text.trim_start_matches(|c| c != '\n');
    }
}

/// The parser's message without its position, which counts from the object and not the file.
fn cause_of(error: &serde_json::Error) -> String {
    if error.is_data() {
        return "expected an object".to_owned();
    }
    let message = error.to_string();
    message.split(" at line ").next().unwrap_or_default().to_owned()
}

/// Where the columns are among an object's keys, kept for as long as the keys stay the same.
struct Keys {
    names: Vec<String>,
    places: Vec<Option<usize>>,
    /// Whether any object so far has had each column.
    seen: Vec<bool>,
}

impl Keys {
    fn pick<'v>(
        &mut self,
        object: &'v Object,
        columns: &[Column<'_>],
    ) -> Result<Vec<Cow<'v, str>>, Problem> {
        if !object.keys().eq(&self.names) {
            self.names = object.keys().cloned().collect();
            self.places = columns
                .iter()
                .map(|column| column.find(&self.names, columns))
                .collect::<Result<_, _>>()?;
            self.seen
                .iter_mut()
                .zip(&self.places)
                .for_each(|(seen, place)| *seen |= place.is_some());
        }
        let pick_one = |(column, place): (&Column<'_>, &Option<usize>)| match place
            .and_then(|at| object.values().nth(at))
        {
            Some(value) => cell(value, column),
            None if column.is_always_filled() => Err(column.missing_from(&self.names)),
            None => Ok(Cow::default()),
        };
        columns.iter().zip(&self.places).map(pick_one).collect()
    }
}

fn cell<'v>(value: &'v Value, column: &Column<'_>) -> Result<Cow<'v, str>, Problem> {
    Ok(match value {
        Value::Null => Cow::default(),
        Value::String(text) => text.into(),
        Value::Bool(truth) => truth.to_string().into(),
        // As a float, 3.0 prints as 3, which is how the other forms spell it.
        Value::Number(number) => match number.as_f64() {
            Some(float) if number.is_f64() => float.to_string().into(),
            _ => number.to_string().into(),
        },
        Value::Array(items) if column.takes_lists() => {
            let items: Result<Vec<_>, _> = items.iter().map(|item| cell(item, column)).collect();
            items?.join(LIST_SEPARATOR).into()
        }
        Value::Array(_) => column.not_text("a list")?,
        Value::Object(_) => column.not_text("an object")?,
    })
}
