//! The playground and the API's description. All of it is in the binary.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::get;

use super::{json, openapi};

const OPENAPI: &str = "/openapi.json";

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each file's path, type and text.
const FILES: [(&str, &str, &str); 6] = [
    ("/", HTML, include_str!("playground.html")),
    ("/docs", HTML, include_str!("docs.html")),
    ("/assets/style.css", CSS, include_str!("style.css")),
    ("/assets/page.js", SCRIPT, include_str!("page.js")),
    ("/assets/playground.js", SCRIPT, include_str!("playground.js")),
    ("/assets/docs.js", SCRIPT, include_str!("docs.js")),
];

/// The pages reach nothing but this server, and no string can become markup in them.
const POLICY: &str = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'; require-trusted-types-for 'script'";

pub fn has(path: &str) -> bool {
    path == OPENAPI || FILES.iter().any(|&(file, ..)| file == path)
}

pub fn router<State: Clone + Send + Sync + 'static>() -> Router<State> {
    static DOCUMENT: LazyLock<serde_json::Value> = LazyLock::new(openapi::document);
    let router = Router::new().route(OPENAPI, get(async || json::response(&*DOCUMENT)));
    FILES.into_iter().fold(router, |router, (path, content_type, text)| {
        let headers = [
            (CONTENT_TYPE, content_type),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (CACHE_CONTROL, "no-cache"),
        ];
        router.route(path, get((headers, text)))
    })
}
