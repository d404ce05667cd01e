"""What the bundled model costs on an `intentd` built without libtorch."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benches import cores
from benches.load import serve
from benches.product import classifying, top_label
from benches.queries import Workload
from benches.report import Table, verdict
from benches.settings import BenchError, Settings
from benches.timing import median_of

QUERY, INTENT = "time in lisbon", "time"


class Footprint(NamedTuple):
    ready_ms: float
    resident_mb: float
    peak_mb: float
    binary_mb: float


NAMES = ["From start to first answer, ms", "Resident, MB", "Resident at its peak, MB", "Binary, MB"]
TARGETS = Footprint(100, 80, 80, 40)


def run(settings: Settings) -> Table:
    program, workload = settings.light_intentd.resolve(), Workload.prepare(settings)
    if not program.is_file():
        raise BenchError(f"{program} is missing: run `make bench`, or give --light-intentd")
    server = replace(classifying("intentd", program), allowed_cores=cores.both())

    def measure() -> Footprint:
        with serve(server, [QUERY, *workload.texts], settings.work / "bundled") as running:
            if "libtorch" in Path(f"/proc/{running.pid}/maps").read_text():
                raise BenchError(f"{program} has libtorch: build it with no features")
            if top_label(running.replies[0]) != INTENT:
                raise BenchError(f"the bundled model gave {running.replies[0]} to {QUERY!r}")
            sizes = running.resident_bytes(), running.peak_bytes(), program.stat().st_size
            return Footprint(running.starting_seconds * 1000, *(size / 1e6 for size in sizes))

    typical = median_of([measure() for _ in range(settings.rounds)])
    return Table(
        "The bundled model, without libtorch, two cores",
        ["Figure", "Measured (target)"],
        [
            [name, verdict(f"{figure:.0f}", f"under {target}", figure < target)]
            for name, figure, target in zip(NAMES, typical, TARGETS, strict=True)
        ],
        [f"Memory is read after it has answered {workload.describe()}"],
    )
