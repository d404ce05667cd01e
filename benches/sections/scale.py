"""Training on made-up sets of growing size, and serving the models that come of them."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benches.load import HOST, Server, serve
from benches.product import TrainedModel, binary
from benches.queries import SEED, read_labelled
from benches.report import Table, progress
from benches.settings import BenchError, Settings

TEST_ROWS = 10_000
DEFAULT_EPOCHS = 2
"""The fewest with which the trainer keeps a second copy of the weights, as any long run does."""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def run(settings: Settings) -> Table:
    folder = settings.work / "scale"
    folder.mkdir(exist_ok=True)
    test = _generate(settings, folder / "test.tsv", TEST_ROWS, SEED + 1)
    flags = [
        *("--arch", settings.scale_preset, "--teacher", "none", "--device", "cpu"),
        *("--epochs", str(settings.epochs or DEFAULT_EPOCHS)),
        *("--batch-size", str(settings.scale_batch_size)),
    ]
    return Table(
        "Training at scale",
        [
            *("Rows", "Words", "Training, s", "µs a row", "Peak, MB", "Accuracy"),
            *("File, MB", "Loading, s", "Serving, MB", "Server's peak, MB"),
        ],
        [_measure(settings, rows, flags, test) for rows in settings.scale_rows],
        [
            f"`intent train {' '.join(flags)}` on {len(os.sched_getaffinity(0))} cores, "
            "from reading the file to writing the model. Each size is run once.",
            "Loading is from starting `intentd` on one core until it listens. Its resident memory "
            f"is read after it answers {TEST_ROWS:,} new queries, which also give the accuracy.",
        ],
    )


def _measure(settings: Settings, rows: int, flags: Sequence[str], test: Path) -> list[str]:
    progress(f"Training on {rows:,} rows")
    data = _generate(settings, test.with_name("train.tsv"), rows, SEED)
    model = TrainedModel(settings, test.with_name(f"{rows}.safetensors"))
    # A run that resumed would seem quick.
    model.path.with_name(f"{model.path.name}.checkpoint").unlink(missing_ok=True)
    training = _cost_of([binary(settings, "intent"), "train", data, "--out", model.path, *flags])
    data.unlink()

    command = binary(settings, "intentd"), "--models", model.path, "--threads", "1"
    server = Server(
        "intentd",
        lambda port: [*command, "--listen", f"{HOST}:{port}"],
        "/classify",
        lambda query: {"query": query},
    )
    with serve(server, [row.text for row in read_labelled(test)], test.parent) as running:
        resident, peak = (_memory(running.pid, field) for field in ("VmRSS", "VmHWM"))
    return [
        f"{rows:,}",
        f"{_word_count(model):,}",
        f"{training.seconds:.1f}",
        f"{training.seconds * 1e6 / rows:.1f}",
        _megabytes(training.peak_bytes),
        f"{model.evaluate(test, 'accuracy'):.1%}",
        _megabytes(model.path.stat().st_size),
        f"{running.starting_seconds:.2f}",
        _megabytes(resident),
        _megabytes(peak),
    ]


def _generate(settings: Settings, path: Path, rows: int, seed: int) -> Path:
    command = [str(binary(settings, "zipf-queries")), "--rows", str(rows), "--seed", str(seed)]
    with path.open("wb") as output:
        subprocess.run(command, stdout=output, check=True)
    return path


def _cost_of(command: Sequence[str | Path]) -> Cost:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.monotonic() - start, usage.ru_maxrss * 1024)


def _word_count(model: TrainedModel) -> int:
    command = binary(model.settings, "intent"), "inspect", model.path
    found = re.search(r"^Words +(\d+)", subprocess.check_output(command, text=True), re.MULTILINE)
    if not found:
        raise BenchError(f"`intent inspect` does not count the words of {model.path}")
    return int(found[1])


def _memory(pid: int, field: str) -> int:
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status[field].removesuffix("kB")) * 1024


def _megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f}"
