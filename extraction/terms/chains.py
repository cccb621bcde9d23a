"""One linear-chain CRF, held as the bytes of crfsuite's own model file."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from extraction.terms.features import Rows

# Chosen on DEFT, which the paper's benchmarks do not overlap.
TRAINING = {"algorithm": "lbfgs", "c1": 0.0, "c2": 6.0, "max_iterations": 50, "min_freq": 2}

Marginals = dict[str, list[float]]


def train_chain(sentences: Sequence[Rows], tags: Sequence[Sequence[str]]) -> bytes:
    import sklearn_crfsuite

    if not any(sentences):
        raise ValueError("crfsuite crashes on a model that was trained on nothing.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "chain.crfsuite"
        sklearn_crfsuite.CRF(model_filename=str(path), all_possible_transitions=True, **TRAINING).fit(
            sentences, tags
        )
        return path.read_bytes()


def chain_marginals(model: bytes, sentences: Iterable[Rows]) -> list[Marginals]:
    """Each token's probability of being T, and of being D."""
    import pycrfsuite

    # A tagger cannot be shared between threads, so each call opens its own.
    tagger = pycrfsuite.Tagger()
    found = []
    with tagger.open_inmemory(model):
        known = tagger.labels()
        for rows in sentences:
            tagger.set(rows)
            found.append(
                {
                    tag: [tagger.marginal(tag, index) if tag in known else 0.0 for index in range(len(rows))]
                    for tag in "TD"
                }
            )
    return found
