"""POST /classify against `fasttext-serving`: the top rate, and latency at half of the peer's."""

from collections.abc import Iterator
from functools import partial

from benches import cores
from benches.load import CONNECTIONS, Round, Running, serve_all
from benches.peers import fasttext
from benches.product import TrainedModel, binary, classifying, intentd, top_label
from benches.queries import Workload, checked_accuracy
from benches.report import Table, against, verdict
from benches.settings import Settings
from benches.steady import Replies, SteadyLoad
from benches.timing import interleave, median_of

OURS, PEER, CEILING = "intentd", fasttext.SERVING, "Bare axum, constant reply"
TARGET = 2


def run(settings: Settings) -> Iterator[Table]:
    workload = Workload.prepare(settings)
    servers = [
        intentd(settings, OURS, TrainedModel.of(settings, "clinc150").path),
        fasttext.serving(settings),
        classifying(CEILING, binary(settings, "bare-axum")),
    ]
    with serve_all(servers, workload.texts, settings.work / "http") as running:
        answers = {
            OURS: [top_label(reply) for reply in running[OURS].replies],
            PEER: [labels[0] for [(labels, _)] in running[PEER].replies],
        }
        accuracy = {
            name: f"{checked_accuracy(name, answers[name], workload.rows):.1%}" for name in answers
        }
        loads = {name: partial(it.load, settings.load_seconds) for name, it in running.items()}
        top = {name: median_of(it) for name, it in interleave(loads, settings.rounds).items()}
        yield _top_rates(top, accuracy, workload)
        yield _latencies(settings, running, round(top[PEER].requests_a_second / 2))


def _top_rates(top: dict[str, Round], accuracy: dict[str, str], workload: Workload) -> Table:
    rates = {name: typical.requests_a_second for name, typical in top.items()}
    ratios = {name: f"{rate / rates[PEER]:.2f}" for name, rate in rates.items()}
    ratios[OURS] = against(rates[OURS] / rates[PEER], TARGET)
    return Table(
        f"One query a request, {CONNECTIONS} connections, one core",
        [
            *("Server", "Requests a second", "Times the peer's (target)"),
            *("Share of the ceiling", "Core busy", "Accuracy"),
        ],
        [
            [
                name,
                f"{rate:,.0f}",
                ratios[name],
                f"{rate / rates[CEILING]:.0%}",
                f"{top[name].busy_share:.0%}",
                accuracy.get(name, ""),
            ]
            for name, rate in rates.items()
        ],
        [
            f"{workload.describe()} No request failed.",
            f"The servers ran on core {cores.measured_core()}, and wrk on core "
            f"{cores.load_core()}. A server that was not busy throughout could have done more.",
        ],
    )


def _latencies(settings: Settings, running: dict[str, Running], rate: int) -> Table:
    def open_loop(server: Running) -> Replies:
        return SteadyLoad.start(settings, server, rate, CONNECTIONS, "--spin").replies(200)[0]

    loads = {name: partial(open_loop, server) for name, server in running.items()}
    samples = interleave(loads, settings.rounds, [cores.load_core()])
    typical = {name: median_of(rounds) for name, rounds in samples.items()}
    shares = {name: replies.p99_ms / typical[PEER].p99_ms for name, replies in typical.items()}
    ratios = {name: f"{share:.2f}" for name, share in shares.items()}
    ratios[OURS] = verdict(ratios[OURS], "at most 1", shares[OURS] <= 1)
    return Table(
        f"Latency at {rate:,} requests a second, half of the peer's top rate",
        ["Server", "Median, µs", "99th percentile, µs", "Times the peer's (target)", "Worst, ms"],
        [
            [
                name,
                f"{replies.median_ms * 1000:,.0f}",
                f"{replies.p99_ms * 1000:,.0f}",
                ratios[name],
                f"{replies.worst_ms:.1f}",
            ]
            for name, replies in typical.items()
        ],
        ["Requests fall due at even intervals, and each is timed from when it was due."],
    )
