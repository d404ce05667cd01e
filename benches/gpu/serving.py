"""Throughput over HTTP with many callers, and where `auto` puts each model."""

import sys
from collections.abc import Iterator

from benches.gpu import models
from benches.gpu.rig import Check, Rig
from benches.gpu.server import Load, intentd, started
from benches.settings import BenchError


def run(rig: Rig) -> Iterator[Check]:
    for network in models.NETWORKS:
        model = models.trained(rig, network)
        batched = intentd(rig, model, *rig.libtorch)
        python = [sys.executable, "-m", "benches.peers.torch_server", str(model), rig.device]
        ours = _measure(rig, batched)
        name = f"`{network}`, {rig.sizes.callers} callers"
        for rival, command, wanted in [
            ("batches of one", [*batched, "--max-batch-size", "1"], 5),
            ("aiohttp and PyTorch", python, 2),
        ]:
            theirs = _measure(rig, command)
            ratio = ours.requests_a_second / theirs.requests_a_second
            measured = f"{ratio:.1f} ({_describe(ours)}, to {_describe(theirs)})"
            yield rig.gpu_check(
                f"{name}, to {rival}", measured, f"at least {wanted}", ratio >= wanted
            )

    for network, wanted_first in [("cnn-compact", "the CPU engine"), ("transformer", "libtorch")]:
        with started(rig, intentd(rig, models.trained(rig, network))) as server:
            backend = server.get("/models")["models"][0]["backend"]
        is_met = backend.startswith(wanted_first)
        yield Check(f"`auto` puts `{network}` on", backend, wanted_first, is_met)


def _measure(rig: Rig, command: list[str]) -> Load:
    with started(rig, command) as server:
        server.load(rig.sizes.seconds / 3)
        load = server.load(rig.sizes.seconds)
    if load.failures:
        raise BenchError(f"{' '.join(command)} failed {load.failures} requests")
    return load


def _describe(load: Load) -> str:
    return f"{load.requests_a_second:,.0f} a second with a p99 of {load.p99_milliseconds:.1f} ms"
