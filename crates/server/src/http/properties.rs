//! What must hold for any body of `/classify` or of an inference request, for `fuzz/`. Whatever
//! our parsers accept, a plain JSON parser must read in the same way.

use axum::http::HeaderValue;
use serde_json::{Value, json};

use super::{HttpError, fields, v2};
use crate::service::Request;

const MAX_QUERIES: usize = 4;

/// In an inference request, binary tensors follow the first NUL.
pub fn check(input: &[u8]) {
    check_classify(input);
    let mut parts = input.splitn(2, |&byte| byte == 0);
    check_inference(parts.next().unwrap_or_default(), parts.next());
}

fn check_classify(body: &[u8]) {
    _ = str::from_utf8(body).map(|url| accepted(fields::from_url(url)));
    let Some(request) = accepted(fields::from_json(body, MAX_QUERIES)) else { return };
    let mut sent = plainly_parsed(body).expect("it is not JSON");
    let sent_fields = sent.as_object_mut().unwrap();
    sent_fields.retain(|name, value| !value.is_null() && (name != "explain" || *value == true));
    if let Some(query) = sent_fields.remove("q") {
        sent_fields.insert("query".into(), query);
    }
    if let Some(threshold) = sent_fields.get_mut("threshold") {
        *threshold = (threshold.as_f64().unwrap() as f32).to_string().into();
    }
    let same = |request: &Request<'_>| fields_of(request) == sent;
    assert!(same(&request), "{} is not {sent}", fields_of(&request));

    if !request.queries.is_bulk() {
        let mut url = form_urlencoded::Serializer::new(String::new());
        for (name, value) in sent.as_object().unwrap() {
            url.append_pair(name, &value.as_str().map_or(value.to_string(), String::from));
        }
        assert!(same(&fields::from_url(&url.finish()).unwrap()), "{sent} differs in a URL");
    }
}

fn fields_of(request: &Request<'_>) -> Value {
    let (queries, is_bulk) = (request.queries.as_slice(), request.queries.is_bulk());
    assert!(queries.len() <= MAX_QUERIES);
    let mut fields = json!({
        "query": queries.first().filter(|_| !is_bulk),
        "queries": is_bulk.then_some(queries),
        "model": request.model,
        "version": request.version,
        "key": request.key,
        "top_k": request.top_k,
        "threshold": request.threshold.map(|threshold| threshold.to_string()),
        "explain": request.explain.then_some(true),
        "timeout_ms": request.timeout.map(|timeout| timeout.as_millis() as u64),
    });
    fields.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    fields
}

fn check_inference(json: &[u8], raw: Option<&[u8]>) {
    let body = [json, raw.unwrap_or_default()].concat();
    let length = raw.map(|_| HeaderValue::from(json.len()));
    let parsed = v2::request::parse(&body, length.as_ref(), String::new(), None, MAX_QUERIES);
    // Unknown fields are skipped unread, so they may hold what a plain parser refuses.
    let Some(((inference, _), sent)) = accepted(parsed).zip(plainly_parsed(json)) else { return };
    let (queries, input) = (inference.queries, &sent["inputs"][0]);
    assert!(queries.len() <= MAX_QUERIES && input["shape"][0] == queries.len());
    if let Some(rows) = input["data"].as_array() {
        let texts = rows.iter().map(|row| row.as_str().or(row[0].as_str()).unwrap());
        assert_eq!(Vec::from_iter(texts), queries);
    } else {
        let element =
            |query: String| [&(query.len() as u32).to_le_bytes(), query.as_bytes()].concat();
        assert_eq!(Vec::from_iter(queries.into_iter().flat_map(element)), raw.unwrap_or_default());
    }
}

fn plainly_parsed(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)).ok()
}

/// A refusal is always the client's fault.
fn accepted<T>(outcome: Result<T, HttpError>) -> Option<T> {
    outcome.map_err(|error| assert!(error.status_and_code().0.is_client_error(), "{error}")).ok()
}
