"""Runs every GPU check from prebuilt binaries, with no network, and prints Markdown."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

from benches import cores
from benches.gpu import batches, conformance, serving, swaps, training
from benches.gpu.rig import BINARIES, Check, Rig
from benches.report import Table, progress

SECTIONS: dict[str, Callable[[Rig], Iterator[Check]]] = {
    "conformance": conformance.run,
    "batches": batches.run,
    "serving": serving.run,
    "swaps": swaps.run,
    "training": training.run,
}
VERDICTS = {True: "met", False: "MISSED", None: ""}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benches.gpu",
        description=__doc__,
        epilog="example: python -m benches.gpu --sections conformance batches",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="what to check")
    add("--binaries", type=Path, default="target/release", help=f"has {', '.join(BINARIES)}")
    add("--device", choices=["cuda", "cpu"], default="cuda", help="cpu only tries the script out")
    arguments = parser.parse_args()
    if missing := [name for name in BINARIES if not (arguments.binaries / name).is_file()]:
        parser.error(f"{arguments.binaries} lacks {', '.join(missing)}; docs/gpu.md builds them")
    if arguments.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU; --device cpu tries the script out without one")
    return arguments


def share_libtorch() -> None:
    """Our binaries load the peers' own libraries, so that both sides have the same kernels."""
    package = Path(torch.__file__).parent
    folders = [package / "lib", package.parent / "nvidia/cu13/lib"]
    inherited = filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    os.environ["LD_LIBRARY_PATH"] = ":".join([*map(str, folders), *inherited])


def checks_of(section: str, rig: Rig) -> Iterator[Check]:
    """A section that breaks is one miss, and the others still run."""
    try:
        yield from SECTIONS[section](rig)
    except Exception as error:
        traceback.print_exc()
        yield Check("The rest of this section", type(error).__name__, "runs", is_met=False)


def main() -> None:
    arguments, started, missed = parse_arguments(), time.monotonic(), 0
    share_libtorch()
    if arguments.device == "cpu":
        # The peers' threads, which spin, would crawl beside the load generator.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    card = torch.cuda.get_device_name() if arguments.device == "cuda" else "none, so a small run"
    print(f"GPU: {card}. CPU: {cores.describe()}. PyTorch {torch.__version__}.")
    with tempfile.TemporaryDirectory() as work:
        rig = Rig(arguments.binaries.resolve(), Path(work), arguments.device)
        for section in arguments.sections:
            progress(f"Section {section}, at {time.monotonic() - started:.0f} s")
            checks = list(checks_of(section, rig))
            missed += sum(check.is_met is False for check in checks)
            rows = [[name, got, target, VERDICTS[is_met]] for name, got, target, is_met in checks]
            table = Table(section.capitalize(), ["Check", "Measured", "Target", ""], rows, [])
            print(f"\n{table.markdown().rstrip()}", flush=True)
    print(f"\nChecks missed: {missed}. The run took {time.monotonic() - started:.0f} s.")
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
