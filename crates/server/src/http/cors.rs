//! Lets pages from chosen origins read the server's replies.

use axum::http::header::*;
use axum::http::{Method, Request, Uri};

const ANY: &str = "*";

const REQUEST_HEADERS: &str = "authorization, content-type, inference-header-content-length, \
                               traceparent, tracestate, x-api-key, x-request-id";
const REPLY_HEADERS: &str =
    "inference-header-content-length, retry-after, server-timing, x-request-id";

pub struct Cors {
    pub origins: Vec<HeaderValue>,
}

/// An origin that may read the reply to its request.
pub struct Grant {
    origin: HeaderValue,
    /// The browser is only asking whether it may send the request.
    pub is_preflight: bool,
}

/// Reads `--cors-origins`. Browsers send an origin in lower case, and with no path.
pub fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let is_origin =
        |url: Uri| url.scheme().is_some() && url.path_and_query().is_some_and(|p| p == "/");
    let is_valid = text == ANY || (!text.contains(ANY) && text.parse().is_ok_and(is_origin));
    let value = HeaderValue::from_str(&text).ok().filter(|_| is_valid);
    value.ok_or("write an origin such as https://shop.example, or * for any")
}

impl Cors {
    pub fn grant<Body>(&self, request: &Request<Body>) -> Option<Grant> {
        if self.origins.is_empty() {
            return None;
        }
        let asking = request.headers().get(ORIGIN)?;
        let origin = self.origins.iter().find(|&origin| origin == asking || origin == ANY)?.clone();
        let is_preflight = request.method() == Method::OPTIONS
            && request.headers().contains_key(ACCESS_CONTROL_REQUEST_METHOD);
        Some(Grant { origin, is_preflight })
    }

    pub fn label(&self, grant: Option<Grant>, reply: &mut HeaderMap) {
        if self.origins.is_empty() {
            return;
        }
        let text = HeaderValue::from_static;
        reply.insert(VARY, text("origin"));
        let Some(Grant { origin, is_preflight }) = grant else { return };
        reply.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        reply.insert(ACCESS_CONTROL_EXPOSE_HEADERS, text(REPLY_HEADERS));
        if is_preflight {
            reply.insert(ACCESS_CONTROL_ALLOW_HEADERS, text(REQUEST_HEADERS));
            reply.insert(ACCESS_CONTROL_ALLOW_METHODS, text("GET, POST"));
            reply.insert(ACCESS_CONTROL_MAX_AGE, text("3600"));
        }
    }
}
