//! A bucket's failures. The tests of both binaries use a real one too.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use intent_registry::{Action, Error, ProblemKind, Repository, Source};

use crate::shelf::{Replica, check, search};

/// Always with credentials, or the client would look for some on the network.
fn open(location: &str, endpoint: &TcpListener) -> Result<Repository, Error> {
    let endpoint = format!("http://{}", endpoint.local_addr().unwrap());
    let variables = [
        ("AWS_ENDPOINT_URL", &*endpoint),
        ("AWS_ACCESS_KEY_ID", "tester"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];
    Repository::open_with(location, variables.map(|(name, value)| (name.into(), value.into())))
}

/// Answers each request, given its head, with a status and any further headers, and a body.
fn mock(mut answer: impl FnMut(&str) -> (String, &'static str) + Send + 'static) -> Repository {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let repository = open("s3://models", &listener).unwrap();
    thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
            let length = header(&head, "content-length").map_or(0, |n| n.parse().unwrap());
            io::copy(&mut stream.by_ref().take(length), &mut io::sink()).unwrap();
            let (status, body) = answer(&head);
            let headers = format!("connection: close\r\netag: 1\r\ncontent-length: {}", body.len());
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").unwrap();
        }
    });
    repository
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

/// Changes the routing in a bucket that answers writes with `statuses`, and then with 403.
/// `kept_ours` says whose write the bucket holds in the end.
fn change_routing(statuses: &'static [u16], kept_ours: bool) -> Result<(), Error> {
    const LISTING: &str = "<ListBucketResult><Contents><Key>search/1.safetensors</Key>\
        <Size>4</Size><LastModified>2020-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>";
    let (mut statuses, mut kept) = (statuses.iter(), String::from("a rival's"));
    let repository = mock(move |head| {
        if head.starts_with("PUT") {
            if kept_ours {
                kept = header(head, "x-amz-meta-write-id").unwrap().into();
            }
            (format!("{} Scripted", statuses.next().unwrap_or(&403)), "")
        } else if head.starts_with("HEAD") {
            (format!("200 OK\r\nx-amz-meta-write-id: {kept}"), "")
        } else if head.contains("routing.toml") {
            ("404 Not Found".into(), "")
        } else {
            ("200 OK".into(), if head.contains("list-type") { LISTING } else { "good" })
        }
    });
    repository.apply(&search(), Action::Unpin {}, &check).map(drop)
}

#[test]
fn a_write_is_tried_again_after_a_lost_race_or_a_passing_failure() {
    change_routing(&[412, 412, 200], false).unwrap();
    change_routing(&[500, 503, 200], true).unwrap();
    let error = change_routing(&[500, 500, 500], false).unwrap_err().to_string();
    assert!(error.starts_with("cannot write s3://models/search/routing.toml"), "{error}");
}

#[test]
fn a_change_whose_reply_was_lost_is_never_made_twice() {
    change_routing(&[500, 412], true).unwrap();
    assert!(matches!(change_routing(&[500, 412], false), Err(Error::Uncertain(_))));
}

#[test]
fn a_bucket_that_never_answers_does_not_hang_the_follower() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let replica = Replica::following(Source::Repository(open("s3://models", &silent).unwrap()));
    replica.assert_reports(ProblemKind::Storage, "cannot list s3://models: operation timed out");
}

#[test]
fn a_refusal_gives_its_code_and_not_the_credentials_that_it_repeats() {
    let body = "<Error><Code>SignatureDoesNotMatch</Code><Token>marker</Token></Error>";
    let repository = mock(move |_| ("403 Forbidden".into(), body));
    let error = repository.models().unwrap_err().to_string();
    assert!(error.contains("403 Forbidden: SignatureDoesNotMatch; check"), "{error}");
}

#[test]
fn a_location_that_is_no_folder_and_no_bucket_is_refused() {
    let endpoint = TcpListener::bind("127.0.0.1:0").unwrap();
    for location in ["gs://models", "s3://", "s3:///models", "s3://models/../other"] {
        let error = open(location, &endpoint).err().unwrap().to_string();
        assert!(error.starts_with("a repository is a folder or s3://"), "{error}");
    }
}

#[test]
fn credentials_in_a_location_are_not_repeated() {
    let endpoint = TcpListener::bind("127.0.0.1:0").unwrap();
    for location in ["s3://id:marker@models/a", "s3://id:a/marker@models", "gs://id:marker@models"]
    {
        let error = open(location, &endpoint).err().unwrap().to_string();
        assert!(!error.contains("marker"), "{error}");
    }
}
