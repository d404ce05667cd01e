"""Text to the top three intents: time and accuracy beside three peers, as a table and a chart."""

import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benches import chart
from benches.cache import remembered, write_lines
from benches.peers import fasttext, svm
from benches.peers.minilm import MiniLm
from benches.product import TrainedModel
from benches.queries import Labelled, Workload, checked_accuracy, read_labelled
from benches.report import Table, against
from benches.settings import Settings
from benches.timing import mean_microseconds, medians

OURS, PEER = "intentd", "fastText"
TARGET = 2


class Contestant(NamedTuple):
    microseconds: Callable[[], float]
    top_labels: Callable[[Path], list[str]]
    """For a file with a query a line."""


def run(settings: Settings) -> Table:
    workload = Workload.prepare(settings)
    contestants = _contestants(settings, workload)
    times = medians({name: it.microseconds for name, it in contestants.items()}, settings.rounds)

    def accuracies(rows: Sequence[Labelled]) -> dict[str, float]:
        file = write_lines(settings.work / "scored.txt", (row.text for row in rows))
        answers = {name: it.top_labels(file) for name, it in contestants.items()}
        return {name: checked_accuracy(name, labels, rows) for name, labels in answers.items()}

    clean = accuracies(read_labelled(settings.data / "clinc150/test.tsv"))
    timed = accuracies(workload.rows)
    chart.draw([chart.Point(name, times[name], clean[name]) for name in times], settings.chart)
    ratios = {name: f"{time / times[OURS]:,.1f}" for name, time in times.items()}
    ratios |= {OURS: "", PEER: against(times[PEER] / times[OURS], TARGET)}
    return Table(
        "Text to top 3, in process, one core",
        ["Model", "Test accuracy", "On the timed queries", "µs a query", "Times ours (target)"],
        [
            [name, f"{clean[name]:.1%}", f"{timed[name]:.1%}", f"{time:.2f}", ratios[name]]
            for name, time in times.items()
        ],
        [
            workload.describe(),
            "intentd and fastText answer one query a call, from Rust and from C++. The others "
            "answer them all in one call from Python.",
            f"The chart is in {settings.chart}.",
        ],
    )


def _contestants(settings: Settings, workload: Workload) -> dict[str, Contestant]:
    def in_python(top_three: Callable[[Sequence[str]], list[list[str]]]) -> Contestant:
        answer_all = partial(top_three, workload.texts)
        return Contestant(
            partial(mean_microseconds, answer_all, len(workload.rows), settings.seconds),
            lambda file: [top[0] for top in top_three(file.read_text("utf-8").splitlines())],
        )

    model, kept = TrainedModel.of(settings, "clinc150"), settings.work / "models"
    train = read_labelled(settings.data / "clinc150/train.tsv")
    linear = remembered(kept / "clinc150-svm.pickle", partial(svm.SingleLabel, train))
    timing = fasttext.timing_command(settings, workload.texts_file)
    return {
        OURS: Contestant(partial(model.time_text, workload.texts_file), model.top_labels),
        PEER: Contestant(
            lambda: float(subprocess.check_output(timing)), partial(fasttext.top_labels, settings)
        ),
        "TF-IDF + SVM": in_python(linear.top_three),
        "Frozen MiniLM, int8": in_python(MiniLm(train, kept / "clinc150-minilm").top_three),
    }
