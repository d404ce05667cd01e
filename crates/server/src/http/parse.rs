//! Reads JSON bodies, with errors that name the field at fault, and lists that cannot grow past a
//! limit.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::HttpError;
use crate::service::ServiceError;

const BYTE_ORDER_MARK: char = '\u{feff}';

// A string that is copied only if it has escapes. Serde never borrows a `Cow` that sits
// directly inside an `Option` or a list.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A list that is refused at its first item past `MAX`.
pub struct AtMost<T, const MAX: usize>(pub Vec<T>);

// Serde would also fill the fields from a list, by position.
#[derive(Default, JsonSchema)]
#[serde(transparent)]
pub struct Object<Fields>(pub Fields);

pub fn object<'a, Fields: Deserialize<'a>>(body: &'a [u8]) -> Result<Fields, HttpError> {
    let json = json_object(body)?;
    serde_json::from_str(json).map_err(|cause| diagnose::<Fields>(json, cause))
}

/// The text of a body that at least begins as a JSON object.
pub fn json_object(body: &[u8]) -> Result<&str, HttpError> {
    let json = str::from_utf8(body).map_err(HttpError::BodyNotUtf8)?;
    let json = json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json);
    if !json.trim_ascii_start().starts_with('{') {
        return Err(HttpError::NotAnObject);
    }
    Ok(json)
}

fn diagnose<'a, Fields: Deserialize<'a>>(json: &'a str, cause: serde_json::Error) -> HttpError {
    match serde_json::from_str::<IgnoredAny>(json) {
        Err(syntax) => HttpError::MalformedJson(syntax),
        Ok(_) => name_the_field::<Fields>(&mut serde_json::Deserializer::from_str(json), cause),
    }
}

/// Reads the fields again to find the one that failed. Keeping track would slow every request.
pub fn name_the_field<'a, Fields: Deserialize<'a>>(
    source: impl Deserializer<'a>,
    cause: impl Display,
) -> HttpError {
    let failure = serde_path_to_error::deserialize::<_, Fields>(source).err();
    let path = failure.as_ref().map(|failure| failure.path());
    let field = path.filter(|path| path.iter().len() > 0);
    const WHOLE: &str = "a whole number";
    // serde names the Rust type that it wanted.
    let rust_types = [("usize", WHOLE), ("u64", WHOLE), ("i64", WHOLE), ("f32", "a number")];
    let cause = rust_types.iter().fold(cause.to_string(), |cause, (rust, plain)| {
        cause.replace(&format!("expected {rust}"), &format!("expected {plain}"))
    });
    HttpError::InvalidField(match field {
        Some(field) => format!("{field}: {cause}"),
        None => cause,
    })
}

/// Gives up at the first query past `limit`, so a list of a million never gets built.
pub fn queries(list: &RawValue, limit: usize) -> Result<Vec<Cow<'_, str>>, HttpError> {
    if !list.get().starts_with('[') {
        return Err(HttpError::InvalidField("queries: expected a list of strings".into()));
    }
    let mut queries = Vec::new();
    match list.deserialize_seq(BoundedList { items: &mut queries, limit }) {
        Ok(()) => Ok(queries.into_iter().map(|Text(query)| query).collect()),
        Err(_) if queries.len() > limit => Err(ServiceError::TooManyQueries { limit }.into()),
        Err(_) => Err(HttpError::InvalidField(format!(
            "queries[{}]: expected a string of valid Unicode",
            queries.len()
        ))),
    }
}

/// Fills a list that outlives it, whose length then tells where reading failed.
pub struct BoundedList<'list, T> {
    pub items: &'list mut Vec<T>,
    pub limit: usize,
}

impl<'a, T: Deserialize<'a>> Visitor<'a> for BoundedList<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {}", self.limit)
    }

    fn visit_seq<List: SeqAccess<'a>>(self, mut list: List) -> Result<(), List::Error> {
        while let Some(item) = list.next_element()? {
            self.items.push(item);
            if self.items.len() > self.limit {
                return Err(List::Error::invalid_length(self.items.len(), &self));
            }
        }
        Ok(())
    }
}

impl<'a, T: Deserialize<'a>, const MAX: usize> Deserialize<'a> for AtMost<T, MAX> {
    fn deserialize<Source: Deserializer<'a>>(source: Source) -> Result<Self, Source::Error> {
        let mut items = Vec::new();
        source.deserialize_seq(BoundedList { items: &mut items, limit: MAX })?;
        Ok(Self(items))
    }
}

impl<'a, Fields: Deserialize<'a>> Deserialize<'a> for Object<Fields> {
    fn deserialize<Source: Deserializer<'a>>(source: Source) -> Result<Self, Source::Error> {
        source.deserialize_map(ObjectVisitor(PhantomData)).map(Self)
    }
}

struct ObjectVisitor<Fields>(PhantomData<Fields>);

impl<'a, Fields: Deserialize<'a>> Visitor<'a> for ObjectVisitor<Fields> {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(self, map: Map) -> Result<Fields, Map::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }
}
