"""Labelled queries, and the one workload that every contestant is timed on."""

import random
import re
import string
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from benches.settings import Settings

SEED = 0
MISSPELT_SHARE = 0.15
LONG_WORD = re.compile(r"[^\W\d_]{4,}")


class Labelled(NamedTuple):
    text: str
    label: str


def read_labelled(path: Path) -> list[Labelled]:
    """Reads a header line, then a text and a label a line, with a tab between and no quoting."""
    lines = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    return [Labelled(*line.split("\t")) for line in lines[1:]]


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

        texts_file, labelled_file = settings.work / "queries.txt", settings.work / "queries.tsv"
        texts_file.write_text("".join(f"{row.text}\n" for row in rows), encoding="utf-8")
        lines = (f"{text}\t{label}\n" for text, label in [("text", "label"), *rows])
        labelled_file.write_text("".join(lines), encoding="utf-8")
        return cls(rows, texts_file, labelled_file)

    @property
    def texts(self) -> list[str]:
        return [row.text for row in self.rows]

    def describe(self) -> str:
        return f"{len(self.rows):,} clinc150 test queries, {MISSPELT_SHARE:.0%} of them misspelt."
