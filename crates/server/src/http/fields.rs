//! The fields of `/classify`, read from a JSON body or from a URL.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use serde::de::{Error as _, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::HttpError;
use crate::service::{Queries, Request, ServiceError};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields<'a> {
    #[serde(borrow, alias = "q")]
    query: Option<Text<'a>>,
    /// Left unparsed, so that its length can be held to a limit while it is read.
    #[serde(borrow)]
    queries: Option<&'a RawValue>,
    top_k: Option<usize>,
    #[serde(borrow)]
    model: Option<Text<'a>>,
    version: Option<u64>,
    threshold: Option<f32>,
    explain: Option<bool>,
    timeout_ms: Option<u64>,
    #[serde(borrow)]
    key: Option<Text<'a>>,
}

/// A string that is copied only if it has escapes. Serde never borrows a `Cow` that sits
/// directly inside an `Option` or a list.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub fn from_json(body: &[u8], max_queries: usize) -> Result<Request<'_>, HttpError> {
    let json = json_object(body)?;
    let fields: Fields = serde_json::from_str(json).map_err(|cause| diagnose(json, cause))?;
    let bulk = fields.queries.map(|list| read_queries(list, max_queries)).transpose()?;
    fields.into_request(bulk)
}

/// The text of a body that at least begins as a JSON object.
pub fn json_object(body: &[u8]) -> Result<&str, HttpError> {
    let json = str::from_utf8(body).map_err(HttpError::BodyNotUtf8)?;
    let json = json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json);
    // Serde would also fill the fields from a list, by position.
    if !json.trim_ascii_start().starts_with('{') {
        return Err(HttpError::NotAnObject);
    }
    Ok(json)
}

/// `encoded` is what follows the `?`.
pub fn from_url(encoded: &str) -> Result<Request<'_>, HttpError> {
    // The form decoder would replace invalid UTF-8 without a word.
    percent_decode_str(encoded).decode_utf8().map_err(|_| HttpError::UrlNotUtf8)?;
    let pairs = || form_urlencoded::parse(encoded.as_bytes());
    let fields: Fields = serde_urlencoded::from_str(encoded).map_err(|cause| {
        if pairs().any(|(name, _)| name == "queries") {
            return HttpError::BulkInUrl;
        }
        name_the_field(serde_urlencoded::Deserializer::new(pairs()), cause)
    })?;
    fields.into_request(None)
}

impl<'a> Fields<'a> {
    fn into_request(self, bulk: Option<Vec<Cow<'a, str>>>) -> Result<Request<'a>, HttpError> {
        let queries = match (self.query, bulk) {
            (Some(Text(query)), None) => Queries::One(query),
            (None, Some(queries)) => Queries::Bulk(queries),
            (None, None) => return Err(HttpError::NoQuery),
            (Some(_), Some(_)) => return Err(HttpError::QueryAndQueries),
        };
        Ok(Request {
            queries,
            model: self.model.map(|Text(name)| name),
            version: self.version,
            key: self.key.map(|Text(key)| key),
            top_k: self.top_k,
            threshold: self.threshold,
            explain: self.explain.unwrap_or(false),
            timeout: self.timeout_ms.map(Duration::from_millis),
        })
    }
}

fn diagnose(json: &str, cause: serde_json::Error) -> HttpError {
    match serde_json::from_str::<IgnoredAny>(json) {
        Err(syntax) => HttpError::MalformedJson(syntax),
        Ok(_) => name_the_field(&mut serde_json::Deserializer::from_str(json), cause),
    }
}

/// Reads the fields again to find the one that failed. Keeping track would slow every request.
fn name_the_field<'a>(source: impl Deserializer<'a>, cause: impl Display) -> HttpError {
    let failure = serde_path_to_error::deserialize::<_, Fields>(source).err();
    let field = failure.and_then(|failure| failure.path().iter().next().map(ToString::to_string));
    // serde names the Rust type that it wanted.
    let rust_types = [("usize", "a whole number"), ("u64", "a whole number"), ("f32", "a number")];
    let cause = rust_types.iter().fold(cause.to_string(), |cause, (rust, plain)| {
        cause.replace(&format!("expected {rust}"), &format!("expected {plain}"))
    });
    HttpError::InvalidField(match field {
        Some(field) => format!("{field}: {cause}"),
        None => cause,
    })
}

/// Gives up at the first query past `limit`, so a list of a million never gets built.
fn read_queries(list: &RawValue, limit: usize) -> Result<Vec<Cow<'_, str>>, HttpError> {
    if !list.get().starts_with('[') {
        return Err(HttpError::InvalidField("queries: expected a list of strings".into()));
    }
    let mut queries = Vec::new();
    match list.deserialize_seq(BoundedList { queries: &mut queries, limit }) {
        Ok(()) => Ok(queries),
        Err(_) if queries.len() > limit => Err(ServiceError::TooManyQueries { limit }.into()),
        Err(_) => Err(HttpError::InvalidField(format!(
            "queries[{}]: expected a string of valid Unicode",
            queries.len()
        ))),
    }
}

/// Fills a list that outlives it, whose length then tells where reading failed.
struct BoundedList<'list, 'a> {
    queries: &'list mut Vec<Cow<'a, str>>,
    limit: usize,
}

impl<'a> Visitor<'a> for BoundedList<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {} strings", self.limit)
    }

    fn visit_seq<List: SeqAccess<'a>>(self, mut list: List) -> Result<(), List::Error> {
        while let Some(Text(query)) = list.next_element()? {
            self.queries.push(query);
            if self.queries.len() > self.limit {
                return Err(List::Error::invalid_length(self.queries.len(), &self));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_without_escapes_are_borrowed() {
        let requests = [
            from_json(br#"{"query": "time"}"#, 1),
            from_json(br#"{"queries": ["time"]}"#, 1),
            from_url("q=time"),
        ];
        for request in requests {
            assert!(matches!(request.unwrap().queries.as_slice(), [Cow::Borrowed("time")]));
        }
    }
}
