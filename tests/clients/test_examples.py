"""Runs what is under "Examples" in the docs, against the bundled model.

A console's output may leave anything out with `…`. A program says what it prints in comments that
begin with `=>`.
"""

import re
import socket
import sys

import pytest
from binaries import PROJECT, run

ADDRESS = "127.0.0.1:8080"
INTERPRETERS = {"python": [sys.executable, "-c"], "js": ["node", "--input-type=module", "-e"]}


def examples(page):
    text = (PROJECT / "docs" / page).read_text(encoding="utf-8")
    section = text.split("\n## Examples\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```", section, re.S | re.M)


def steps(language, code):
    """Each command, with what it should print."""
    if language != "console":
        return [([*INTERPRETERS[language], code], "\n".join(re.findall(r"(?:#|//) => (.*)", code)))]
    commands = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code, re.M)
    return [(["bash", "-c", command], printed) for command, printed in commands]


@pytest.mark.parametrize("page", ["api.md", "grpc.md", "open-inference.md"])
def test_the_examples_print_what_they_say(page, bundled, tmp_path):
    (tmp_path / "proto").symlink_to(PROJECT / "proto")
    blocks = examples(page)
    assert blocks
    for language, code in blocks:
        for command, expected in steps(language, code.replace(ADDRESS, bundled)):
            printed = run(*command, cwd=tmp_path).strip()
            pattern = ".*".join(map(re.escape, expected.strip().split("…")))
            assert re.fullmatch(pattern, printed, re.S), f"{command[-1]}\nprinted {printed}"


@pytest.mark.parametrize("fault", ["silent", "down"])
def test_the_search_front_end_falls_back(fault):
    [code] = [code for _, code in examples("api.md") if "web_search" in code]
    with socket.socket() as stand_in:
        stand_in.bind(("127.0.0.1", 0))
        if fault == "silent":
            stand_in.listen()
        address = f"127.0.0.1:{stand_in.getsockname()[1]}"
        printed = run(*INTERPRETERS["python"], code.replace(ADDRESS, address))
    assert set(printed.split()) == {"web_search"}
