"""fastText on clinc150, compiled for this CPU: its command, its library and `fasttext-serving`."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benches.cache import cached, write_lines
from benches.load import HOST, Server
from benches.queries import SEED, read_labelled
from benches.settings import Settings

LABEL_PREFIX = "__label__"
VERSION = "0.9.3"
SERVING_VERSION = "0.7.0"
SERVING = f"`fasttext-serving` {SERVING_VERSION}"
TIMING_SOURCE = Path(__file__).with_name("fasttext_timing.cc")

# Its own Makefile's. Ready-made packages are built for any CPU, and are slower.
COMPILER_FLAGS = ["-O3", "-funroll-loops", "-march=native", "-DNDEBUG", "-pthread"]

# The best of three settings, judged on a tenth of clinc150's training queries. At this rate,
# training on one thread stops on a NaN.
TRAINING = "-dim 64 -epoch 40 -lr 1.0 -wordNgrams 2 -minn 3 -maxn 5 -bucket 200000 -thread 12"


def predict_command(settings: Settings, queries: Path) -> list[str | Path]:
    return [_program(settings), "predict-prob", _model(settings), queries, "3"]


def top_labels(settings: Settings, queries: Path) -> list[str]:
    lines = subprocess.check_output(predict_command(settings, queries), text=True).splitlines()
    return [line.split()[0].removeprefix(LABEL_PREFIX) for line in lines]


def timing_command(settings: Settings, queries: Path) -> list[str | Path]:
    """It prints the microseconds a query."""
    program = _program(settings, "fasttext-timing", TIMING_SOURCE)
    return [program, _model(settings), queries, str(settings.seconds)]


def serving(settings: Settings) -> Server:
    command = _serving_program(settings), "--model", _model(settings), "--workers=1"
    return Server(
        SERVING,
        lambda port: [*command, f"--address={HOST}", f"--port={port}"],
        "/predict?k=3",
        lambda query: [query],
    )


def _model(settings: Settings) -> Path:
    def train(path: Path) -> None:
        rows = read_labelled(settings.data / "clinc150/train.tsv")
        # fastText reads in order, and the file is sorted by label.
        random.Random(SEED).shuffle(rows)
        with tempfile.TemporaryDirectory() as folder:
            lines = (f"{LABEL_PREFIX}{label} {text}" for text, label in rows)
            files = "-input", write_lines(Path(folder, "rows"), lines), "-output", f"{folder}/model"
            subprocess.check_call([_program(settings), "supervised", *files, *TRAINING.split()])
            shutil.move(f"{folder}/model.bin", path)

    return cached(settings.work / "models/clinc150-fasttext.bin", train)


def _program(settings: Settings, name: str = "fasttext", main: Path | None = None) -> Path:
    """The library with `main`, or with its own."""

    def build(path: Path) -> None:
        source = cached(settings.work / f"peers/fasttext-{VERSION}", _download) / "src"
        library = [file for file in source.glob("*.cc") if file.name != "main.cc"]
        files = main or source / "main.cc", *library
        subprocess.check_call(
            ["c++", "-std=c++17", *COMPILER_FLAGS, "-I", source, *files, "-o", path]
        )

    return cached(settings.work / "peers/bin" / name, build)


def _download(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip = sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder
        subprocess.check_call([*pip, "--no-binary=fasttext", f"fasttext=={VERSION}"])
        shutil.unpack_archive(f"{folder}/fasttext-{VERSION}.tar.gz", folder)
        shutil.move(f"{folder}/fasttext-{VERSION}", path)


def _serving_program(settings: Settings) -> Path:
    """The first build takes minutes, and needs `protoc`."""

    def build(path: Path) -> None:
        root = settings.work / "peers/fasttext-serving"
        variables = {"CARGO_TARGET_DIR": str(root / "build"), "CXXFLAGS": " ".join(COMPILER_FLAGS)}
        command = (
            "cargo",
            "install",
            "--locked",
            "--root",
            root,
            f"fasttext-serving@{SERVING_VERSION}",
        )
        subprocess.check_call(command, env=os.environ | variables)
        shutil.copy(root / "bin/fasttext-serving", path)

    return cached(settings.work / "peers/bin/fasttext-serving", build)
