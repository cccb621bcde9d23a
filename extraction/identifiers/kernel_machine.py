"""A support vector machine with the RBF kernel, over named features. It is saved as plain arrays."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from extraction.identifiers.features import Features

Array = NDArray[Any]
Vocabulary = Mapping[tuple[int, str], int]

# A feature that is seen once cannot be learned from.
FEWEST_SIGHTINGS = 2
_ROWS_AT_ONCE = 1000
_ARRAYS, _NAMES = "support_vectors.npz", "features.json"


def vocabulary_of(rows: Sequence[Features]) -> Vocabulary:
    counts = Counter(name for row in rows for name in row)
    return {
        name: column
        for column, name in enumerate(name for name, count in counts.items() if count >= FEWEST_SIGHTINGS)
    }


def matrix_of(rows: Sequence[Features], vocabulary: Vocabulary) -> sparse.csr_matrix:
    columns: list[int] = []
    values: list[float] = []
    starts = [0]
    for row in rows:
        for name, value in row.items():
            if name in vocabulary:
                columns.append(vocabulary[name])
                values.append(value)
        starts.append(len(columns))
    return sparse.csr_matrix((values, columns, starts), (len(rows), len(vocabulary)), dtype=np.float32)


def squared_distances(first: sparse.csr_matrix, second: sparse.csr_matrix) -> Array:
    lengths = [np.asarray(matrix.multiply(matrix).sum(axis=1)) for matrix in (first, second)]
    distances: Array = lengths[0] + lengths[1].T - 2 * (first @ second.T).toarray()
    return distances


def solve(kernel: Array, right: Array, cost: float) -> tuple[Array, Array, float]:
    """The support vectors' indices, their weights and the intercept.

    Weighting the right examples up to the number of the wrong ones is the same as repeating them.
    """
    from sklearn.svm import SVC

    weight = max(1.0, float((~right).sum() / right.sum()))
    machine = SVC(C=cost, kernel="precomputed", class_weight={True: weight, False: 1.0}).fit(kernel, right)
    return machine.support_, machine.dual_coef_[0], float(machine.intercept_[0])


@dataclass(frozen=True, slots=True)
class KernelMachine:
    vocabulary: Vocabulary
    vectors: sparse.csr_matrix
    weights: Array
    intercept: float
    gamma: float

    @classmethod
    def fit(cls, rows: Sequence[Features], right: Array, cost: float, gamma: float) -> Self:
        vocabulary = vocabulary_of(rows)
        matrix = matrix_of(rows, vocabulary)
        kernel = np.empty((len(rows), len(rows)))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            kernel[some] = np.exp(-gamma * squared_distances(matrix[some], matrix))
        support, weights, intercept = solve(kernel, right, cost)
        return cls(vocabulary, matrix[support], weights, intercept, gamma)

    def margins(self, rows: Sequence[Features]) -> list[float]:
        margins: list[float] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            matrix = matrix_of(rows[start : start + _ROWS_AT_ONCE], self.vocabulary)
            kernel = np.exp(-self.gamma * squared_distances(matrix, self.vectors))
            margins += (kernel @ self.weights + self.intercept).tolist()
        return margins

    def save(self, directory: Path) -> None:
        (directory / _NAMES).write_text(json.dumps(list(self.vocabulary)), "utf-8")
        np.savez_compressed(
            directory / _ARRAYS,
            values=self.vectors.data,
            columns=self.vectors.indices,
            starts=self.vectors.indptr,
            weights=self.weights,
            intercept=self.intercept,
            gamma=self.gamma,
        )

    @classmethod
    def load(cls, directory: Path) -> Self:
        names = json.loads((directory / _NAMES).read_text("utf-8"))
        vocabulary = {(number, name): column for column, (number, name) in enumerate(names)}
        with np.load(directory / _ARRAYS, allow_pickle=False) as saved:
            shape = (len(saved["weights"]), len(vocabulary))
            vectors = sparse.csr_matrix((saved["values"], saved["columns"], saved["starts"]), shape)
            return cls(
                vocabulary, vectors, saved["weights"], float(saved["intercept"]), float(saved["gamma"])
            )
