"""The Open Inference Protocol over HTTP, against Triton with the same network."""

from functools import partial

from benches.load import CONNECTIONS, serve_all
from benches.peers import triton
from benches.product import TrainedModel, intentd, over_v2
from benches.queries import Workload, checked_accuracy
from benches.report import Table, against
from benches.settings import Settings
from benches.timing import interleave, median_of

OURS = "intentd"
TARGET = 20


def run(settings: Settings) -> Table:
    workload, model = Workload.prepare(settings), TrainedModel.of(settings, "clinc150")
    ours = over_v2(intentd(settings, OURS, model.path), model.path)
    servers = [ours, *triton.servers(model, workload, like=ours)]
    with serve_all(servers, workload.texts, settings.work / "v2") as running:
        loads = {name: partial(it.load, settings.load_seconds) for name, it in running.items()}
        samples = interleave(loads, settings.rounds)
    rates = {name: median_of(rounds).requests_a_second for name, rounds in samples.items()}

    def accuracy(name: str) -> float:
        labels = [reply["outputs"][0]["data"][0] for reply in running[name].replies]
        return checked_accuracy(name, labels, workload.rows)

    return Table(
        f"The v2 protocol, one query a request, {CONNECTIONS} connections, one core",
        ["Server", "Requests a second", "intentd has this many times (target)", "Accuracy"],
        [
            [
                name,
                f"{rate:,.0f}",
                "" if name == OURS else against(rates[OURS] / rate, TARGET),
                f"{accuracy(name):.1%}",
            ]
            for name, rate in rates.items()
        ],
        [
            f"{workload.describe()} No request failed.",
            "intentd's label is empty where it abstains, which counts as wrong. Triton's never is.",
        ],
    )
