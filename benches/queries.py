"""Labelled queries, and the one workload that every contestant is timed on."""

import random
import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple, Self

from benches.cache import cached, write_lines
from benches.settings import BenchError, Settings

SEED = 0
MISSPELT_SHARE = 0.15
# Every model that is compared scores about 90% or more, and a mix-up of rows or labels about 1%.
LEAST_ACCURACY = 0.8
LONG_WORD = re.compile(r"[^\W\d_]{4,}")


class Labelled(NamedTuple):
    text: str
    label: str


def read_labelled(path: Path) -> list[Labelled]:
    """Reads a header line, then a text and a label a line, with a tab between and no quoting."""
    lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    return [Labelled(*line.split("\t")) for line in lines[1:]]


def write_labelled(path: Path, rows: Iterable[Labelled]) -> Path:
    return write_lines(path, ["text\tlabel", *map("\t".join, rows)])


def checked_accuracy(name: str, answers: Sequence[str], rows: Sequence[Labelled]) -> float:
    """Refuses a contestant that is not really answering the queries."""
    share = sum(answer == row.label for answer, row in zip(answers, rows, strict=True)) / len(rows)
    if share < LEAST_ACCURACY:
        raise BenchError(f"{name} has only {share:.1%} of its answers right")
    return share


def misspell(query: str, rng: random.Random) -> str:
    """One edit at an inner position of one word of four letters or more. There must be one."""
    word = rng.choice(list(LONG_WORD.finditer(query)))
    at = rng.randrange(word.start() + 1, word.end() - 1)
    letter, following = query[at], query[at + 1]
    deleted = following
    swapped = following + letter
    doubled = letter + letter + following
    substituted = rng.choice(string.ascii_lowercase.replace(letter, "")) + following
    edits = [
        edit for edit in (deleted, swapped, doubled, substituted) if edit != letter + following
    ]
    return query[:at] + rng.choice(edits) + query[at + 2 :]


@dataclass(frozen=True)
class Workload:
    """clinc150's test queries, shuffled and partly misspelt, and the same in every run."""

    rows: list[Labelled]
    texts_file: Path
    labelled_file: Path

    @classmethod
    def prepare(cls, settings: Settings) -> Self:
        rows = read_labelled(settings.data / "clinc150/test.tsv")
        rng = random.Random(SEED)
        # The file is sorted by label, which would flatter caches and branch predictors.
        rng.shuffle(rows)
        eligible = [index for index, row in enumerate(rows) if LONG_WORD.search(row.text)]
        for index in rng.sample(eligible, round(MISSPELT_SHARE * len(rows))):
            rows[index] = rows[index]._replace(text=misspell(rows[index].text, rng))

        texts_file = write_lines(settings.work / "queries.txt", (row.text for row in rows))
        return cls(rows, texts_file, write_labelled(settings.work / "queries.tsv", rows))

    @property
    def texts(self) -> list[str]:
        return [row.text for row in self.rows]

    def repeated(self, count: int) -> list[Labelled]:
        """Nothing that is measured keeps answers, so a repeat costs what a new query would."""
        return list(islice(cycle(self.rows), count))

    def repeated_texts(self, count: int) -> Path:
        texts = (row.text for row in self.repeated(count))
        path = self.texts_file.with_name(f"{count}-queries.txt")
        return cached(path, lambda unfinished: write_lines(unfinished, texts))

    def describe(self) -> str:
        return f"{len(self.rows):,} clinc150 test queries, {MISSPELT_SHARE:.0%} of them misspelt."
