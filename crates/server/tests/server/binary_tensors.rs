//! Seeded properties of the binary tensor parser, through REST and gRPC.

use intent_proto::inference::model_infer_request::InferInputTensor;
use intent_proto::inference::{ModelInferRequest, ModelInferResponse};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;
use tonic::{Code, Status};
use ureq::http::Request;

use crate::grpc::client::{self, Client};
use crate::inference::{INFER, text};
use crate::models;
use crate::server::{Response, Server};

const CASES: usize = 300;

/// A tensor as it is sent, with every number that can be false.
#[derive(Debug)]
struct Tensor {
    shape: Vec<i64>,
    elements: Vec<(u32, String)>,
}

impl Tensor {
    fn random(random: &mut StdRng) -> Self {
        let elements = Vec::from_iter((0..random.random_range(1..6)).map(|_| {
            let count = random.random_range(0..4);
            let words = ["time ", "köln", "东京", "\0", "\"", "🙂"].choose_multiple(random, count);
            let query = String::from_iter(words.copied());
            (query.len() as u32, query)
        }));
        let shape = [elements.len() as i64, 1][..random.random_range(1..=2)].into();
        Self { shape, elements }
    }

    /// A length that is too short could spell another valid tensor, so only the last is ever so.
    fn falsify(&mut self, random: &mut StdRng) {
        let (rows, total) = (self.shape[0], self.raw().len() as u32);
        match random.random_range(0..4) {
            0 => {
                let counts = [-1, i64::MIN, 0, rows + 1, rows - 1, 50_000_000, 1 << 32, i64::MAX];
                self.shape[0] = *counts.choose(random).unwrap();
            }
            1 => self.shape = vec![rows, *[0, -1, 2, 1 << 31, i64::MAX].choose(random).unwrap()],
            2 => {
                let lengths = [total, 1 << 31, u32::MAX, random.random_range(total..u32::MAX)];
                let index = random.random_range(0..self.elements.len());
                self.elements[index].0 = *lengths.choose(random).unwrap();
            }
            _ => self.elements.last_mut().unwrap().1.push('x'),
        }
    }

    fn raw(&self) -> Vec<u8> {
        let element =
            |(length, query): &(u32, String)| [&length.to_le_bytes(), query.as_bytes()].concat();
        self.elements.iter().flat_map(element).collect()
    }

    /// The closures say what is claimed, given what is true.
    fn over_rest(
        &self,
        server: &Server,
        raw_size: impl Fn(u64) -> u64,
        json_length: impl Fn(u64) -> u64,
    ) -> Response {
        let mut input = text(json!(self.shape), json!(null));
        input["parameters"] = json!({ "binary_data_size": raw_size(self.raw().len() as u64) });
        let json = json!({ "inputs": [input] }).to_string();
        let request = Request::post(server.url(INFER))
            .header("Inference-Header-Content-Length", json_length(json.len() as u64));
        server.send(request.body([json.into_bytes(), self.raw()].concat()).unwrap())
    }

    async fn over_grpc(&self, client: &Client) -> Result<ModelInferResponse, Status> {
        let (name, datatype, shape) = ("text".into(), "BYTES".into(), self.shape.clone());
        let request = ModelInferRequest {
            model_name: "demo".into(),
            inputs: vec![InferInputTensor { name, datatype, shape, contents: None }],
            raw_input_contents: vec![self.raw()],
            ..Default::default()
        };
        client.call(client::INFER, request).await
    }
}

/// The most memory that the server has ever touched, and has ever set aside, in MiB.
fn peaks(server: &Server) -> [u64; 2] {
    ["VmHWM:", "VmPeak:"].map(|name| server.memory(name))
}

#[tokio::test]
async fn a_true_tensor_is_answered_as_its_json_is() {
    let (server, mut random) = (Server::start(&models::small(), &[]), StdRng::seed_from_u64(1));
    let client = Client::connect(&server).await;
    for tensor in (0..CASES).map(|_| Tensor::random(&mut random)) {
        let queries = tensor.elements.iter().map(|(_, query)| query.clone()).collect();
        let request = json!({ "inputs": [text(json!(tensor.shape), queries)] });
        let expected = server.post_to(INFER, request).answer();
        assert_eq!(tensor.over_rest(&server, |size| size, |length| length).answer(), expected);

        let probabilities: Vec<f32> =
            serde_json::from_value(expected["outputs"][1]["data"].clone()).unwrap();
        let raw = Vec::from_iter(probabilities.iter().flat_map(|number| number.to_le_bytes()));
        assert_eq!(tensor.over_grpc(&client).await.unwrap().raw_output_contents[1], raw);
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
async fn a_false_length_or_shape_is_refused_and_sets_nothing_large_aside() {
    // With room for any count, so that no limit stands in for the parser's own care.
    let server = Server::start(&models::small(), &["--threads=1", "--max-queries=4000000000"]);
    let (client, mut random) = (Client::connect(&server).await, StdRng::seed_from_u64(2));
    Tensor::random(&mut random).over_grpc(&client).await.unwrap();
    let before = peaks(&server);
    for _ in 0..CASES {
        let mut tensor = Tensor::random(&mut random);
        let error = *[1, u64::MAX, 1 << 31, 1 << 40, 1 << 63].choose(&mut random).unwrap();
        let (truly, falsely) = (|number| number, |number: u64| number.wrapping_add(error));
        let mut refusals = vec![
            tensor.over_rest(&server, falsely, truly),
            tensor.over_rest(&server, truly, falsely),
        ];
        tensor.falsify(&mut random);
        refusals.push(tensor.over_rest(&server, truly, truly));
        for refusal in refusals {
            assert!(matches!(refusal.status, 400 | 413), "{tensor:?}: {}", refusal.text);
        }
        let code = tensor.over_grpc(&client).await.unwrap_err().code();
        assert!(matches!(code, Code::InvalidArgument | Code::ResourceExhausted), "{tensor:?}");
    }
    let after = peaks(&server);
    assert!(after[0] < before[0] + 16 && after[1] < before[1] + 512, "{before:?} to {after:?}");
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
async fn a_million_empty_tensors_are_refused_before_they_are_built() {
    let server = Server::start(&models::small(), &["--threads=1"]);
    let (client, [before, _]) = (Client::connect(&server).await, peaks(&server));
    let inputs = vec![InferInputTensor::default(); 1_000_000];
    let outcome =
        client.call::<_, ()>(client::INFER, ModelInferRequest { inputs, ..Default::default() });
    client::assert_refused(outcome.await, Code::ResourceExhausted, "too_many_queries");
    let shape = json!(vec![1; 1_000_000]);
    let response = server.post_to(INFER, json!({ "inputs": [text(shape, json!([]))] }));
    response.assert_refused(400, "invalid_field", "at most 8");
    assert!(peaks(&server)[0] < before + 48, "{before} to {:?}", peaks(&server));
}
