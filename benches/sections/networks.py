"""The CPU engine against ONNX Runtime, on the same weights, one query a call."""

from collections.abc import Callable
from functools import partial
from statistics import mean, median
from typing import Any, NamedTuple

import numpy as np

from benches.model_file import Floats, Inputs, ModelFile
from benches.peers.onnx_network import Formulation, export
from benches.peers.onnx_runtime import Session, quantise
from benches.product import TrainedModel
from benches.queries import Workload
from benches.report import Table
from benches.settings import BenchError, Settings
from benches.timing import interleave, mean_microseconds

# Two runs in f32 differ only by the order of their sums and their approximations of exp and tanh.
LOGIT_TOLERANCE = 0.01
# Rounding to int8 changes only close calls, but a briefly trained model has many.
LEAST_AGREEMENT = 0.9


class Variant(NamedTuple):
    precision: str
    formulation: Formulation


def run(settings: Settings) -> Table:
    workload = Workload.prepare(settings)
    compared = [_compare(settings, workload, preset) for preset in settings.presets]
    return Table(
        "Features to logits, batch 1, one core",
        [
            "Network",
            "intentd, µs",
            "ONNX Runtime f32, µs",
            "ONNX Runtime int8, µs",
            "Call overhead, µs",
            "Times as fast",
        ],
        [row for row, _ in compared],
        [
            workload.describe(),
            "The overhead is the time of a trivial graph. It has been subtracted from ONNX "
            "Runtime's times, and the ratio is to the lower of them.",
            *(note for _, note in compared),
        ],
    )


def _compare(settings: Settings, workload: Workload, preset: str) -> tuple[list[str], str]:
    """A row of the table, and a note on what was compared."""
    model = TrainedModel.of(settings, "clinc150", preset)
    encoded = model.encode(workload)
    sessions = _sessions(ModelFile.read(model.path), encoded)
    agreements = _check_answers(preset, sessions, encoded)

    def timed(session: Session) -> Callable[[], float]:
        return partial(mean_microseconds, session.run_all, len(encoded), settings.seconds)

    contestants: dict[Variant | str, Callable[[], float]] = {
        "ours": lambda: model.time("network", workload).microseconds_a_query,
        "overhead": timed(Session.trivial(len(encoded))),
    }
    contestants.update((variant, timed(session)) for variant, session in sessions.items())
    samples = interleave(contestants, settings.rounds)
    ours, overhead = median(samples["ours"]), median(samples["overhead"])
    theirs = {variant: median(samples[variant]) - overhead for variant in sessions}

    def fastest_in(precision: str) -> float:
        return min(time for variant, time in theirs.items() if variant.precision == precision)

    best = min(theirs, key=theirs.__getitem__)
    figures = ours, fastest_in("f32"), fastest_in("int8"), overhead, theirs[best] / ours
    note = (
        f"`{preset}`: {mean(len(query['tokens']) for query in encoded):.1f} tokens a query, on "
        f"{model.time('network', workload).executor}. ONNX Runtime was fastest in {best.precision} "
        f"with {best.formulation}, and gave our top label for {agreements[best]:.1%} of queries."
    )
    return [f"`{preset}`", *(f"{figure:.2f}" for figure in figures)], note


def _sessions(model: ModelFile, encoded: list[dict[str, Any]]) -> dict[Variant, Session]:
    inputs, labels = Inputs.of(model, encoded), len(encoded[0]["exact_logits"])
    sessions = {}
    for formulation in Formulation.for_model(model):
        graph = export(model, inputs.token_table, formulation)
        sessions[Variant("f32", formulation)] = Session(graph, inputs.feeds, labels)
        sessions[Variant("int8", formulation)] = Session(quantise(graph), inputs.feeds, labels)
    return sessions


def _check_answers(
    preset: str, sessions: dict[Variant, Session], encoded: list[dict[str, Any]]
) -> dict[Variant, float]:
    """Refuses a graph that is not our network. Returns how often each has our top label."""
    exact: Floats = np.array([query["exact_logits"] for query in encoded], np.float32)
    served_top = np.argmax([query["served_logits"] for query in encoded], axis=1)
    agreements = {}
    for variant, session in sessions.items():
        logits = session.logits()
        difference = float(np.abs(logits - exact).max())
        agreements[variant] = float(np.mean(logits.argmax(axis=1) == served_top))
        is_close = variant.precision != "f32" or difference <= LOGIT_TOLERANCE
        if not is_close or agreements[variant] < LEAST_AGREEMENT:
            raise BenchError(
                f"{preset} in {variant.precision} with {variant.formulation} does not answer as "
                f"the engine does: logits differ by up to {difference:.2g}, and "
                f"{agreements[variant]:.1%} of top labels agree"
            )
    return agreements
