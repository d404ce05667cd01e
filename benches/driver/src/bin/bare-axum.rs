//! The ceiling for any service on axum: it reads the request, and sends a constant reply.
#![forbid(unsafe_code)]

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use axum::serve::ListenerExt;
use clap::Parser;
use tokio::net::TcpListener;

/// The allocator of `intentd`, so that the two differ only in their work.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As long as a real reply with three intents.
const REPLY: &str = concat!(
    r#"{"model":"constant","version":1,"intent":"time","reason":"model","intents":["#,
    r#"{"label":"time","probability":0.9812345},{"label":"timezone","probability":0.012345678},"#,
    r#"{"label":"date","probability":0.0012345678}]}"#,
);

/// Answers POST /classify with a constant, on one thread.
#[derive(Parser)]
struct Arguments {
    #[arg(long)]
    listen: SocketAddr,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let listener = TcpListener::bind(Arguments::parse().listen).await?.tap_io(|stream| {
        // This fails only if the client has already gone.
        let _ = stream.set_nodelay(true);
    });
    let reply = async |_request: Bytes| ([(CONTENT_TYPE, "application/json")], REPLY);
    let router = Router::new().route("/classify", post(reply));
    Ok(axum::serve(listener, router.into_make_service()).await?)
}
