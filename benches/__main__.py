"""Measures intentd beside its peers in one run, and prints Markdown."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benches import cores
from benches.report import Table, progress
from benches.sections import accuracy_peers, http, in_process, networks, overload, scale, swaps
from benches.settings import BenchError, Settings

SECTIONS: dict[str, Callable[[Settings], Table]] = {
    "networks": networks.run,
    "in-process": in_process.run,
    "http": http.run,
    "swaps": swaps.run,
    "overload": overload.run,
    "accuracy-peers": accuracy_peers.run,
    "scale": scale.run,
}
QUICK_SECTIONS = [name for name in SECTIONS if name != "scale"]
SCALE_ROWS = [87_000, 870_000, 8_700_000]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(
        prog="python -m benches",
        description=__doc__,
        epilog="example: python -m benches --sections networks --presets bilstm --epochs 2",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, default=QUICK_SECTIONS, help="what to measure")
    add("--data", type=Path, default="../shared/data", help="has clinc150/ and nlupp-banking/")
    add("--work", type=Path, default="target/bench", help="keeps models and peers between runs")
    add("--binaries", type=Path, default="target/release", help="has our binaries")
    add("--presets", nargs="+", default=["cnn-123", "bilstm"], help="the networks to time")
    add("--epochs", type=positive, help="train our models this briefly, for a quick look")
    add("--rounds", type=positive, default=5, help="each figure is the median of this many")
    add("--seconds", type=float, default=0.5, help="the least length of a round in process")
    add("--load-seconds", type=positive, default=4, help="the length of a round over HTTP")
    add("--scale-rows", nargs="+", type=positive, default=SCALE_ROWS, help="the sizes for scale")
    add("--scale-preset", default="bilstm", help="the network that scale trains")
    add("--scale-batch-size", type=positive, default=1024, help="the rows in one of its steps")
    arguments = vars(parser.parse_args())
    return arguments.pop("sections"), Settings(**arguments)


def main() -> None:
    sections, settings = parse_arguments()
    settings.work.mkdir(parents=True, exist_ok=True)
    print(f"CPU: {cores.describe()}. Binaries: {settings.binaries}.")
    print(f"Where contestants take turns, a figure is the median of {settings.rounds} rounds.")
    if settings.epochs:
        print(f"Our models are trained for only {settings.epochs} epochs.")
    try:
        for name in sections:
            progress(f"Section {name}")
            print(f"\n{SECTIONS[name](settings).markdown()}", flush=True)
    except (BenchError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
