"""What `intent cluster` and `intent discover` find, and what a million queries cost."""

import json
import os
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize

from benches.cache import cached
from benches.cost import cost_of
from benches.product import TrainedModel, binary, output_of
from benches.queries import SEED, Labelled, read_labelled, write_labelled
from benches.report import Table, megabytes
from benches.settings import Settings

HIDDEN = 10
CHOICES = (1, 2, 3)
LISTED = 20
LEAST_PURITY = 0.7
LEAST_QUERIES = 5
RESTARTS = 3
MILLION = 1_000_000
BUNDLED = Path(__file__).parents[2] / "models/search.safetensors"
VECTORS = {"Encoder's": "auto", "Model's": "none"}


def run(settings: Settings) -> Iterator[Table]:
    yield hidden_intents(settings)
    yield k_means(settings)
    yield epidemic(settings)


def hidden_intents(settings: Settings) -> Table:
    data = settings.data / "clinc150"
    train, test = read_labelled(data / "train.tsv"), read_labelled(data / "test.tsv")
    log = _write(settings, "clinc150.txt", (row.text for row in test))
    label_of = dict(test)
    rows = []
    for choice in CHOICES:
        hidden = random.Random(choice).sample(sorted({row.label for row in train}), HIDDEN)
        model = _trained(settings, f"hidden-{choice}", [r for r in train if r.label not in hidden])
        unknown = [row.text for row in test if row.label in hidden]
        queries = _write(settings, "hidden.txt", unknown)
        replies = map(
            json.loads, output_of(settings, "intent", "predict", model, queries).splitlines()
        )
        unanswered = sum(reply["intent"] is None for reply in replies)
        outliers = _json(settings, "discover", model, queries, "--encoder=none")["outliers"]
        row = [str(choice), f"{unanswered / len(unknown):.0%}", f"{outliers / len(unknown):.0%}"]
        for encoder in VECTORS.values():
            clusters = _json(settings, "discover", model, log, "--encoder", encoder)["clusters"]
            labels = ([label_of[query] for query in it["queries"]] for it in clusters[:LISTED])
            row.append(str(len({_pure_label(each) for each in labels} & set(hidden))))
        rows.append(row)
    return Table(
        f"{HIDDEN} of clinc150's intents, hidden from training",
        ["Choice", "Unanswered", "Outliers", *(f"Found, {it.lower()} vectors" for it in VECTORS)],
        rows,
        [
            f"`intent discover` on all {len(test):,} test queries, with a `--teacher none` model. "
            "Unanswered and outliers are shares of the hidden intents' queries.",
            f"An intent is found if it is {LEAST_PURITY:.0%} of one of the first {LISTED} "
            f"clusters, with at least {LEAST_QUERIES} queries.",
        ],
    )


def k_means(settings: Settings) -> Table:
    path = settings.data / "clinc150/test.tsv"
    test = read_labelled(path)
    texts, labels = [row.text for row in test], [row.label for row in test]
    k = len(set(labels))

    def ours(model: object, *flags: object) -> list[int]:
        clusters = _json(settings, "cluster", model, path, *flags)["clusters"]
        found = {query: n for n, cluster in enumerate(clusters) for query in cluster["queries"]}
        return [found.get(text, -1) for text in texts]

    def theirs(vectors: object) -> list[int]:
        return list(KMeans(k, n_init=RESTARTS, random_state=SEED).fit_predict(normalize(vectors)))

    model = TrainedModel.of(settings, "clinc150").path
    glove = settings.data / "glove-6b-50d-subset/glove.6B.50d.subset.txt"
    contestants = {
        "Default model, k-means": ours(model, "--k", k),
        "Default model, k-means with k chosen": ours(model),
        "Default model, HDBSCAN": ours(model, "--method=hdbscan"),
        "Default model, DBSCAN": ours(model, "--method=dbscan"),
        "Pretrained encoder, k-means": ours("auto", "--k", k),
        "TF-IDF, scikit-learn's k-means": theirs(TfidfVectorizer().fit_transform(texts)),
        "Summed GloVe vectors, scikit-learn's k-means": theirs(_summed(glove, texts)),
    }
    return Table(
        f"Clustering clinc150's {len(test):,} test queries",
        ["Vectors and method", "Clusters", "NMI", "ARI"],
        [
            [
                name,
                str(len(set(found) - {-1})),
                f"{normalized_mutual_info_score(labels, found):.3f}",
                f"{adjusted_rand_score(labels, found):.3f}",
            ]
            for name, found in contestants.items()
        ],
        [
            "scikit-learn computes the figures. Queries in no cluster count as one more.",
            f"Its k-means is the best of {RESTARTS} starts. GloVe has 50 dimensions.",
        ],
    )


def epidemic(settings: Settings) -> Table:
    web = _lines(settings.data / "trec-million-query/queries.txt")
    bing = _lines(settings.data / "bing-coronavirus/queries.txt")
    rng = random.Random(SEED)
    rng.shuffle(web)
    earlier = _write(settings, "earlier.txt", web[::2])
    rows = []
    for count in (len(bing), 100):
        mixed = set(rng.sample(bing, count))
        later = _write(settings, "later.txt", web[1::2] + sorted(mixed))
        clusters = _json(settings, "discover", BUNDLED, later, "--earlier", earlier)["clusters"]
        first = clusters[0]
        share = len(mixed.intersection(first["queries"])) / len(first["queries"])
        rows.append([f"{count:,}", f"{first['size']:,}", f"{share:.1%}", ", ".join(first["words"])])
    return Table(
        "An epidemic in a search log",
        ["Queries mixed in", "First cluster", "Of them", "Its telling words"],
        rows,
        [
            "bing-coronavirus in half of trec-million-query, with the other half as `--earlier`, "
            "and the bundled model."
        ],
    )


def at_scale(settings: Settings) -> Table:
    web = _lines(settings.data / "trec-million-query/queries.txt")
    words = [word for query in web for word in query.split()]
    rng = random.Random(SEED)
    queries: dict[str, None] = {}
    while len(queries) < MILLION:
        queries[f"{rng.choice(web)} {rng.choice(words)}"] = None
    log = _write(settings, "million.txt", queries)
    model = TrainedModel.of(settings, "clinc150").path
    outputs = "--json", "--report", log.with_suffix(".html"), "--export", log.with_suffix(".xlsx")
    rows = []
    for name, encoder in VECTORS.items():
        command = binary(settings, "intent"), "discover", model, log, "--encoder", encoder
        cost = cost_of([*command, *outputs])
        rows.append([name, f"{cost.seconds:.0f}", megabytes(cost.peak_bytes)])
    return Table(
        "A million distinct queries through `intent discover`",
        ["Vectors", "Seconds", "Peak, MB"],
        rows,
        [
            f"On {len(os.sched_getaffinity(0))} cores, with JSON, a report and an export. Each "
            "query is one of trec-million-query and a random word of it, and the model is "
            "clinc150's, so nearly all are outliers."
        ],
    )


def _pure_label(labels: Sequence[str]) -> str | None:
    [(label, count)] = Counter(labels).most_common(1)
    return label if count >= max(LEAST_QUERIES, LEAST_PURITY * len(labels)) else None


def _summed(path: Path, texts: Sequence[str]) -> object:
    rows = [line.split(" ") for line in _lines(path)]
    counts = CountVectorizer(vocabulary=[row[0] for row in rows], token_pattern=r"\w+")
    return counts.transform(texts) @ np.array([row[1:] for row in rows], dtype=np.float32)


def _trained(settings: Settings, name: str, rows: Sequence[Labelled]) -> Path:
    def train(out: Path) -> None:
        data = write_labelled(settings.work / "discovery/train.tsv", rows)
        output_of(settings, "intent", "train", data, "--teacher=none", "--threads=1", "--out", out)

    return cached(settings.work / f"models/{name}.safetensors", train)


def _json(settings: Settings, *arguments: object) -> dict[str, Any]:
    return dict(json.loads(output_of(settings, "intent", *arguments, "--json")))


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def _write(settings: Settings, name: str, lines: Iterable[str]) -> Path:
    path = settings.work / "discovery" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
