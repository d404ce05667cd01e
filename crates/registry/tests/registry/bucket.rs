//! A bucket's failures. The tests of both binaries use a real one too.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use intent_registry::{ProblemKind, Repository, Source};

use crate::shelf::Replica;

/// Always with credentials, or the client would look for some on the network.
fn open(location: &str, endpoint: &TcpListener) -> Result<Repository, intent_registry::Error> {
    let endpoint = format!("http://{}", endpoint.local_addr().unwrap());
    let variables = [
        ("AWS_ENDPOINT_URL", &*endpoint),
        ("AWS_ACCESS_KEY_ID", "tester"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];
    Repository::open_with(location, variables.map(|(name, value)| (name.into(), value.into())))
}

#[test]
fn a_bucket_that_never_answers_does_not_hang_the_follower() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let replica = Replica::following(Source::Repository(open("s3://models", &silent).unwrap()));
    replica.assert_reports(ProblemKind::Storage, "cannot list s3://models: operation timed out");
}

#[test]
fn a_refusal_gives_its_code_and_not_the_credentials_that_it_repeats() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let repository = open("s3://models/prod", &listener).unwrap();
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        let body = "<Error><Code>SignatureDoesNotMatch</Code><Token>marker</Token></Error>";
        write!(stream, "HTTP/1.1 403 Forbidden\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    });
    let error = repository.models().unwrap_err().to_string();
    assert!(error.ends_with("403 Forbidden: SignatureDoesNotMatch"), "{error}");
}

#[test]
fn a_location_that_is_no_folder_and_no_bucket_is_refused() {
    let endpoint = TcpListener::bind("127.0.0.1:0").unwrap();
    for location in ["gs://models", "s3://", "s3:///models", "s3://models/../other"] {
        let error = open(location, &endpoint).err().unwrap().to_string();
        assert!(error.starts_with("a repository is a folder or s3://"), "{error}");
    }
}
