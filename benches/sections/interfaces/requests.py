"""Each kind of request, by the processor time that it costs the server."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from benches import cores
from benches.load import Round, Running, Server, serve
from benches.product import TrainedModel, binary, bulk_requests, in_bulk, intentd, over_v2
from benches.queries import Workload
from benches.report import Table, megabytes
from benches.sections.interfaces import outliers
from benches.settings import Settings
from benches.timing import interleave, median_of

BULK = 100


class Case(NamedTuple):
    name: str
    server: Server
    queries_a_request: int = 1
    grpc_flags: Sequence[str] | None = None


def run(settings: Settings) -> Table:
    workload, cases = Workload.prepare(settings), _cases(settings)

    def load(case: Case, running: Running) -> Callable[[], Round]:
        if case.grpc_flags is None:
            return partial(running.load, settings.load_seconds)
        command = binary(settings, "grpc-load"), running.port, workload.texts_file
        flags = f"--seconds={settings.load_seconds}", *case.grpc_flags
        return partial(running.load_with, [*command, *flags])

    with ExitStack() as stack:
        running = {}
        for index, case in enumerate(cases):
            requests = bulk_requests(workload.texts, case.queries_a_request)
            started = serve(case.server, requests, settings.work / f"requests/{index}")
            running[case.name] = stack.enter_context(started)
        samples = interleave({it.name: load(it, running[it.name]) for it in cases}, settings.rounds)
        peaks = {name: server.peak_bytes() for name, server in running.items()}

    typical = {name: median_of(rounds) for name, rounds in samples.items()}
    rates = {it.name: typical[it.name].requests_a_second * it.queries_a_request for it in cases}
    costs = {name: typical[name].busy_share * 1e6 / rate for name, rate in rates.items()}
    return Table(
        "Other requests: 64 in flight, one core unless it says two",
        ["Request", "Queries a second", "Server's CPU, µs a query", "Times the first", "Peak, MB"],
        [
            [
                name,
                f"{rates[name]:,.0f}",
                f"{cost:.1f}",
                outliers.times(cost, costs[cases[0].name]),
                megabytes(peaks[name]),
            ]
            for name, cost in costs.items()
        ],
        [
            f"{workload.describe()} No request failed.",
            "Processor time holds even where the load was the limit, or shared the server's cores.",
            outliers.NOTE,
        ],
    )


def _cases(settings: Settings) -> list[Case]:
    model = TrainedModel.of(settings, "clinc150").path
    post = intentd(settings, "intentd", model)
    bulk = in_bulk(post)
    return [
        Case("`POST /classify`", post),
        Case("`GET /classify`", replace(post, route="/classify?q=", body=None)),
        Case("`explain`", replace(post, body=lambda query: {"query": query, "explain": True})),
        Case("`/embed`", replace(post, route="/embed")),
        Case("The v2 protocol", over_v2(post, model)),
        Case("gRPC, unary", post, grpc_flags=[]),
        Case("gRPC, streaming", post, grpc_flags=["--stream"]),
        Case(f"Bulk, {BULK} queries", bulk, BULK),
        Case(f"Bulk, {10 * BULK:,} queries", bulk, 10 * BULK),
        Case("The same on two cores", replace(bulk, allowed_cores=cores.both()), 10 * BULK),
    ]
