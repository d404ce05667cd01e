use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use rcgen::{CertifiedKey, KeyPair};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::models;
use crate::server::{Server, assert_fails, intentd};
use crate::wire::OpenPost;

const REQUEST: &str =
    "GET /classify?q=time HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

fn identity() -> CertifiedKey<KeyPair> {
    rcgen::generate_simple_self_signed(["localhost".into()]).unwrap()
}

fn intentd_with(folder: &Path, certificate: &str, key: &str) -> Command {
    let mut command = intentd();
    for (flag, pem) in [("tls-cert", certificate), ("tls-key", key)] {
        fs::write(folder.join(flag), pem).unwrap();
        command.arg(format!("--{flag}")).arg(folder.join(flag));
    }
    command
}

fn https_server(identity: &CertifiedKey<KeyPair>, flags: &[&str]) -> Server {
    let folder = tempfile::tempdir().unwrap();
    let (certificate, key) = (identity.cert.pem(), identity.signing_key.serialize_pem());
    Server::start_with(
        &models::small(),
        intentd_with(folder.path(), &certificate, &key).args(flags),
    )
}

#[test]
fn https_is_answered_while_others_stall_or_speak_plain_http() {
    let identity = identity();
    let server = https_server(&identity, &["--threads=1"]);
    let _stalled = OpenPost::connect(&server);
    let mut plain = TcpStream::connect(server.address).unwrap();
    plain.write_all(REQUEST.as_bytes()).unwrap();
    let mut alert = Vec::new();
    _ = plain.read_to_end(&mut alert);
    assert!(!alert.starts_with(b"HTTP"));

    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "ring is the build's one provider")]
    let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let session = ClientConnection::new(config.into(), "localhost".try_into().unwrap()).unwrap();
    let mut stream = StreamOwned::new(session, TcpStream::connect(server.address).unwrap());
    stream.write_all(REQUEST.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains(r#""model":"demo""#), "{reply}");
}

#[test]
fn a_handshake_that_stalls_is_dropped() {
    let server = https_server(&identity(), &["--client-timeout=100ms", "--idle-timeout=1h"]);
    assert!(OpenPost::connect(&server).is_closed());
}

#[test]
fn a_certificate_needs_its_own_key() {
    let (ours, other, folder) = (identity(), identity(), tempfile::tempdir().unwrap());
    let (certificate, key) = (ours.cert.pem(), other.signing_key.serialize_pem());
    let cases = [
        (&certificate, &key, "must be the key of the first certificate"),
        (&key, &key, "has no PEM certificate"),
        (&certificate, &certificate, "PEM private key"),
    ];
    for (certificate, key, cause) in cases {
        assert_fails(&mut intentd_with(folder.path(), certificate, key), &[cause]);
    }
    assert_fails(intentd().arg("--tls-cert=cert.pem"), &["--tls-key"]);
}
