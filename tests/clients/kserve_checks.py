"""KServe's clients, as they come, and what `deploy/kserve` asks of KServe.

`test_kserve.py` runs these in a process of their own, since `kserve` and `tritonclient` define
the same protobuf messages and cannot be imported together.
"""

import asyncio
from urllib.request import urlopen

import kserve
import kubernetes
import numpy as np
import pytest
import yaml
from binaries import PROJECT, post, serve

QUERIES = ["time in lisbon", "wetter in köln", ""]


def request(form):
    text = kserve.InferInput("text", [len(QUERIES)], "BYTES", QUERIES if form == "list" else None)
    if form == "numpy":
        text.set_data_from_numpy(np.array(QUERIES, dtype=object))
    return kserve.InferRequest("search", [text], request_id="7")


def check(response, address):
    rows = post(address, "/classify", queries=QUERIES, top_k=1)["results"]
    outputs = {output.name: output.as_numpy() for output in response.outputs}
    labels = [text.decode() if isinstance(text, bytes) else text for text in outputs["label"]]
    assert (response.model_name, response.id) == ("search", "7")
    assert labels == [row["intent"] or "" for row in rows]
    assert outputs["probabilities"][0].max() == np.float32(rows[0]["intents"][0]["probability"])
    assert np.linalg.norm(outputs["embedding"], axis=1) == pytest.approx([1, 1, 0])


@pytest.mark.parametrize("form", ["list", "numpy"])
def test_rest(bundled, form):
    async def call():
        url = f"http://{bundled}"
        async with kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v2")) as client:
            assert await client.is_server_live(url) and await client.is_server_ready(url)
            assert await client.is_model_ready(url, "search")
            assert not await client.is_model_ready(url, "other")
            return await client.infer(url, request(form), "search")

    check(asyncio.run(call()), bundled)


@pytest.mark.parametrize("form", ["list", "numpy"])
def test_grpc(bundled, form):
    async def call():
        async with kserve.InferenceGRPCClient(bundled) as client:
            assert await client.is_server_live() and await client.is_server_ready()
            assert await client.is_model_ready("search")
            assert not await client.is_model_ready("other")
            return await client.infer(request(form))

    check(asyncio.run(call()), bundled)


def manifest(name, kind):
    """Reads a file, in which KServe's own types must know every field."""
    written = yaml.safe_load((PROJECT / "deploy/kserve" / name).read_text())
    assert_known(written, kind)
    return written["spec"]


def assert_known(value, kind):
    typed = getattr(kserve.models, kind, None) or getattr(kubernetes.client, kind, None)
    if isinstance(value, list):
        for item in value:
            assert_known(item, kind[len("list[") : -1])
    elif isinstance(value, dict) and not kind.lower().startswith("dict"):
        kinds = {typed.attribute_map[name]: kind for name, kind in typed.openapi_types.items()}
        for field, inner in value.items():
            assert_known(inner, kinds[field])


def test_the_serving_runtime_starts_a_server_that_passes_its_probes(repository):
    runtime = manifest("serving-runtime.yaml", "V1alpha1ServingRuntime")
    model = manifest("inference-service.yaml", "V1beta1InferenceService")["predictor"]["model"]
    assert model["modelFormat"]["name"] == runtime["supportedModelFormats"][0]["name"]
    assert model["protocolVersion"] in runtime["protocolVersions"]

    [container] = runtime["containers"]
    *flags, listen = " ".join(container["args"]).replace("{{.Name}}", "demo").split()
    with serve(*(flag.replace("/mnt/models", str(repository)) for flag in flags)) as address:
        for probe in ["readinessProbe", "livenessProbe"]:
            get = container[probe]["httpGet"]
            assert listen == f"--listen=0.0.0.0:{get['port']}"
            urlopen(f"http://{address}{get['path']}").close()
        assert post(address, "/classify", query=QUERIES[0])["model"] == "demo"
