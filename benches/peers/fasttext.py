"""fastText on clinc150, in process and behind `fasttext-serving`."""

import os
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path

import fasttext

from benches.queries import SEED, Labelled, read_labelled
from benches.report import progress
from benches.settings import Settings

LABEL_PREFIX = "__label__"
SERVING_VERSION = "0.7.0"

# The best of three settings, judged on a tenth of clinc150's training queries. At this rate,
# training on one thread stops on a NaN.
TRAINING = {
    "dim": 64,
    "epoch": 40,
    "lr": 1.0,
    "wordNgrams": 2,
    "minn": 3,
    "maxn": 5,
    "bucket": 200_000,
    "thread": 12,
}


def model_path(settings: Settings) -> Path:
    """Trains the model, unless an earlier run left it in the work folder."""
    path = settings.work / "models/clinc150-fasttext.bin"
    if not path.exists():
        progress(f"Training {path}")
        path.parent.mkdir(exist_ok=True)
        rows = read_labelled(settings.data / "clinc150/train.tsv")
        # fastText reads in order, and the file is sorted by label.
        random.Random(SEED).shuffle(rows)
        examples, partial = settings.work / "fasttext-train.txt", path.with_suffix(".partial")
        lines = (f"{LABEL_PREFIX}{label} {text}\n" for text, label in rows)
        examples.write_text("".join(lines), encoding="utf-8")
        fasttext.train_supervised(str(examples), verbose=0, **TRAINING).save_model(str(partial))
        partial.rename(path)
    return path


class FastText:
    def __init__(self, path: Path) -> None:
        self._model = fasttext.load_model(str(path))

    def top_three(self, texts: list[str]) -> list[list[str]]:
        """One call for every query, so that the loop runs in C++."""
        labels: list[list[str]] = self._model.predict(texts, k=3)[0]
        return labels

    def accuracy(self, rows: Sequence[Labelled]) -> float:
        answers = zip(self.top_three([row.text for row in rows]), rows, strict=True)
        return sum(top[0] == LABEL_PREFIX + row.label for top, row in answers) / len(rows)


def serving_binary(settings: Settings) -> Path:
    """Builds it on first use, which takes minutes and needs `protoc`."""
    root = settings.work / "peers"
    path = root / "bin/fasttext-serving"
    if not path.exists():
        progress(f"Building {path}")
        build = {"CARGO_TARGET_DIR": str(settings.work / "fasttext-serving-build")}
        crate = f"fasttext-serving@{SERVING_VERSION}"
        command = ["cargo", "install", "--locked", "--root", str(root), crate]
        subprocess.run(command, env=os.environ | build, check=True)
    return path
