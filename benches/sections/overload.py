"""What the server does with three times the work that it can do."""

from benches import cores
from benches.load import serve
from benches.product import TrainedModel, bulk_requests, in_bulk, intentd
from benches.queries import Workload
from benches.report import Table
from benches.settings import Settings
from benches.steady import Replies, SteadyLoad
from benches.timing import median_of

# Enough queries to need a worker, since cheap requests never queue and so are never shed.
QUERIES_A_REQUEST = 200
QUEUE = 64
OVERLOAD = 3
HEALTH_CHECKS_A_SECOND = 50


def run(settings: Settings) -> Table:
    workload, model = Workload.prepare(settings), TrainedModel.of(settings, "clinc150").path
    batches = bulk_requests(workload.texts, QUERIES_A_REQUEST)
    server = in_bulk(intentd(settings, "intentd", model, f"--max-queued-requests={QUEUE}"))

    rounds: list[list[Replies]] = []
    folder = settings.work / "overload"
    with serve(server, batches, folder) as running, cores.pinned(cores.load_core()):
        capacity = running.load(settings.load_seconds, connections=QUEUE // 2).requests_a_second
        rate = round(OVERLOAD * capacity)
        for _ in range(settings.rounds):
            flood = SteadyLoad.start(settings, running, rate, connections=2 * QUEUE)
            checks = SteadyLoad.start(settings, running, HEALTH_CHECKS_A_SECOND, 1, get="/readyz")
            rounds.append(flood.replies(200, 503) + checks.replies(200))

    names = ["Answered", "Refused with 503", "Health checks"]
    typical = map(median_of, zip(*rounds, strict=True))
    return Table(
        f"{OVERLOAD} times capacity, one core",
        ["Requests", "A second", "Median, ms", "99th percentile, ms"],
        [
            [name, f"{replies.a_second:,.0f}", f"{replies.median_ms:.1f}", f"{replies.p99_ms:.1f}"]
            for name, replies in zip(names, typical, strict=True)
        ],
        [
            f"A request has {QUERIES_A_REQUEST} queries, and the queue has {QUEUE} places.",
            f"wrk found a capacity of {capacity:,.0f} requests a second, and {rate:,} were sent.",
            "Every request got a 200 or a 503, and every health check a 200.",
        ],
    )
