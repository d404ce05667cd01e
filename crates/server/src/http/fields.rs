//! The fields of `/classify` and `/embed`, read from a JSON body or from a URL. Their comments
//! are also their descriptions in `/openapi.json`.

use std::time::Duration;

use axum::http::Uri;
use percent_encoding::percent_decode_str;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::HttpError;
use super::parse::{self, Text};
use crate::service::{Outputs, Queries, Request};

/// Send exactly one of `query` and `queries`. A null field counts as absent.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = one_or_many, example = json!({ "query": "time in lisbon" }))]
pub struct ClassifyFields<'a> {
    /// The text to classify. `q` is short for it.
    #[serde(borrow, alias = "q")]
    query: Option<Text<'a>>,
    /// Many at once, with the same options.
    // Left unparsed, so that its length can be held to a limit while it is read.
    #[serde(borrow)]
    #[schemars(with = "Option<Vec<String>>")]
    queries: Option<&'a RawValue>,
    /// How many intents and parents to list: 3 by default, 0 for all.
    top_k: Option<usize>,
    /// Needed only if several are served and none is the default.
    #[serde(borrow)]
    model: Option<Text<'a>>,
    /// The live version, the canary or the shadow.
    version: Option<u64>,
    /// The least probability at which a label is chosen, in place of the model's own thresholds.
    #[schemars(range(min = 0, max = 1))]
    threshold: Option<f32>,
    /// Adds the weight of each token.
    explain: Option<bool>,
    /// Gives up on queued work this long after the request began.
    timeout_ms: Option<u64>,
    /// Requests with the same key all go to the canary, or none do.
    #[serde(borrow)]
    key: Option<Text<'a>>,
}

/// The fields mean what they do in `/classify`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = one_or_many, example = json!({ "query": "time in lisbon" }))]
pub struct EmbedFields<'a> {
    #[serde(borrow, alias = "q")]
    query: Option<Text<'a>>,
    #[serde(borrow)]
    #[schemars(with = "Option<Vec<String>>")]
    queries: Option<&'a RawValue>,
    #[serde(borrow)]
    model: Option<Text<'a>>,
    /// Vectors from different versions cannot be compared, so name the one that made your index.
    version: Option<u64>,
    timeout_ms: Option<u64>,
    #[serde(borrow)]
    key: Option<Text<'a>>,
}

pub fn from_json(body: &[u8], max_queries: usize) -> Result<Request<'_>, HttpError> {
    parse::object::<ClassifyFields>(body)?.into_request(max_queries)
}

pub fn to_embed(body: &[u8], max_queries: usize) -> Result<Request<'_>, HttpError> {
    let EmbedFields { query, queries, model, version, timeout_ms, key } = parse::object(body)?;
    let (top_k, threshold, explain) = (Some(1), None, None);
    let fields = ClassifyFields {
        query,
        queries,
        top_k,
        model,
        version,
        threshold,
        explain,
        timeout_ms,
        key,
    };
    Ok(Request { outputs: Outputs::EMBEDDING, ..fields.into_request(max_queries)? })
}

pub fn are_in_url(url: &Uri) -> bool {
    url.query().is_some_and(|fields| !fields.is_empty())
}

/// `encoded` is what follows the `?`.
pub fn from_url(encoded: &str) -> Result<Request<'_>, HttpError> {
    // The form decoder would replace invalid UTF-8 without a word.
    percent_decode_str(encoded).decode_utf8().map_err(|_| HttpError::UrlNotUtf8)?;
    let pairs = || form_urlencoded::parse(encoded.as_bytes());
    let fields: ClassifyFields = serde_urlencoded::from_str(encoded).map_err(|cause| {
        if pairs().any(|(name, _)| name == "queries") {
            return HttpError::BulkInUrl;
        }
        parse::name_the_field::<ClassifyFields>(serde_urlencoded::Deserializer::new(pairs()), cause)
    })?;
    fields.into_request(0)
}

impl<'a> ClassifyFields<'a> {
    fn into_request(self, max_queries: usize) -> Result<Request<'a>, HttpError> {
        let bulk = self.queries.map(|list| parse::queries(list, max_queries)).transpose()?;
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
            outputs: Outputs::DECISION,
            timeout: self.timeout_ms.map(Duration::from_millis),
        })
    }
}

fn one_or_many(schema: &mut Schema) {
    let given = |field: &str, kind| json!({ "required": [field], "properties": { field: { "type": kind } } });
    schema.insert("oneOf".into(), json!([given("query", "string"), given("queries", "array")]));
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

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
