//! A client that makes a connection for each request, and never retries.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;
use ureq::{Agent, Error};

use crate::daemon::PATIENCE;

/// Below the ports that the kernel hands out, so it stays free while its server restarts.
pub fn free_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = (process::id() % 100 * 100 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 10_000;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 20_000 + offset as u16));
        if TcpListener::bind(address).is_ok() {
            return address;
        }
    }
}

/// A status of 400 or more is an error.
pub fn get(url: &str) -> Result<String, Error> {
    client().get(url).call()?.body_mut().read_to_string()
}

#[track_caller]
pub fn get_json(url: &str) -> Value {
    serde_json::from_str(&get(url).unwrap()).unwrap()
}

pub fn post(url: &str, body: &str) -> Result<String, Error> {
    client().post(url).send(body)?.body_mut().read_to_string()
}

pub(crate) fn client() -> Agent {
    Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE)).build().into()
}
