"""Questions as matrices, and the log-linear model over them.

Each option has a score, and so has silence. Their softmax is a probability, and a wording's is the sum over
its options: that pools the mentions. Training raises the probability of the right options together.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from extraction.identifiers.ranking.cues import Features
from extraction.identifiers.ranking.questions import Question
from extraction.scoring.policy import plain_definiens

Array = NDArray[Any]
MOST_STEPS = 60


class Table:
    """A row for each question's silence, followed by its options' rows.

    Rows share their blocks of features, so a row's score is the sum of its blocks' scores.
    """

    def __init__(self, questions: Sequence[Question]) -> None:
        numbers: dict[int, int] = {}
        blocks: list[Features] = [{}]
        rows: list[int] = []
        wordings: list[int] = []
        starts = []

        def number(block: Features) -> int:
            if id(block) not in numbers:
                numbers[id(block)] = len(blocks)
                blocks.append(block)
            return numbers[id(block)]

        plain: dict[str, str] = {}
        for question in questions:
            starts.append(len(wordings))
            rows += (number(question.silence), 0, 0)
            firsts: dict[str, int] = {}
            wordings.append(len(wordings))
            for sighting, scope in question.options:
                text = sighting.wording
                rows += (number(sighting.features), number(scope), number(question.wordings[text]))
                wordings.append(
                    firsts.setdefault(
                        plain.get(text) or plain.setdefault(text, plain_definiens(text)), len(wordings)
                    )
                )
        self.names: dict[str, int] = {}
        columns = [self.names.setdefault(name, len(self.names)) for block in blocks for name in block]
        values = [value for block in blocks for value in block.values()]
        edges = np.cumsum([0, *map(len, blocks)])
        self.blocks = sparse.csr_matrix((values, columns, edges), (len(blocks), len(self.names)), dtype=float)
        self.rows = sparse.csr_matrix(
            (np.ones(len(rows)), rows, np.arange(0, len(rows) + 1, 3)), (len(wordings), len(blocks))
        )
        self.starts = np.array(starts, dtype=int)
        self.question = np.repeat(np.arange(len(starts)), np.diff([*starts, len(wordings)]))
        # For each row, the first row of its question that has the same wording.
        self.wording = np.array(wordings, dtype=int)

    def vector(self, weights: Mapping[str, float]) -> Array:
        return np.array([weights.get(name, 0.0) for name in self.names])

    def shares(self, weights: Array) -> Array:
        """Each row's probability within its question."""
        scores = self.rows @ (self.blocks @ weights)
        masses = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.question]) + 1e-300
        return np.asarray(masses / np.add.reduceat(masses, self.starts)[self.question])

    def pooled(self, shares: Array) -> Array:
        """Each wording's probability, at its first row. Silence has none."""
        sums = np.bincount(self.wording, shares, len(shares))
        sums[self.starts] = 0
        return sums

    def fit(self, right: Array, counted: Array, start: Array, stiffness: float) -> Array:
        """The likeliest weights for the `counted` questions, each held to its `start` by a Gaussian prior."""
        from scipy.optimize import minimize

        scale = stiffness**-0.5

        def loss(moves: Array) -> tuple[float, Array]:
            shares = self.shares(start + scale * moves)
            won = np.add.reduceat(shares * right, self.starts)
            errors = (shares - shares * right / won[self.question]) * counted[self.question]
            slope = self.blocks.T @ (self.rows.T @ errors)
            return moves @ moves / 2 - counted @ np.log(won), moves + scale * slope

        options = {"maxiter": MOST_STEPS, "ftol": 1e-5}
        found = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
        return np.asarray(start + scale * found.x)
