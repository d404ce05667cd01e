"""Text to top 3 in process, for other languages, features, lengths, labels and kernels."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benches import cores
from benches.cache import cached, write_lines
from benches.product import DEFAULT_PRESET, TrainedModel, output_of
from benches.queries import SEED, Labelled, Workload, read_labelled, write_labelled
from benches.report import Table
from benches.sections.interfaces import outliers
from benches.settings import Settings
from benches.timing import medians

RULES = Path(__file__).parents[2] / "papers/clinc150-rules.tsv"
LONG_QUERY_WORDS = 500


class Case(NamedTuple):
    name: str
    model: TrainedModel
    queries: Path
    flags: tuple[str, ...] = ()


def run(settings: Settings) -> Table:
    groups = list(_groups(settings))
    cases = [case for group in groups for case in group]
    timed = {case.name: partial(case.model.time_text, case.queries, *case.flags) for case in cases}
    times = medians(timed, settings.rounds)

    def row(case: Case, baseline: Case) -> list[str]:
        size, time = _bytes_a_query(case), times[case.name]
        ratio = outliers.times(time, times[baseline.name], size / _bytes_a_query(baseline))
        return [case.name, f"{size:,.0f}", f"{time:,.2f}", ratio if case != baseline else ""]

    return Table(
        "Other models and queries: text to top 3, in process, one core",
        ["Case", "Bytes a query", "µs a query", "Times the first of its group"],
        [row(case, group[0]) for group in groups for case in group],
        [outliers.NOTE, "Each group's first is a default network with nothing added."],
    )


def _groups(settings: Settings) -> Iterator[list[Case]]:
    data, folder, workload = settings.data, settings.work / "texts", Workload.prepare(settings)

    def test_queries(data_set: str) -> Path:
        texts = [row.text for row in read_labelled(data / data_set / "test.tsv")]
        return write_lines(folder / data_set, random.Random(SEED).sample(texts, len(texts)))

    def default(name: str, data_set: str) -> Case:
        return Case(name, TrainedModel.of(settings, data_set), test_queries(data_set))

    def brief(base: Case, name: str, key: str, *arguments: object) -> Case:
        return base._replace(name=name, model=TrainedModel.brief(settings, key, *arguments))

    english = Case("English", TrainedModel.of(settings, "clinc150"), workload.texts_file)
    words = [word for word in " ".join(workload.texts).split() if word.isalpha()]
    starts = range(0, len(words) - LONG_QUERY_WORDS, LONG_QUERY_WORDS)
    long = write_lines(folder / "long", (" ".join(words[at:][:LONG_QUERY_WORDS]) for at in starts))
    avx2 = english._replace(name="AVX2 alone", flags=("--instruction-set=AVX2",))
    yield [
        english,
        *([avx2] if "avx2" in cores.describe() else []),
        english._replace(name="1 word", queries=write_lines(folder / "short", words)),
        english._replace(name=f"{LONG_QUERY_WORDS} words", queries=long),
        default("German", "massive-de"),
        default("Chinese", "massive-zh"),
    ]

    train = data / "clinc150/train.tsv"
    speech = _tagger(settings, data / "ud-english-ewt/dev.conllu")
    entities = _tagger(settings, data / "massive-en/entities-train.conll")
    plain = TrainedModel.of(settings, "clinc150", DEFAULT_PRESET)
    yield [
        english._replace(name="English, 150 labels, no teacher", model=plain),
        brief(english, "2 labels", "2-labels", _relabelled(train, 2, folder)),
        brief(english, "5,000 labels", "5000-labels", _relabelled(train, 5000, folder)),
        brief(english, "150 rules", "rules", train, "--rules", RULES),
        brief(english, "A tagger of parts of speech", "speech", train, "--tagger", speech),
        brief(english, "A tagger of entities", "entities", train, "--tagger", entities),
    ]

    medical = Case("", plain, test_queries("kuake-qic"))
    train, lexicon = data / "kuake-qic/train.tsv", data / "medkg-lexicon/lexicon.tsv"
    yield [
        brief(medical, "Chinese health questions", "kuake-qic", train),
        brief(medical, "A medical lexicon", "lexicon", train, "--lexicon", lexicon),
        brief(medical, "jieba's words", "jieba-words", train, "--chinese-words"),
        brief(medical, "jieba's parts of speech", "jieba-tags", train, "--chinese-parts-of-speech"),
    ]


def _tagger(settings: Settings, corpus: Path) -> Path:
    train = partial(output_of, settings, "intent", "tagger", corpus, "--out")
    return cached(settings.work / f"models/{corpus.parent.name}-tagger.json", train)


def _relabelled(train: Path, labels: int, folder: Path) -> Path:
    """The rows are in the order of their labels, so each new one is a run of similar queries."""
    rows = read_labelled(train)
    renamed = (Labelled(row.text, f"l{at * labels // len(rows)}") for at, row in enumerate(rows))
    return write_labelled(folder / f"{labels}-labels.tsv", renamed)


def _bytes_a_query(case: Case) -> float:
    text = case.queries.read_bytes()
    return len(text) / text.count(b"\n") - 1
