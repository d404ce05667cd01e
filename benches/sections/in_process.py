"""Text to the top three intents, against fastText."""

from functools import partial
from statistics import median

from benches.peers import fasttext
from benches.product import TrainedModel
from benches.queries import Workload
from benches.report import Table
from benches.settings import Settings
from benches.timing import interleave, mean_microseconds

PEER = "fastText"


def run(settings: Settings) -> Table:
    workload = Workload.prepare(settings)
    peer = fasttext.FastText(fasttext.model_path(settings))
    ours = {"intentd, default": TrainedModel.of(settings, "clinc150")}
    for preset in settings.presets:
        ours[f"intentd, `{preset}`"] = TrainedModel.of(settings, "clinc150", preset)

    def time_ours(model: TrainedModel) -> float:
        return model.time("text", workload).microseconds_a_query

    answer_all = partial(peer.top_three, workload.texts)
    contestants = {name: partial(time_ours, model) for name, model in ours.items()}
    contestants[PEER] = partial(mean_microseconds, answer_all, len(workload.rows), settings.seconds)
    samples = interleave(contestants, settings.rounds)
    times = {name: median(rounds) for name, rounds in samples.items()}

    accuracy = {
        name: model.evaluate(workload.labelled_file, "accuracy") for name, model in ours.items()
    }
    accuracy[PEER] = peer.accuracy(workload.rows)
    return Table(
        "Text to top 3, in process, one core",
        ["Model", "Accuracy", "µs a query", "Times as fast as fastText"],
        [
            [name, f"{accuracy[name]:.1%}", f"{time:.2f}", f"{times[PEER] / time:.2f}"]
            for name, time in times.items()
        ],
        [
            f"{workload.describe()} Accuracy is on those same queries.",
            "intentd answers one query a call. fastText answers them all in one call from Python, "
            "and its time includes making Python objects of the answers.",
        ],
    )
