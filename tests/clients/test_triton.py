"""`tritonclient`, as it comes: binary tensors over HTTP, and raw contents over gRPC."""

import json

import numpy as np
import pytest
import tritonclient.grpc
import tritonclient.http
from binaries import grpcurl, intent, post
from tritonclient.utils import InferenceServerException

QUERIES = [
    "time in lisbon",
    "Wetter in KÖLN",
    '东京 "天气"',
    "",
    "zzqx vvk",
    "league table 🙂",
    "soccer " * 200,
]


@pytest.fixture(params=[tritonclient.http, tritonclient.grpc], ids=["http", "grpc"])
def protocol(request):
    return request.param


def infer(protocol, address, queries, model="demo", shape=(-1,), **options):
    array = np.array(queries, dtype=object).reshape(shape)
    text = protocol.InferInput("text", list(array.shape), "BYTES")
    text.set_data_from_numpy(array)
    with protocol.InferenceServerClient(address) as client:
        return client.infer(model, [text], **options)


def test_every_protocol_and_intent_predict_give_the_same_answers(server, repository):
    model = repository / "demo/1.safetensors"
    labels = json.loads(model_metadata(server)["properties"]["labels"])

    def summary(answer):
        scores = {scored["label"]: scored["probability"] for scored in answer["intents"]}
        return answer.get("intent"), [np.float32(scores.get(label, 0)) for label in labels]

    printed = intent("predict", model, "--top-k=0", input="\n".join(QUERIES) + "\n")
    expected = [summary(json.loads(line)) for line in printed.splitlines()]
    assert len(expected) == len(QUERIES)
    assert len({decision for decision, _ in expected}) >= 3

    service, options = "intent.v1.IntentService", {"options": {"top_k": 0}}
    requests = [{"query": query, **options} for query in QUERIES]
    [bulk] = grpcurl(server, f"{service}/ClassifyBulk", {"queries": QUERIES, **options})
    streamed = grpcurl(server, f"{service}/ClassifyStream", *requests)
    answers = {
        "HTTP": [post(server, "/classify", query=query, top_k=0) for query in QUERIES],
        "HTTP, bulk": post(server, "/classify", queries=QUERIES, top_k=0)["results"],
        "gRPC": [grpcurl(server, f"{service}/Classify", one)[0]["result"] for one in requests],
        "gRPC, bulk": bulk["results"],
        "gRPC, stream": [message["response"]["result"] for message in streamed],
    }
    for name, rows in answers.items():
        assert list(map(summary, rows)) == expected, name
    for protocol in [tritonclient.http, tritonclient.grpc]:
        result = infer(protocol, server, QUERIES)
        rows = zip(result.as_numpy("label"), result.as_numpy("probabilities"), strict=True)
        assert [(label.decode() or None, list(row)) for label, row in rows] == expected, protocol


def model_metadata(server):
    with tritonclient.http.InferenceServerClient(server) as client:
        return client.get_model_metadata("demo")


def test_health_and_metadata(protocol, server):
    as_json = {"as_json": True} if protocol is tritonclient.grpc else {}
    with protocol.InferenceServerClient(server) as client:
        assert client.is_server_live() and client.is_server_ready()
        assert client.is_model_ready("demo") and client.is_model_ready("demo", "2")
        assert not client.is_model_ready("other") and not client.is_model_ready("demo", "3")
        assert client.get_server_metadata(**as_json)["name"] == "intentd"
        metadata = client.get_model_metadata("demo", "2", **as_json)
    assert metadata["versions"] == ["1", "2"]
    tensors = metadata["inputs"] + metadata["outputs"]
    assert [(tensor["name"], tensor["datatype"]) for tensor in tensors] == [
        ("text", "BYTES"),
        ("label", "BYTES"),
        ("probabilities", "FP32"),
        ("embedding", "FP32"),
    ]


def test_a_column_a_version_and_one_output(protocol, server):
    outputs = [protocol.InferRequestedOutput("embedding")]
    result = infer(protocol, server, QUERIES[:2], shape=(2, 1), model_version="2", outputs=outputs)
    rows = post(server, "/embed", queries=QUERIES[:2], version=2)["results"]
    expected = np.array([row["embedding"] for row in rows], dtype=np.float32)
    np.testing.assert_array_equal(result.as_numpy("embedding"), expected)
    assert result.as_numpy("label") is None


def test_the_highest_classes_come_with_their_labels(protocol, server):
    outputs = [protocol.InferRequestedOutput("probabilities", class_count=2)]
    [row] = infer(protocol, server, QUERIES[:1], outputs=outputs).as_numpy("probabilities")
    classes = [text.decode().split(":", 2) for text in row]
    expected = post(server, "/classify", query=QUERIES[0], top_k=2)["intents"]
    assert [{"label": label, "probability": float(p)} for p, _, label in classes] == expected


def test_a_threshold_is_a_parameter(protocol, server):
    def label(threshold):
        parameters = {"threshold": threshold}
        return infer(protocol, server, ["zzqx"], parameters=parameters).as_numpy("label")[0]

    assert label(0.0) and not label(1.0)


def test_binary_and_json_outputs_can_be_mixed(server):
    wanted = tritonclient.http.InferRequestedOutput
    outputs = [wanted("probabilities", binary_data=False), wanted("label")]
    result = infer(tritonclient.http, server, QUERIES[:1], outputs=outputs)
    assert "data" in result.get_output("probabilities")
    assert list(result.as_numpy("label")) == [b"time"]


def test_an_error_says_what_is_wrong(protocol, server):
    with pytest.raises(InferenceServerException, match="no model named `other`"):
        infer(protocol, server, QUERIES, model="other")
    with pytest.raises(InferenceServerException, match=r"text\[1\] is not a string of UTF-8"):
        infer(protocol, server, [b"a", b"\xff"])
