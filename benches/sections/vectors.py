"""Skip-gram word2vec, against gensim: the same words, settings and cores."""

import random
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from benches import cores
from benches.cache import write_lines
from benches.product import binary
from benches.queries import SEED, Labelled, read_labelled
from benches.report import Table, against
from benches.settings import Settings
from benches.timing import interleave

LOGS = ["trec-million-query", "nq-open", "bing-coronavirus"]
LABELLED_SETS = ["clinc150", "banking77", "hwu64", "massive-en", "medquad"]
GLOVE = "glove-6b-50d-subset/glove.6B.50d.subset.txt"

DIMENSION, WINDOW, EPOCHS, RATE = 100, 7, 5, 0.05
MOST_ROUNDS = 3
QUERIES_IN_A_LONG_LINE = 100
NEIGHBOURS, WORDS_COMPARED = 10, 3000
OURS, PEER = "`intent vectors`", "gensim"


class Run(NamedTuple):
    seconds: float
    vectors: KeyedVectors


def run(settings: Settings) -> Table:
    data = settings.data
    queries = read_queries(data)
    words = sum(len(query.split()) for query in queries)
    glove = KeyedVectors.load_word2vec_format(data / GLOVE, no_header=True)
    train, test = (read_labelled(data / "clinc150" / name) for name in ("train.tsv", "test.tsv"))
    rounds = min(settings.rounds, MOST_ROUNDS)

    rows = []
    for lines, step in ("One query", 1), ("100 queries", QUERIES_IN_A_LONG_LINE):
        joined = (" ".join(queries[at : at + step]) for at in range(0, len(queries), step))
        runs = race(settings, write_lines(settings.work / "word2vec.txt", joined), rounds)
        seconds = {name: median(run.seconds for run in runs[name]) for name in runs}
        for name in runs:
            trained = [run.vectors for run in runs[name]]
            rows.append(
                [
                    lines,
                    name,
                    f"{seconds[name]:.1f}",
                    against(seconds[PEER] / seconds[name], 1) if name == OURS else "",
                    f"{median(agreement(vectors, glove) for vectors in trained):.1%}",
                    f"{median(centroid_accuracy(vectors, train, test) for vectors in trained):.1%}",
                ]
            )
    return Table(
        f"word2vec on {len(cores.ALLOWED)} cores",
        ["A line", "Trainer", "Seconds", "Speed-up", "GloVe's neighbours", "Intent accuracy"],
        rows,
        [
            f"{words:,} words in {len(queries):,} public queries. Skip-gram with {DIMENSION} "
            f"dimensions, window {WINDOW}, 5 negatives, {EPOCHS} epochs and a learning rate of "
            f"{RATE}. Each figure is the median of {rounds} rounds.",
            "Both times run from the text file to the binary file. Ours includes starting the "
            "process and tokenising. gensim is already imported, and uses `corpus_file`, its "
            "fastest mode.",
            f"GloVe's neighbours: the share of a word's {NEIGHBOURS} nearest that are GloVe's too, "
            f"among the {WORDS_COMPARED:,} words of the corpus that GloVe lists first.",
            "Intent accuracy: clinc150's test queries, which are not in the corpus, go to the "
            "nearest intent's centroid of summed word vectors.",
        ],
    )


def read_queries(data: Path) -> list[str]:
    texts = [row.text for name in LABELLED_SETS for row in read_labelled(data / name / "train.tsv")]
    for name in LOGS:
        texts += (data / name / "queries.txt").read_text(encoding="utf-8").splitlines()
    random.Random(SEED).shuffle(texts)
    return [" ".join(words_of(text)) for text in texts]


def words_of(text: str) -> list[str]:
    """Words that neither trainer splits any further."""
    return re.findall("[a-z]+|[0-9]+", text.lower())


def race(settings: Settings, corpus: Path, rounds: int) -> dict[str, list[Run]]:
    out, threads = corpus.with_suffix(".bin"), len(cores.ALLOWED)

    def ours() -> None:
        flags = [f"--dimension={DIMENSION}", f"--window={WINDOW}", f"--epochs={EPOCHS}"]
        command = [binary(settings, "intent"), "vectors", "train", corpus, "--out", out, *flags]
        subprocess.run(
            [*map(str, command), f"--learning-rate={RATE}", f"--threads={threads}"], check=True
        )

    def peer() -> None:
        sizes = {"vector_size": DIMENSION, "window": WINDOW, "epochs": EPOCHS}
        model = Word2Vec(corpus_file=str(corpus), sg=1, alpha=RATE, workers=threads, **sizes)
        model.wv.save_word2vec_format(str(out), binary=True)

    def timed(train: Callable[[], None]) -> Run:
        start = time.monotonic()
        train()
        return Run(time.monotonic() - start, KeyedVectors.load_word2vec_format(out, binary=True))

    return interleave({OURS: lambda: timed(ours), PEER: lambda: timed(peer)}, rounds, cores.ALLOWED)


def agreement(vectors: KeyedVectors, reference: KeyedVectors) -> float:
    shared = [word for word in vectors.index_to_key if word in reference]
    words = sorted(shared, key=reference.get_index)[:WORDS_COMPARED]

    def nearest(space: KeyedVectors) -> NDArray[np.intp]:
        rows = unit(space[words])
        cosines = rows @ rows.T
        np.fill_diagonal(cosines, -np.inf)
        return np.argpartition(-cosines, NEIGHBOURS)[:, :NEIGHBOURS]

    return float((nearest(vectors)[:, :, None] == nearest(reference)[:, None, :]).any(2).mean())


def centroid_accuracy(
    vectors: KeyedVectors, train: Sequence[Labelled], test: Sequence[Labelled]
) -> float:
    def embed(rows: Sequence[Labelled]) -> NDArray[np.float32]:
        # The blank is an unknown word, which spares a query with no words an error.
        return unit(np.array([vectors.get_mean_vector([*words_of(row.text), ""]) for row in rows]))

    labels, known = np.array([row.label for row in train]), embed(train)
    intents = np.unique(labels)
    centroids = unit(np.array([known[labels == intent].mean(0) for intent in intents]))
    answers = intents[(embed(test) @ centroids.T).argmax(1)]
    return float((answers == [row.label for row in test]).mean())


def unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-12), dtype=np.float32)
