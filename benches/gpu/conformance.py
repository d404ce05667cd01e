"""Every network is trained on the device, and must answer there as it does on the CPU."""

import json
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benches.gpu import models
from benches.gpu.rig import TOLERANCE, Check, Rig
from benches.model_file import Floats
from benches.peers import torch_networks

PRESETS = Path(__file__).parents[2] / "crates/trainer/presets.toml"
SMALL_RUN_PRESETS = ["cnn-compact", "bigru", "rules", *models.NETWORKS]
QUERIES = 300


def run(rig: Rig) -> Iterator[Check]:
    presets = [*tomllib.loads(PRESETS.read_text()), "transformer"]
    presets = presets if rig.on_gpu else SMALL_RUN_PRESETS
    unseen = rig.write_lines("unseen.txt", models.texts(models.data(rig, QUERIES, seed=2)))
    # Before the jobs, which would each write them.
    models.data(rig, rig.sizes.model_rows)
    models.validation(rig)

    def against_cpu(preset: str) -> Check:
        model = models.trained(rig, preset)
        expected, _ = _probabilities(rig, model, unseen, "--device", "cpu")
        actual, executor = _probabilities(rig, model, unseen, *rig.libtorch)
        return _check(f"`{preset}` on {executor}, against the CPU", expected, actual)

    with ThreadPoolExecutor(rig.sizes.parallel_jobs) as jobs:
        yield from jobs.map(against_cpu, presets)

    queries = models.known_queries(rig)[:QUERIES]
    known = rig.write_lines("known.txt", queries)
    for network in models.NETWORKS:
        model = models.trained(rig, network)
        peer = torch_networks.load(model, rig.device)
        expected = peer.answer(*peer.pad([peer.tokenize(query) for query in queries])).numpy()
        actual, _ = _probabilities(rig, model, known, *rig.libtorch)
        order = np.argsort(peer.labels)
        yield _check(f"`{network}`, against the PyTorch peer", expected[:, order], actual)


def _probabilities(rig: Rig, model: Path, queries: Path, *flags: str) -> tuple[Floats, str]:
    """A row for each query, in the order of the labels' names, and what computed them."""
    run = rig.run("intent", "predict", model, queries, "--top-k", 0, "--verbose", *flags)
    replies = (json.loads(line)["intents"] for line in run.stdout.splitlines())
    rows = [
        [scored["probability"] for scored in sorted(reply, key=lambda scored: scored["label"])]
        for reply in replies
    ]
    executor = run.stderr.rpartition("runs on ")[2].partition(".\n")[0]
    return np.array(rows, np.float32), executor


def _check(name: str, expected: Floats, actual: Floats) -> Check:
    gap = float(np.abs(expected - actual).max())
    return Check(name, f"differs by {gap:.5f}", f"at most {TOLERANCE}", gap <= TOLERANCE)
