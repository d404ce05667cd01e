"""Memory must level off while a model is replaced again and again under load."""

import re
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from benches.gpu import models
from benches.gpu.rig import Check, Rig
from benches.gpu.server import Server, intentd, started
from benches.settings import BenchError

NETWORK = "cnn-lstm-attention"
PATIENCE_SECONDS = 30
# A leaked model would hold megabytes for each of the swaps between the two readings.
ALLOWED_GROWTH_MB = 48


def run(rig: Rig) -> Iterator[Check]:
    versions = [models.trained(rig, NETWORK), models.trained(rig, NETWORK, seed=1)]
    live, staged = rig.work / "swapped.safetensors", rig.work / "staged"
    shutil.copy(versions[0], live)
    readings, is_done = [], threading.Event()
    command = intentd(rig, live, *rig.libtorch, "--poll-interval", "50ms")
    with started(rig, command) as server, ThreadPoolExecutor() as background:
        traffic = background.submit(_failures_until, server, is_done)
        try:
            for swap in range(1, rig.sizes.swaps + 1):
                shutil.copy(versions[swap % 2], staged)
                staged.replace(live)
                _await_version(server, swap + 1)
                readings.append(_megabytes(rig, server))
        finally:
            is_done.set()
        failures = traffic.result()

    yield Check(f"Requests that failed in {len(readings)} swaps", str(failures), "0", not failures)
    # The first third fills the allocators' pools.
    third = len(readings) // 3
    for place in readings[0]:
        before, after = (
            statistics.median(reading[place] for reading in part)
            for part in (readings[third : 2 * third], readings[-third:])
        )
        measured, target = f"{before:.0f} MB, then {after:.0f}", f"+{ALLOWED_GROWTH_MB} MB at most"
        is_level = after - before <= ALLOWED_GROWTH_MB
        yield rig.gpu_check(f"Memory of the {place} over the swaps", measured, target, is_level)


def _failures_until(server: Server, is_done: threading.Event) -> int:
    failures = 0
    while not is_done.is_set():
        failures += server.load(1).failures
    return failures


def _await_version(server: Server, version: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.get("/classify?q=a")["version"] < version:
        if time.monotonic() > deadline:
            raise BenchError(f"version {version} was not live after {PATIENCE_SECONDS} s")
        time.sleep(0.02)


def _megabytes(rig: Rig, server: Server) -> dict[str, float]:
    status = Path(f"/proc/{server.pid}/status").read_text()
    used = {"host": int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1e3}
    if rig.on_gpu:
        # Of the whole card, since a container cannot always see one process's share.
        free, total = torch.cuda.mem_get_info(rig.device)
        used["GPU"] = (total - free) / 1e6
    return used
