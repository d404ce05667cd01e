"""The work folder keeps whatever is not a measurement, so that a second run only measures."""

import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar, cast

from benches.report import progress

Value = TypeVar("Value")


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """Unless `path` exists, has `make` write it under another name, so that it is never partial."""
    if not path.exists():
        progress(f"Making {path}")
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"unfinished-{path.name}")
        make(unfinished)
        unfinished.rename(path)
    return path


def remembered(path: Path, compute: Callable[[], Value]) -> Value:
    cached(path, lambda unfinished: unfinished.write_bytes(pickle.dumps(compute())))
    return cast(Value, pickle.loads(path.read_bytes()))


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
