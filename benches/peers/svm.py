"""TF-IDF and a linear SVM for each label: the strong baseline with nothing pretrained."""

from collections.abc import Sequence
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benches.peers.linear_head import LinearHead
from benches.queries import SEED, Labelled

COSTS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
CLASS_WEIGHTS = (None, "balanced")
HELD_OUT_SHARE = 0.2
# At the higher costs, the default of 1,000 stops short of convergence.
MAX_ITERATIONS = 50_000


class Tuning(NamedTuple):
    cost: float
    class_weight: str | None


class SingleLabel:
    def __init__(self, train: Sequence[Labelled]) -> None:
        self._features = _features()
        features = self._features.fit_transform([row.text for row in train])
        self._head = LinearHead(LinearSVC(random_state=SEED), features, train)

    def top_three(self, texts: Sequence[str]) -> list[list[str]]:
        return self._head.top_three(self._features.transform(texts))


def tune(train: Sequence[Labelled]) -> Tuning:
    """The setting that does best on a held-out part of `train`."""
    fitted, held_out = train_test_split(train, test_size=HELD_OUT_SHARE, random_state=SEED)
    tunings = (Tuning(cost, weight) for cost in COSTS for weight in CLASS_WEIGHTS)
    return max(tunings, key=lambda tuning: micro_f1(tuning, fitted, held_out))


def micro_f1(tuning: Tuning, train: Sequence[Labelled], test: Sequence[Labelled]) -> float:
    svm = LinearSVC(
        C=tuning.cost, class_weight=tuning.class_weight, max_iter=MAX_ITERATIONS, random_state=SEED
    )
    model = make_pipeline(_features(), OneVsRestClassifier(svm))
    label_sets = [row.label.split("|") if row.label else [] for row in (*train, *test)]
    truth = MultiLabelBinarizer().fit_transform(label_sets)
    model.fit([row.text for row in train], truth[: len(train)])
    predicted = model.predict([row.text for row in test])
    return float(f1_score(truth[len(train) :], predicted, average="micro"))


def _features() -> FeatureUnion:
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
