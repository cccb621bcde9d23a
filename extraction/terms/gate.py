"""Whether a sentence defines anything: a logistic regression over what the chains saw and found."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from statistics import fmean
from typing import Self

from extraction.terms.chains import Marginals
from extraction.terms.decoding import logistic, logit, peaks, strength
from extraction.terms.features import NEIGHBOURS, Rows
from extraction.terms.splits import Split

# How much it counts that the chains are sure of their spans. Chosen on DEFT.
SURENESS_WEIGHT = 0.5


def anchors(marginals: Marginals) -> dict[str, int]:
    """The likeliest token of a term, and the first of the likeliest definition."""
    flags = {tag: peaks(marginals[tag], share) for tag, share in (("T", 0.99), ("D", 0.5))}
    return {tag: row.index(True) for tag, row in flags.items() if any(row)}


@dataclass(frozen=True, slots=True)
class Summary:
    features: frozenset[str]
    sureness: float

    @classmethod
    def of(cls, rows: Rows, marginals: Marginals) -> Self:
        """The features of all tokens, and apart from them those where the term and the definition start."""
        features = {name for name in set(chain(*rows)) if not name.startswith(NEIGHBOURS)}
        for tag, index in anchors(marginals).items():
            features.update(f"{tag}: {name}" for name in rows[index])
        return cls(frozenset(features), SURENESS_WEIGHT * logit(strength(marginals)))


@dataclass(frozen=True, slots=True)
class Gate:
    weights: Mapping[str, float]
    intercept: float

    def probability(self, summary: Summary) -> float:
        # An exact sum does not depend on the order of the set.
        total = math.fsum(map(self.weights.get, summary.features, repeat(0.0)))
        return logistic(total + summary.sureness + self.intercept)


def train_gate(
    summaries: Sequence[Summary], defines: Sequence[bool], parts: Sequence[Split]
) -> tuple[Gate, list[float]]:
    """The gate, and each sentence's probability by a gate that was trained without it."""
    import numpy as np
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    counts = Counter(chain.from_iterable(summary.features for summary in summaries))
    columns = {name: n for n, name in enumerate(sorted(name for name in counts if counts[name] > 1))}
    rows = [sorted(columns[name] for name in summary.features if name in columns) for summary in summaries]
    ends = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((np.ones(ends[-1]), list(chain(*rows)), ends), shape=(len(rows), len(columns)))
    answers = np.array(defines)
    usual = fmean(summary.sureness for summary in summaries)
    model = LogisticRegression(C=len(rows) ** -0.5, solver="liblinear", tol=1e-3, random_state=0)
    scores = np.array([summary.sureness - usual for summary in summaries])
    for train, test in parts:
        scores[test] += model.fit(matrix[train], answers[train]).decision_function(matrix[test])
    model.fit(matrix, answers)
    weights = dict(zip(columns, model.coef_[0].round(5).tolist(), strict=True))
    return Gate(weights, float(model.intercept_[0]) - usual), list(map(logistic, scores.tolist()))
