from dataclasses import dataclass
from pathlib import Path


class BenchError(Exception):
    """A comparison cannot be made, or would mislead."""


@dataclass(frozen=True)
class Settings:
    """The command line. `__main__` describes each field."""

    data: Path
    work: Path
    binaries: Path
    light_intentd: Path
    chart: Path
    presets: list[str]
    epochs: int | None
    rounds: int
    seconds: float
    load_seconds: int
    predict_lines: int
    training_epochs: int
    scale_rows: list[int]
    scale_preset: str
    scale_batch_size: int
