"""Latency at a fixed rate with and without swaps, and memory over many of them."""

import shutil
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benches import cores
from benches.load import PATIENCE_SECONDS, Running, serve
from benches.product import TrainedModel, intentd
from benches.queries import Workload
from benches.report import Table
from benches.settings import BenchError, Settings
from benches.steady import Replies, SteadyLoad
from benches.timing import interleave, median_of

RATE = 2000
CONNECTIONS = 16
SECONDS_BETWEEN_SWAPS = 1.0


class Case(NamedTuple):
    one_core: bool
    """Whether loading must share the core that answers requests."""
    swapping: bool


@dataclass
class Publisher:
    """Publishes one model over and over. The server loads each version afresh."""

    folder: Path
    version: int = 1
    seconds_to_go_live: list[float] = field(default_factory=list)
    resident_mib: list[float] = field(default_factory=list)
    """Just before each swap, so with one version loaded."""

    def file(self, version: int) -> Path:
        return self.folder / f"{version}.safetensors"

    def swap(self, server: Running) -> None:
        self.resident_mib.append(server.resident_bytes() / 2**20)
        self.version += 1
        self.file(self.version).hardlink_to(self.file(1))
        start = time.monotonic()
        while server.get("/classify?q=a")["version"] != self.version:
            if time.monotonic() - start > PATIENCE_SECONDS:
                raise BenchError(f"version {self.version} never went live")
            time.sleep(0.02)
        self.seconds_to_go_live.append(time.monotonic() - start)


def run(settings: Settings) -> Table:
    workload, model = Workload.prepare(settings), TrainedModel.of(settings, "clinc150").path
    folder = settings.work / "swaps"
    shutil.rmtree(folder, ignore_errors=True)
    publisher = Publisher(folder / "repository/clinc150")
    publisher.folder.mkdir(parents=True)
    shutil.copy(model, publisher.file(1))

    server = intentd(settings, "intentd", publisher.folder.parent)
    cases = [Case(one_core, swapping) for one_core in (False, True) for swapping in (False, True)]
    with serve(server, workload.texts, folder) as running:
        contestants = {case: partial(_round, settings, running, publisher, case) for case in cases}
        samples = interleave(contestants, settings.rounds)

    typical = {case: median_of(rounds) for case, rounds in samples.items()}
    return Table(
        f"Swaps under {RATE:,} requests a second",
        [
            "Cores",
            "Swaps",
            "Median, ms",
            "99th percentile, ms",
            "Times that with none",
            "Worst, ms",
        ],
        [
            [
                "1" if case.one_core else f"{len(cores.ALLOWED)}, shared with the load",
                "One a second" if case.swapping else "None",
                f"{replies.median_ms:.3f}",
                f"{replies.p99_ms:.3f}",
                f"{replies.p99_ms / typical[case._replace(swapping=False)].p99_ms:.2f}",
                f"{replies.worst_ms:.1f}",
            ]
            for case, replies in typical.items()
        ],
        [
            f"{workload.describe()} No request failed. The server had one thread.",
            f"The model has {model.stat().st_size / 1e6:.1f} MB. The slowest of "
            f"{publisher.version - 1} swaps took {max(publisher.seconds_to_go_live):.2f} s from "
            "the file's appearing to its first answer.",
            f"Most resident memory in each quarter of the swaps: {_peaks(publisher.resident_mib)}.",
        ],
    )


def _round(settings: Settings, server: Running, publisher: Publisher, case: Case) -> Replies:
    server.move_to([cores.measured_core()] if case.one_core else cores.ALLOWED)
    with cores.pinned(*([cores.load_core()] if case.one_core else cores.ALLOWED)):
        load = SteadyLoad.start(settings, server, RATE, CONNECTIONS)
        while case.swapping and load.is_running():
            due = time.monotonic() + SECONDS_BETWEEN_SWAPS
            publisher.swap(server)
            time.sleep(max(0, due - time.monotonic()))
        return load.replies(200)[0]


def _peaks(mib: list[float]) -> str:
    quarters = (mib[len(mib) * part // 4 : len(mib) * (part + 1) // 4] for part in range(4))
    return ", ".join(f"{max(quarter):.0f} MiB" for quarter in quarters if quarter)
