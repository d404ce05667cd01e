//! Seeded properties of the `/classify` parser: how a request is spelt never changes its answer.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::models;
use crate::server::Server;

const PIECES: [&str; 12] =
    ["time ", "köln", "东京", "🙂", "\"", "\\", "\n", "\0", "&q=", "+", "%41", "\",\"top_k\":1}"];

fn random_fields(random: &mut StdRng) -> Vec<(&'static str, Value)> {
    let count = random.random_range(0..5);
    let query = String::from_iter(PIECES.choose_multiple(random, count).copied());
    let mut fields = vec![
        ("top_k", json!(random.random_range(0..7))),
        ("threshold", json!(f64::from(random.random_range(0..=8)) / 8.0)),
        ("explain", json!(random.random_bool(0.8))),
        ("model", json!("demo")),
        ("version", json!(1)),
        ("key", json!(PIECES.choose(random))),
    ];
    fields.retain(|_| random.random());
    fields.push(("query", query.into()));
    fields.shuffle(random);
    fields
}

/// With random white space, and some characters of every string escaped.
fn as_json(fields: &[(&str, Value)], random: &mut StdRng) -> String {
    let mut spell = |value: &Value| {
        let space = *["", " ", "\r\n\t"].choose(random).unwrap();
        let Some(text) = value.as_str() else { return format!("{space}{value}{space}") };
        let escape = |c: char| match c < ' ' || matches!(c, '"' | '\\') || random.random_bool(0.1) {
            true => {
                c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
            }
            false => c.to_string(),
        };
        format!("{space}\"{}\"{space}", String::from_iter(text.chars().map(escape)))
    };
    let pairs = fields.iter().map(|(name, value)| spell(&json!(name)) + ":" + &spell(value));
    format!("{{{}}}", Vec::from_iter(pairs).join(","))
}

fn as_url(fields: &[(&str, Value)]) -> String {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let pairs = fields.iter().map(|(name, value)| (name, text(value)));
    format!(
        "/classify?{}",
        form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    )
}

#[test]
fn a_request_gets_one_answer_as_plain_json_as_escaped_json_in_a_url_and_in_bulk() {
    let (server, mut random) = (Server::start(&models::small(), &[]), StdRng::seed_from_u64(1));
    for _ in 0..200 {
        let fields = random_fields(&mut random);
        let mut plain = Value::from_iter(fields.clone());
        let mut expected = server.classify(plain.clone()).answer();
        assert_eq!(server.post(as_json(&fields, &mut random)).answer(), expected, "{plain}");
        assert_eq!(server.get(&as_url(&fields)).answer(), expected, "{plain}");

        plain["queries"] = json!([plain["query"].take()]);
        expected.as_object_mut().unwrap().retain(|name, _| name != "model" && name != "version");
        assert_eq!(server.classify(plain).answer()["results"], json!([expected]));
    }
}

#[test]
fn every_truncated_body_is_refused() {
    let (server, mut random) = (Server::start(&models::small(), &[]), StdRng::seed_from_u64(2));
    for _ in 0..5 {
        let body = as_json(&random_fields(&mut random), &mut random);
        for end in 0..body.len() {
            assert_eq!(server.post(&body.as_bytes()[..end]).status, 400, "{body} to {end}");
        }
    }
}
