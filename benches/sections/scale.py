"""Training on made-up sets of growing size, and serving the models that come of them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from benches.cost import cost_of
from benches.load import serve
from benches.product import TrainedModel, binary, intentd, made_up_queries, output_of
from benches.queries import SEED, read_labelled
from benches.report import Table, megabytes, progress
from benches.settings import BenchError, Settings

TEST_ROWS = 10_000
DEFAULT_EPOCHS = 2
"""The fewest with which the trainer keeps a second copy of the weights, as any long run does."""


def run(settings: Settings) -> Table:
    folder = settings.work / "scale"
    folder.mkdir(exist_ok=True)
    test = made_up_queries(settings, folder / "test.tsv", TEST_ROWS, SEED + 1)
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
            "Loading is from starting `intentd` on one core until it answers. Its resident memory "
            f"is read after it answers {TEST_ROWS:,} new queries, which also give the accuracy.",
        ],
    )


def _measure(settings: Settings, rows: int, flags: Sequence[str], test: Path) -> list[str]:
    progress(f"Training on {rows:,} rows")
    data = made_up_queries(settings, test.with_name("train.tsv"), rows, SEED)
    model = TrainedModel(settings, test.with_name(f"{rows}.safetensors"))
    # A run that resumed would seem quick.
    model.path.with_name(f"{model.path.name}.checkpoint").unlink(missing_ok=True)
    training = cost_of([binary(settings, "intent"), "train", data, "--out", model.path, *flags])
    data.unlink()

    server = intentd(settings, "intentd", model.path)
    with serve(server, [row.text for row in read_labelled(test)], test.parent) as running:
        resident, peak = running.resident_bytes(), running.peak_bytes()
    return [
        f"{rows:,}",
        f"{_word_count(model):,}",
        f"{training.seconds:.1f}",
        f"{training.seconds * 1e6 / rows:.1f}",
        megabytes(training.peak_bytes),
        f"{model.evaluate(test, 'accuracy'):.1%}",
        megabytes(model.path.stat().st_size),
        f"{running.starting_seconds:.2f}",
        megabytes(resident),
        megabytes(peak),
    ]


def _word_count(model: TrainedModel) -> int:
    described = output_of(model.settings, "intent", "inspect", model.path)
    found = re.search(r"^Words +(\d+)", described, re.MULTILINE)
    if not found:
        raise BenchError(f"`intent inspect` does not count the words of {model.path}")
    return int(found[1])
