//! An inference request's body: JSON, and then perhaps the input as raw bytes.

use std::fmt;

use axum::http::HeaderValue;
use schemars::JsonSchema;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use super::response::Form;
use crate::http::HttpError;
use crate::http::parse::{self, AtMost, BoundedList, Object};
use crate::inference::{Inference, Output, Selection, TensorError, input};

/// Room for a mistake to be named, and not just refused as too long.
type ShortList<T> = AtMost<T, 8>;

/// Unknown fields and parameters are ignored, since clients add their own.
#[derive(Deserialize, JsonSchema)]
#[schemars(example = json!({
    "inputs": [{ "name": "text", "datatype": "BYTES", "shape": [1], "data": ["time in lisbon"] }],
    "outputs": [{ "name": "label" }],
}))]
pub struct InferRequest<'a> {
    /// Comes back in the response.
    id: Option<String>,
    parameters: Option<Object<RequestParameters>>,
    #[serde(borrow)]
    #[schemars(with = "[RequestInput; 1]")]
    inputs: ShortList<Object<RequestInput<'a>>>,
    /// All that the model has, by default.
    #[schemars(with = "Option<Vec<RequestOutput>>", length(max = Output::ALL.len()))]
    outputs: Option<ShortList<Object<RequestOutput>>>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct RequestParameters {
    /// As in `/classify`. Some clients can send a fraction only as a string.
    #[schemars(with = "Option<f32>", range(min = 0, max = 1))]
    #[schemars(extend("type" = ["number", "string", "null"]))]
    threshold: Option<Box<RawValue>>,
    /// As in `/classify`.
    key: Option<String>,
    /// In microseconds.
    timeout: Option<u64>,
    /// Returns the outputs as raw bytes after the JSON, unless one says otherwise.
    binary_data_output: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct RequestInput<'a> {
    #[schemars(extend("const" = input::NAME))]
    name: String,
    #[schemars(extend("const" = "BYTES"))]
    datatype: String,
    /// `[N]` or `[N, 1]`, for N queries.
    #[schemars(with = "Vec<u32>", length(min = 1, max = 2))]
    shape: ShortList<i64>,
    parameters: Option<Object<InputParameters>>,
    /// The queries, unless they follow the JSON as raw bytes.
    #[serde(borrow)]
    #[schemars(with = "Option<Vec<Row>>")]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize, JsonSchema)]
struct InputParameters {
    /// How many bytes follow the JSON. Each query is a little-endian 32-bit length, and its UTF-8.
    binary_data_size: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct RequestOutput {
    #[schemars(extend("enum" = Output::ALL.map(Output::name)))]
    name: String,
    parameters: Option<Object<OutputParameters>>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct OutputParameters {
    /// Returns this output as raw bytes after the JSON.
    binary_data: Option<bool>,
    /// Turns `probabilities` into this many of the highest, each as `probability:index:label`.
    classification: Option<u64>,
}

/// A query, alone or as a list of one.
#[derive(JsonSchema)]
#[schemars(extend("type" = ["string", "array"], "items" = { "type": "string" }))]
struct Row(String);

pub fn parse(
    body: &[u8],
    json_length: Option<&HeaderValue>,
    model: String,
    version: Option<u64>,
    max_queries: usize,
) -> Result<(Inference, Form), HttpError> {
    let split = |length: &HeaderValue| body.split_at_checked(length.to_str().ok()?.parse().ok()?);
    let parts = json_length.map_or(Some((body, &[][..])), split);
    let (json, raw) = parts.ok_or(TensorError::HeaderLength)?;
    let InferRequest { id, parameters, inputs, outputs } = parse::object(json)?;
    let [Object(input)] = &inputs.0[..] else {
        return Err(TensorError::NotOneInput.into());
    };
    let count = input::count(&input.name, &input.datatype, &input.shape.0, max_queries)?;
    let queries = input.queries(raw, count)?;

    let RequestParameters { threshold, key, timeout, binary_data_output } =
        parameters.unwrap_or_default().0;
    let threshold = threshold.map(|number| number.get().trim_matches('"').parse()).transpose();
    let threshold = threshold
        .map_err(|_| TensorError::Parameter { name: "threshold", expected: "a number" })?;
    let mut selection = Selection::default();
    let mut form = Form { id, binary: binary_data_output.unwrap_or(false), exceptions: Vec::new() };
    for Object(RequestOutput { name, parameters }) in
        outputs.map_or(Vec::new(), |outputs| outputs.0)
    {
        let OutputParameters { binary_data, classification } = parameters.unwrap_or_default().0;
        selection.add(&name, classification)?;
        if binary_data == Some(!form.binary) {
            form.exceptions.push(name);
        }
    }
    Ok((Inference { model, version, queries, selection, threshold, key, timeout }, form))
}

impl RequestInput<'_> {
    fn queries(&self, raw: &[u8], count: usize) -> Result<Vec<String>, TensorError> {
        let size = self.parameters.as_ref().and_then(|parameters| parameters.0.binary_data_size);
        match (self.data, size) {
            (Some(data), None) if raw.is_empty() && data.get().starts_with('[') => {
                from_json(data, count)
            }
            (None, Some(size)) if size == raw.len() as u64 => input::from_raw(raw, count),
            (None, Some(declared)) => Err(TensorError::BinarySize { declared, found: raw.len() }),
            _ => Err(TensorError::Contents),
        }
    }
}

fn from_json(data: &RawValue, expected: usize) -> Result<Vec<String>, TensorError> {
    let mut rows = Vec::new();
    let outcome = data.deserialize_seq(BoundedList { items: &mut rows, limit: expected });
    if outcome.is_err() && rows.len() <= expected {
        return Err(TensorError::NotText { index: rows.len() });
    }
    input::counted(rows.into_iter().map(|Row(query)| query).collect(), expected)
}

// Not left to `untagged`, which would first copy a row of any size.
impl<'a> Deserialize<'a> for Row {
    fn deserialize<Source: Deserializer<'a>>(source: Source) -> Result<Self, Source::Error> {
        source.deserialize_any(RowVisitor)
    }
}

struct RowVisitor;

impl<'a> Visitor<'a> for RowVisitor {
    type Value = Row;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a list of one")
    }

    fn visit_str<Error: de::Error>(self, query: &str) -> Result<Row, Error> {
        Ok(Row(query.into()))
    }

    /// The parser itself refuses a list that has more.
    fn visit_seq<List: SeqAccess<'a>>(self, mut list: List) -> Result<Row, List::Error> {
        list.next_element()?.map(Row).ok_or_else(|| de::Error::invalid_length(0, &self))
    }
}
