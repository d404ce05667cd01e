"""The time of one batch, with the copies both ways, beside eager PyTorch and CUDA graphs."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

from benches.gpu import models
from benches.gpu.rig import Check, Rig
from benches.peers import torch_networks

SIZES = (1, 64)
# Paper C's questions are long. The transformer adds two special pieces, to make 11.
WORDS = {"cnn-lstm-attention": 30, "transformer": 9}


def run(rig: Rig) -> Iterator[Check]:
    seconds = rig.sizes.seconds / 3
    words = " ".join(models.known_queries(rig)).split()
    for network, length in WORDS.items():
        model = models.trained(rig, network)
        queries = [" ".join(words[row * length :][:length]) for row in range(max(SIZES))]
        flags = ["--sizes", ",".join(map(str, SIZES)), "--milliseconds", round(seconds * 1000)]
        batch = rig.write_lines("batch.txt", queries)
        timed = rig.run("time-batch", model, batch, "--device", rig.device, *flags)
        peer = torch_networks.load(model, rig.device)

        for size, ours in zip(SIZES, json.loads(timed.stdout), strict=True):
            name = f"`{network}`, a batch of {size}"
            ids, _ = peer.pad([peer.tokenize(query) for query in queries[:size]])
            eager = _median_microseconds(partial(peer.answer, ids), seconds)
            ratio = _ratio(ours, eager)
            yield rig.gpu_check(
                f"{name}, to eager PyTorch", ratio, "at most 0.5", ours <= eager / 2
            )
            if rig.on_gpu:
                graph = _median_microseconds(peer.captured(ids), seconds)
                yield Check(f"{name}, to a CUDA graph", _ratio(ours, graph))


def _ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.2f} ({ours:,.0f} µs to {theirs:,.0f})"


def _median_microseconds(answer: Callable[[], object], seconds: float) -> float:
    """As in `time-batch`. The median leaves out the first, cold calls."""
    end, times = time.perf_counter() + seconds, list[float]()
    while len(times) < 3 or time.perf_counter() < end:
        started = time.perf_counter()
        answer()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1e6
