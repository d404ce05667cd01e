"""Everything else that users call, ours alone, each beside the plainest case of its kind."""

from collections.abc import Iterator

from benches.report import Table
from benches.sections.interfaces import commands, requests, texts
from benches.settings import Settings


def run(settings: Settings) -> Iterator[Table]:
    for part in (texts, requests, commands):
        yield part.run(settings)
