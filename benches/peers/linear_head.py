"""One of scikit-learn's linear classifiers, cut down to the product that answers a query."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from benches.queries import Labelled

# scikit-learn and SciPy have no annotations.
Estimator: TypeAlias = Any
Matrix: TypeAlias = Any


class LinearHead:
    def __init__(self, estimator: Estimator, features: Matrix, rows: Sequence[Labelled]) -> None:
        estimator.fit(features, [row.label for row in rows])
        self._weights = np.ascontiguousarray(estimator.coef_.T, np.float32)
        self._bias, self._labels = estimator.intercept_, estimator.classes_

    def top_three(self, features: Matrix) -> list[list[str]]:
        scores = features.astype(np.float32) @ self._weights + self._bias
        return list(self._labels[np.argpartition(-scores, range(3))[:, :3]].tolist())
