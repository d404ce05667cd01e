"""Commands at a usual size and at ten times that, and on two cores against one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benches import cores
from benches.cost import Cost, cost_of
from benches.product import TrainedModel, binary, made_up_queries
from benches.queries import SEED, Workload, write_labelled
from benches.report import Table, megabytes
from benches.sections.interfaces import outliers
from benches.settings import Settings

GROWTH = 10


class Command(NamedTuple):
    name: str
    usual_rows: int
    data: Callable[[int], Path]
    """From a number of rows."""
    arguments: Sequence[object]
    """Those before the data."""


def run(settings: Settings) -> Table:
    workload, model = Workload.prepare(settings), TrainedModel.of(settings, "clinc150").path

    def labelled(rows: int) -> Path:
        return write_labelled(settings.work / "repeated.tsv", workload.repeated(rows))

    def made_up(rows: int) -> Path:
        return made_up_queries(settings, settings.work / "made-up.tsv", rows, SEED)

    out = settings.work / "trained.safetensors"
    training = "--teacher=none", "--epochs=1", "--device=cpu", "--no-checkpoint", f"--out={out}"
    commands = [
        Command("`intent predict`", 45_000, workload.repeated_texts, ["predict", model]),
        Command("`intent eval`", 45_000, labelled, ["eval", model]),
        Command("`intent train`, an epoch", 10_000, made_up, ["train", *training]),
    ]
    return Table(
        f"Commands at {GROWTH} times the size, two cores",
        [
            *("Command", "Rows", "Seconds", "Peak, MB", f"Seconds at {GROWTH} times"),
            *("Times as long", "Peak, MB", "Times as much", "Two cores, times as fast as one"),
        ],
        [_row(settings, command) for command in commands],
        [
            "Each is run once. Training has no teacher, and reads made-up queries.",
            f"One core is timed at the larger size. {outliers.NOTE}",
        ],
    )


def _row(settings: Settings, command: Command) -> list[str]:
    def cost(data: Path, *allowed_cores: int) -> Cost:
        with cores.pinned(*allowed_cores):
            return cost_of([binary(settings, "intent"), *command.arguments, data])

    usual = cost(command.data(command.usual_rows), *cores.both())
    data = command.data(GROWTH * command.usual_rows)
    large, one_core = cost(data, *cores.both()), cost(data, cores.measured_core())
    return [
        command.name,
        f"{command.usual_rows:,}",
        f"{usual.seconds:.2f}",
        megabytes(usual.peak_bytes),
        f"{large.seconds:.2f}",
        outliers.times(large.seconds, usual.seconds, GROWTH),
        megabytes(large.peak_bytes),
        outliers.times(large.peak_bytes, usual.peak_bytes),
        f"{one_core.seconds / large.seconds:.2f}",
    ]
