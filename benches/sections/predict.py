"""`intent predict` on a long file and two cores, against fastText's own command."""

from functools import partial

from benches import cores
from benches.cost import Cost, cost_of
from benches.peers import fasttext
from benches.product import TrainedModel, binary
from benches.queries import Workload, checked_accuracy
from benches.report import Table, against, megabytes, verdict
from benches.settings import Settings
from benches.timing import interleave, median_of

OURS, PEER = "`intent predict`", "`fasttext predict-prob`, a half on each core"
TARGET = 2
# Memory counts as constant if ten times the lines take at most this many times as much.
CONSTANT = 1.1


def run(settings: Settings) -> Table:
    workload, model = Workload.prepare(settings), TrainedModel.of(settings, "clinc150")
    texts = workload.texts_file
    answers = {OURS: model.top_labels(texts), PEER: fasttext.top_labels(settings, texts)}
    accuracy = {name: checked_accuracy(name, answers[name], workload.rows) for name in answers}

    def ours(lines: int) -> Cost:
        return cost_of([binary(settings, "intent"), "predict", model.path, files[lines]])

    def theirs(lines: int) -> Cost:
        return cost_of(*[fasttext.predict_command(settings, files[lines // 2])] * 2)

    few, many = settings.predict_lines // 10, settings.predict_lines
    files = {n: workload.repeated_texts(n) for n in (few // 2, few, many // 2, many)}
    contestants = {
        (name, lines): partial(command, lines)
        for name, command in [(OURS, ours), (PEER, theirs)]
        for lines in (few, many)
    }
    samples = interleave(contestants, settings.rounds, cores.both())
    costs = {key: median_of(rounds) for key, rounds in samples.items()}

    def row(name: str) -> list[str]:
        small, large = costs[name, few], costs[name, many]
        ratio, peak = "", megabytes(large.peak_bytes)
        if name == OURS:
            ratio = against(costs[PEER, many].seconds / large.seconds, TARGET)
            peak = verdict(peak, "constant", large.peak_bytes <= CONSTANT * small.peak_bytes)
        seconds, small_peak = f"{large.seconds:.2f}", megabytes(small.peak_bytes)
        return [name, seconds, ratio, small_peak, peak, f"{accuracy[name]:.1%}"]

    return Table(
        f"Top 3 for each of {many:,} lines, two cores",
        [
            *("Command", "Seconds", "Times as fast (target)"),
            *(f"Peak for {few:,} lines, MB", f"For {many:,}", "Accuracy"),
        ],
        [row(OURS), row(PEER)],
        [
            f"The lines repeat {workload.describe()}",
            "Times include starting and loading the model. The answers are thrown away.",
        ],
    )
