"""Measures intentd beside its peers in one run, and prints Markdown."""

import argparse
import shutil
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from benches import cores
from benches.presets import GOALS
from benches.report import Table, progress
from benches.sections import (
    accuracy_peers,
    bundled,
    discovery,
    http,
    in_process,
    interfaces,
    networks,
    open_inference,
    overload,
    predict,
    scale,
    swaps,
    training,
    vectors,
)
from benches.settings import BenchError, Settings

SECTIONS: dict[str, Callable[[Settings], Table | Iterable[Table]]] = {
    "in-process": in_process.run,
    "http": http.run,
    "v2": open_inference.run,
    "networks": networks.run,
    "predict": predict.run,
    "training": training.run,
    "bundled": bundled.run,
    "interfaces": interfaces.run,
    "swaps": swaps.run,
    "overload": overload.run,
    "accuracy-peers": accuracy_peers.run,
    "vectors": vectors.run,
    "discovery": discovery.run,
    "discovery-scale": discovery.at_scale,
    "scale": scale.run,
}
QUICK_SECTIONS = [name for name in SECTIONS if not name.endswith("scale")]
SCALE_ROWS = [87_000, 870_000, 8_700_000]
TOOLS = ["c++", "time", "wrk"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(
        prog="python -m benches",
        description=__doc__,
        epilog="example: python -m benches --sections networks --presets bilstm --rounds 3",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, default=QUICK_SECTIONS, help="what to measure")
    add("--data", type=Path, default="../shared/data", help="has the public data sets")
    add("--work", type=Path, default="target/bench", help="keeps models and peers between runs")
    add("--binaries", type=Path, default="target/release", help="has our binaries")
    add("--light-intentd", type=Path, default="target/release/intentd-light", help="no libtorch")
    add("--chart", type=Path, default="docs/accuracy-against-time.svg", help="in-process draws it")
    add("--presets", nargs="+", choices=GOALS, default=list(GOALS), metavar="NAME", help="networks")
    add("--epochs", type=positive, help="train our models this briefly, for a quick look")
    add("--rounds", type=positive, default=5, help="each figure is the median of this many")
    add("--seconds", type=float, default=0.5, help="the least length of a round in process")
    add("--load-seconds", type=positive, default=4, help="the length of a round over HTTP")
    add("--predict-lines", type=positive, default=1_000_000, help="the queries for predict")
    add("--training-epochs", type=positive, default=3, help="the length of a round of training")
    add("--scale-rows", nargs="+", type=positive, default=SCALE_ROWS, help="the sizes for scale")
    add("--scale-preset", default="bilstm", help="the network that scale trains")
    add("--scale-batch-size", type=positive, default=1024, help="the rows in one of its steps")
    arguments = vars(parser.parse_args())
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        parser.error(f"install {', '.join(missing)} with your system's package manager")
    return arguments.pop("sections"), Settings(**arguments)


def print_section(name: str, settings: Settings) -> bool:
    """Prints each table as soon as it is measured, and says whether all were."""
    progress(f"Section {name}")
    start = time.monotonic()
    try:
        tables = SECTIONS[name](settings)
        for table in [tables] if isinstance(tables, Table) else tables:
            print(f"\n{table.markdown()}", flush=True)
    except Exception as error:
        if not isinstance(error, BenchError):
            traceback.print_exc()
        print(f"\n**The section `{name}` failed:** {error}", flush=True)
        return False
    progress(f"Section {name} took {time.monotonic() - start:.0f} s")
    return True


def main() -> None:
    sections, settings = parse_arguments()
    settings.work.mkdir(parents=True, exist_ok=True)
    print(f"CPU: {cores.describe()}. Binaries: {settings.binaries}.")
    print(f"Where contestants take turns, a figure is the median of {settings.rounds} rounds.")
    if settings.epochs:
        print(f"Our models are trained for only {settings.epochs} epochs.")
    if failed := [name for name in sections if not print_section(name, settings)]:
        sys.exit(f"error: these sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
