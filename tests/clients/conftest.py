"""The servers that the clients call. `scripts/test-clients` runs these tests."""

import csv

import pytest
from binaries import MARKUP, intent, serve

EXAMPLES = {
    ("time", "facts"): ["time in", "what time is it in", "clock for"],
    ("weather", "facts"): ["weather in", "rain today in", "forecast for"],
    ("soccer", "sport"): ["soccer score", "league table", "goals against"],
    (MARKUP, "<i>markup</i>"): ["<script>", "<script> alert", "script tag"],
}
PLACES = ["lisbon", "paris", "oslo", "köln", "东京", "lima", "cairo", "perth"]


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """Has `demo`, whose version 1 is live and whose version 2 is a canary with no share."""
    folder = tmp_path_factory.mktemp("models")
    rows = [
        (f"{words} {place}", label)
        for (label, _), phrases in EXAMPLES.items()
        for words in phrases
        for place in PLACES
    ]
    tables = {"rows": [("text", "label"), *rows], "taxonomy": [("intent", "parent"), *EXAMPLES]}
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
    train = "train rows.csv --taxonomy taxonomy.csv --teacher none --threads 1 --epochs 15"
    for seed, role in [(1, ""), (2, "--canary 0")]:
        intent(*f"{train} --seed {seed} --out {seed}.safetensors".split(), cwd=folder)
        intent(*f"publish {seed}.safetensors --to root --name demo {role}".split(), cwd=folder)
    return folder / "root"


@pytest.fixture(scope="session")
def server(repository):
    with serve(f"--models={repository}") as address:
        yield address


@pytest.fixture(scope="session")
def bundled():
    with serve() as address:
        yield address
