//! JSON objects, one for each row: a line each, indented, or in one array.

use std::borrow::Cow;

use serde_json::{Deserializer, Map, Value};

use super::{Cells, Column, LIST_SEPARATOR, Sink};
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
    let mut objects = Objects { rest: text, line: 1, in_array: false };
    let mut keys = Keys { names: Vec::new(), places: Vec::new(), seen: vec![false; columns.len()] };
    while let Some((line, object)) = objects.next()? {
        if object.values().all(|value| value.is_null() || value == "") {
            continue;
        }
        // A row has its text at least as a plain value.
        if sink.rows == 0 && object.values().all(|value| value.is_object() || value.is_array()) {
            let form = "a whole table in one JSON object";
            let fix = "write an object for each row (in pandas, to_json(orient=\"records\"))";
            return Err(Problem::UnsupportedForm { form, fix }.at(line));
        }
        let cells = keys.pick(&object, columns).map_err(|problem| problem.at(line))?;
        sink.push(line, &cells)?;
    }
    // Any row may leave out an empty list, but a key that no row has is misnamed.
    match columns.iter().zip(keys.seen).find(|(column, seen)| column.is_required() && !seen) {
        Some((column, _)) if sink.rows > 0 => Err(column.missing_from(&keys.names).into()),
        _ => Ok(()),
    }
}

/// Parses one object at a time, so that a large array is never in memory as a tree.
struct Objects<'a> {
    rest: &'a str,
    line: u64,
    in_array: bool,
}

impl<'a> Objects<'a> {
    fn next(&mut self) -> Result<Option<(u64, Object)>, Fault> {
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
        Value::Array(items) if column.cells == Cells::Names => {
            let items: Result<Vec<_>, _> = items.iter().map(|item| cell(item, column)).collect();
            items?.join(LIST_SEPARATOR).into()
        }
        Value::Array(_) => return Err(column.not_text("a list")),
        Value::Object(_) => return Err(column.not_text("an object")),
    })
}
