"""`grpcurl`, which knows the services only by reflection."""

from binaries import grpcurl, post, run, serve


def test_reflection_lists_and_describes_every_service(server):
    services = run("grpcurl", "-plaintext", server, "list").split()
    assert {
        "grpc.health.v1.Health",
        "inference.GRPCInferenceService",
        "intent.v1.IntentService",
    } <= set(services)
    for service in services:
        assert "rpc " in run("grpcurl", "-plaintext", server, "describe", service)


def test_models_and_embeddings(server):
    [listed] = grpcurl(server, "intent.v1.IntentService/ListModels", {})
    assert [model["name"] for model in listed["models"]] == ["demo"]
    [embedded] = grpcurl(server, "intent.v1.IntentService/Embed", {"queries": ["time"]})
    assert embedded["embeddings"] == [{"values": post(server, "/embed", query="time")["embedding"]}]


def test_grpc_and_https_share_a_port_with_a_key(tmp_path):
    request = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=intentd"
    run("openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=tmp_path)
    cert, key, header = tmp_path / "cert", tmp_path / "key", "x-api-key: sesame"
    with serve("--tls-cert", cert, "--tls-key", key, INTENTD_API_KEY="sesame") as address:
        method, flags = "intent.v1.IntentService/Classify", ["-cacert", cert, "-rpc-header", header]
        [response] = grpcurl(address, method, {"query": "time in lisbon"}, flags=flags)
        assert response["result"]["intent"] == "time"
        url = f"https://{address}/classify?q=time+in+lisbon"
        assert '"intent":"time"' in run("curl", "--fail", "--cacert", cert, "-H", header, url)
