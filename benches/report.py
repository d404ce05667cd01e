"""Results go to standard output as Markdown, and progress to standard error."""

import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        notes = "\n".join(f"- {note}" for note in self.notes)
        return f"## {self.title}\n\n{table}\n\n{notes}"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f}"


def against(ratio: float, target: float) -> str:
    """A ratio that should be at least `target`."""
    return verdict(f"{ratio:.2f}", f"{target:g}", ratio >= target)


def verdict(figure: str, target: str, is_met: bool) -> str:
    """A figure with its target beside it, and in bold if it misses."""
    return f"{figure} ({target})" if is_met else f"**{figure}** ({target}, missed)"
