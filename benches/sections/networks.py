"""The CPU engine against ONNX Runtime, on the same weights and the same calls."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from benches.cache import write_lines
from benches.model_file import Inputs, ModelFile
from benches.peers.onnx_network import Formulation, export
from benches.peers.onnx_runtime import Session, equal_length_batches, quantised
from benches.presets import GOALS
from benches.product import DEFAULT_PRESET, TrainedModel
from benches.queries import SEED, Workload
from benches.report import Table, against, progress
from benches.settings import BenchError, Settings
from benches.timing import interleave, mean_microseconds, medians

BATCHES = (1, 64)
# Two runs in f32 differ only by the order of their sums and their approximations of exp and tanh.
LOGIT_TOLERANCE = 0.01
# Rounding to int8 changes only close calls, but a briefly trained model has many.
LEAST_AGREEMENT = 0.9
# A variant that takes more than this many times the fastest's time in its trial is not timed again.
IN_THE_RUNNING = 1.3


class Variant(NamedTuple):
    precision: str
    formulation: Formulation


def run(settings: Settings) -> list[Table]:
    workload = Workload.prepare(settings)
    calls = len(workload.rows)
    trivial = partial(mean_microseconds, Session.trivial(calls).run_all, calls, settings.seconds)
    overhead = medians({"trivial": trivial}, settings.rounds)["trivial"]
    rows = [list(_rows(settings, workload, preset, overhead)) for preset in settings.presets]
    header = ["Network", "intentd, µs a query", "ONNX Runtime, µs", "Times as fast (target)"]
    header += ["The engine", "ONNX Runtime's fastest", "Same top label"]
    notes = [
        f"{workload.describe()} Both sides get the same calls, each of queries of one length.",
        f"A trivial graph takes {overhead:.2f} µs a call, which is subtracted from ONNX Runtime's.",
    ]
    return [
        Table(f"Features to logits, batch {batch}, one core", header, list(batch_rows), notes)
        for batch, batch_rows in zip(BATCHES, zip(*rows, strict=True), strict=True)
    ]


def _rows(
    settings: Settings, workload: Workload, preset: str, overhead: float
) -> Iterator[list[str]]:
    """One for each batch size."""
    progress(f"Timing {preset}")
    goal, brief = GOALS[preset], None if preset == DEFAULT_PRESET else preset
    model = TrainedModel.of(settings, "clinc150", brief, goal.epochs)
    file, encoded = ModelFile.read(model.path), model.encode(workload.texts_file)
    inputs, texts = Inputs.of(file, encoded), workload.texts
    for batch, target in zip(BATCHES, (goal.batch_1, goal.batch_64), strict=True):
        full = [call for call in equal_length_batches(inputs.queries, batch) if len(call) == batch]
        calls = full[goal.one_call_in // 2 :: goal.one_call_in]
        random.Random(SEED).shuffle(calls)
        order = [index for call in calls for index in call]
        peer = _Peer(preset, file, inputs, calls, [encoded[index] for index in order])
        sessions, agreements = peer.finalists(settings)

        queries = write_lines(settings.work / "calls.txt", (texts[index] for index in order))
        contestants: dict[Variant | None, Callable[[], Any]] = {
            None: partial(model.time_network, queries, batch)
        }
        for variant, session in sessions.items():
            timed = partial(mean_microseconds, session.run_all, len(order), settings.seconds)
            contestants[variant] = timed
        samples = interleave(contestants, settings.rounds)
        ours = median(timing.microseconds_a_query for timing in samples[None])
        theirs, best = min((median(samples[it]) - overhead / batch, it) for it in sessions)
        yield [
            f"`{preset}`",
            f"{ours:.2f}",
            f"{theirs:.2f}",
            against(theirs / ours, target),
            samples[None][0].executor.partition("(")[2].removesuffix(")"),
            ", ".join(best),
            f"{agreements[best]:.1%}",
        ]


@dataclass(frozen=True)
class _Peer:
    preset: str
    model: ModelFile
    inputs: Inputs
    calls: list[list[int]]
    expected: list[dict[str, Any]]
    """What `intent-bench encode` says of each query in `calls`."""

    def finalists(self, settings: Settings) -> tuple[dict[Variant, Session], dict[Variant, float]]:
        """Tries every variant once, and refuses any that is not our network.

        Gives the fastest few, and how often each has our top label.
        """
        exact = np.array([query["exact_logits"] for query in self.expected], np.float32)
        served_top = np.argmax([query["served_logits"] for query in self.expected], axis=1)
        sessions, seconds, agreements = dict(self._sessions(settings, exact.shape[1])), {}, {}
        for variant, session in sessions.items():
            start = time.thread_time()
            logits = session.logits()
            seconds[variant] = time.thread_time() - start
            difference = float(np.abs(logits - exact).max())
            agreements[variant] = float(np.mean(logits.argmax(axis=1) == served_top))
            is_close = variant.precision != "f32" or difference <= LOGIT_TOLERANCE
            if not is_close or agreements[variant] < LEAST_AGREEMENT:
                raise BenchError(
                    f"{self.preset} in {' with '.join(variant)} does not answer as the engine "
                    f"does: logits differ by up to {difference:.2g}, and "
                    f"{agreements[variant]:.1%} of top labels agree"
                )
        limit = IN_THE_RUNNING * min(seconds.values())
        return {it: sessions[it] for it in sessions if seconds[it] <= limit}, agreements

    def _sessions(self, settings: Settings, labels: int) -> Iterator[tuple[Variant, Session]]:
        batch, queries = len(self.calls[0]), self.inputs.queries
        feeds = [
            np.array([queries[at] for at in call], np.int64).T.flatten() for call in self.calls
        ]
        for formulation in Formulation.for_model(self.model):
            graph = export(self.model, self.inputs.token_table, formulation, batch)
            forms = {"f32": graph, "int8": quantised(graph, settings.work).read_bytes()}
            for precision, form in forms.items():
                yield Variant(precision, formulation), Session(form, feeds, (batch, labels))
