"""`intent train --teacher none`, against a PyTorch script with the same network."""

import json
import subprocess
import sys
from functools import partial
from typing import NamedTuple

from benches import cores
from benches.product import TrainedModel, binary, epochs_in
from benches.queries import read_labelled
from benches.report import Table, against, verdict
from benches.settings import BenchError, Settings
from benches.timing import interleave, median_of

TARGET = 1.5
# About twice the standard error of an accuracy on clinc150's test queries.
EQUAL_WITHIN = 0.008
FLAGS = {"cnn-compact": [], "bilstm": ["--no-char-ngrams"]}


class Fit(NamedTuple):
    seconds: float
    accuracy: float


def run(settings: Settings) -> Table:
    epochs = settings.training_epochs
    queries = epochs * len(read_labelled(settings.data / "clinc150/train.tsv"))
    rows = []
    for network in FLAGS:
        contestants = {fit: partial(fit, settings, network) for fit in (_ours, _theirs)}
        samples = interleave(contestants, settings.rounds, cores.both())
        ours, theirs = median_of(samples[_ours]), median_of(samples[_theirs])
        is_equal = ours.accuracy >= theirs.accuracy - EQUAL_WITHIN
        rows.append(
            [
                f"`{' '.join([network, *FLAGS[network]])}`",
                *(f"{queries / fit.seconds:,.0f}" for fit in (ours, theirs)),
                against(theirs.seconds / ours.seconds, TARGET),
                verdict(f"{ours.accuracy:.1%}", "no worse", is_equal),
                f"{theirs.accuracy:.1%}",
            ]
        )
    return Table(
        "Training with no teacher, two cores",
        [
            *("Network", "`intent train`, queries a second", "PyTorch", "Times as fast (target)"),
            *("Test accuracy", "PyTorch's"),
        ],
        rows,
        [
            f"{epochs} epochs of clinc150, in batches of 64.",
            "Ours is timed while it builds batches and validates, and PyTorch only on its steps.",
        ],
    )


def _ours(settings: Settings, network: str) -> Fit:
    data = settings.data / "clinc150"
    model = TrainedModel(settings, settings.work / "trained.safetensors")
    command = binary(settings, "intent"), "train", data / "train.tsv", "--out", model.path
    flags = [f"--valid={data / 'valid.tsv'}", f"--arch={network}", *FLAGS[network]]
    flags += [f"--epochs={settings.training_epochs}", "--teacher=none", "--device=cpu"]
    said = subprocess.run([*command, *flags, "--no-checkpoint"], capture_output=True, text=True)
    epochs = epochs_in(said.stderr)
    if said.returncode or len(epochs) != settings.training_epochs:
        raise BenchError(f"`intent train` did not run every epoch: {said.stderr}")
    return Fit(sum(it.seconds for it in epochs), model.evaluate(data / "test.tsv", "accuracy"))


def _theirs(settings: Settings, network: str) -> Fit:
    files = (settings.data / "clinc150" / part for part in ("train.tsv", "test.tsv"))
    script = sys.executable, "-m", "benches.peers.torch_training"
    said = subprocess.check_output([*script, network, *files, str(settings.training_epochs)])
    return Fit(*json.loads(said))
