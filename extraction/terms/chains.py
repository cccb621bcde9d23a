"""One linear-chain CRF, held as the bytes of crfsuite's own model file.

A token without features is outside every span, and those on either side of it are separate sequences.
"""

import errno
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from annotation.text.rows import runs
from extraction.terms.features import Rows

# Chosen on DEFT, which the paper's benchmarks do not overlap.
TRAINING = {
    "algorithm": "lbfgs",
    "c1": 0.0,
    "c2": 4.0,
    "max_iterations": 35,
    "min_freq": 2,
    "num_memories": 20,
}

Marginals = dict[str, list[float]]


def train_chain(sentences: Sequence[Rows], tags: Sequence[Sequence[str]]) -> bytes:
    import sklearn_crfsuite

    pieces = [(index, slice(*run)) for index, rows in enumerate(sentences) for run in runs(map(bool, rows))]
    if not pieces:
        raise ValueError("crfsuite crashes on a model that was trained on nothing.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "chain.crfsuite"
        sklearn_crfsuite.CRF(model_filename=str(path), all_possible_transitions=True, **TRAINING).fit(
            [sentences[index][piece] for index, piece in pieces],
            [tags[index][piece] for index, piece in pieces],
        )
        model = path.read_bytes()
        # crfsuite ignores a failed write, and crashes on what is left. Python's own tells of a full disk.
        with path.open("ab") as file:
            file.write(bytes(2**16))
        if int.from_bytes(model[4:8], "little") != len(model):
            raise OSError(errno.ENOSPC, "The model could not be written whole", str(path))
        return model


def chain_marginals(model: bytes, sentences: Iterable[Rows]) -> list[Marginals]:
    """Each token's probability of being T, and of being D."""
    import pycrfsuite

    # A tagger cannot be shared between threads, so each call opens its own.
    tagger = pycrfsuite.Tagger()
    found = []
    with tagger.open_inmemory(model):
        known = set(tagger.labels()) - {"O"}
        for rows in sentences:
            marginals = {tag: [0.0] * len(rows) for tag in "TD"}
            for start, end in runs(map(bool, rows)):
                tagger.set(rows[start:end])
                for tag in known:
                    marginals[tag][start:end] = [tagger.marginal(tag, index) for index in range(end - start)]
            found.append(marginals)
    return found


def chain_weights(model: bytes, tag: str) -> dict[str, float]:
    """How much each feature speaks for the tag rather than for O."""
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    weights: dict[str, float] = defaultdict(float)
    with tagger.open_inmemory(model):
        for (name, own), weight in tagger.info().state_features.items():
            weights[name] += weight * ((own == tag) - (own == "O"))
    return dict(weights)
