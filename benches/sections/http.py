"""POST /classify under load, against `fasttext-serving` and against axum doing nothing."""

import shutil
from contextlib import ExitStack
from functools import partial
from statistics import median

from benches import cores
from benches.load import CONNECTIONS, HOST, Server, serve
from benches.peers import fasttext
from benches.product import TrainedModel, binary, intentd
from benches.queries import Workload
from benches.report import Table
from benches.settings import BenchError, Settings
from benches.timing import interleave

PEER = f"`fasttext-serving` {fasttext.SERVING_VERSION}"
CEILING = "Bare axum, constant reply"


def run(settings: Settings) -> Table:
    if not shutil.which("wrk"):
        raise BenchError("wrk is missing: install it with your system's package manager")
    workload = Workload.prepare(settings)
    servers = [
        _intentd(settings, "cnn-123"),
        _intentd(settings, None),
        _fasttext_serving(settings),
        _bare_axum(settings),
    ]
    # Every server stays up throughout, and is idle when it is not its turn.
    with ExitStack() as stack:
        contestants = {}
        for index, server in enumerate(servers):
            folder = settings.work / f"http/{index}"
            running = stack.enter_context(serve(server, workload.texts, folder))
            contestants[server.name] = partial(running.load, settings.load_seconds)
        samples = interleave(contestants, settings.rounds)

    rates = {name: median(r.requests_a_second for r in rounds) for name, rounds in samples.items()}
    return Table(
        f"One query a request, {CONNECTIONS} connections, one core",
        ["Server", "Requests a second", "Times the peer's", "Share of the ceiling", "Core busy"],
        [
            [
                name,
                f"{rate:,.0f}",
                f"{rate / rates[PEER]:.2f}",
                f"{rate / rates[CEILING]:.0%}",
                f"{median(r.busy_share for r in samples[name]):.0%}",
            ]
            for name, rate in rates.items()
        ],
        [
            f"{workload.describe()} No request failed.",
            f"The servers ran on core {cores.measured_core()}, and wrk on core "
            f"{cores.load_core()}. A server that was not busy throughout could have done more.",
        ],
    )


def _intentd(settings: Settings, preset: str | None) -> Server:
    name = f"intentd, `{preset}`" if preset else "intentd, default"
    return intentd(settings, name, TrainedModel.of(settings, "clinc150", preset).path)


def _fasttext_serving(settings: Settings) -> Server:
    program, model = fasttext.serving_binary(settings), fasttext.model_path(settings)
    command = program, "--model", model, "--workers", "1", "--address", HOST
    return Server(PEER, lambda port: [*command, "--port", str(port)], "/predict?k=3", lambda q: [q])


def _bare_axum(settings: Settings) -> Server:
    program = binary(settings, "bare-axum")
    return Server(
        CEILING,
        lambda port: [program, "--listen", f"{HOST}:{port}"],
        "/classify",
        lambda query: {"query": query},
    )
