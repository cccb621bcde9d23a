"""The CRF models of Jin et al. (2013): one stage, terms then definitions, or the reverse.

The chains learn from definitions alone where the spans lie, and a gate learns which sentences have any.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

from annotation.text.rows import nearest, runs
from extraction.scoring.folds import text_key
from extraction.terms.chains import TRAINING, Marginals, chain_marginals, train_chain
from extraction.terms.decoding import Decoder, peaks, tune_decoder
from extraction.terms.evidence import Frequencies, position_in
from extraction.terms.examples import (
    Example,
    NotEnoughLabels,
    Prediction,
    Progress,
    UnusableModel,
    no_progress,
)
from extraction.terms.features import FEATURE_VERSION, Rows, sentence_features
from extraction.terms.gate import Gate, Summary, train_gate
from extraction.terms.splits import Split, splits

# The tags that each stage decides.
ARCHITECTURES = {"crf": ("T", "D"), "crf-single": ("TD",), "crf-reverse": ("D", "T")}
# The oracle is told the terms, so it can only be run where the answers are known.
ORACLE = "crf-oracle"
EVALUATION_ONLY = (ORACLE,)
# From this many sentences on, two inner folds did as well as three on DEFT, in less time.
LARGE_TRAINING_SET = 1500
GATE_FOLDS = 3
FEWEST_OF_EACH = 5
BATCH = 500
MANIFEST = "model.json"


@dataclass(frozen=True, slots=True)
class _Fitted:
    frequencies: Frequencies
    chains: tuple[bytes, ...]
    gate: Gate
    decoder: Decoder


@dataclass(frozen=True, slots=True)
class Workings:
    """What a model saw in one sentence, and what weighed it. `chains` are by the tag that they decide."""

    rows: Rows
    marginals: Marginals
    chains: Mapping[str, bytes]
    gate: Gate
    first_stage: str


class CrfLabeller:
    def __init__(self, name: str, seed: int, feature_classes: Sequence[str]) -> None:
        self._name = name
        self._seed = seed
        self._classes = list(feature_classes)
        self._stages = ("D",) if name == ORACLE else ARCHITECTURES[name]
        self._fitted: _Fitted | None = None

    @property
    def settings(self) -> dict[str, Any]:
        given = {"seed": self._seed, "feature_classes": self._classes, **TRAINING}
        return given | ({"decoder": asdict(self._fitted.decoder)} if self._fitted else {})

    def fit(self, examples: Sequence[Example], progress: Progress = no_progress) -> Self:
        examples = [example for example in examples if example.sentence.tokens]
        _require_enough(examples)
        inner = _inner_splits(examples, 2 if len(examples) >= LARGE_TRAINING_SET else 3, self._seed)
        steps, total = count(1), 2 + len(self._stages) * (len(inner) + 1)

        def step() -> None:
            progress(next(steps) / total)

        frequencies = Frequencies.of([example.sentence for example in examples])
        rows = [sentence_features(example, self._classes, frequencies) for example in examples]
        defines = [example.labels.has_pair for example in examples]
        tags = {n: each.labels.tags(each.sentence.tokens) for n, each in enumerate(examples) if defines[n]}
        step()
        chains = []
        decided = self._given(examples)
        for stage in self._stages:
            # A later stage sees out-of-fold marginals, so it learns how far the earlier one can be trusted.
            _add_earlier_stage(rows, decided)
            _decide(decided, _out_of_fold(rows, tags, inner, step), stage)
            chains.append(train_chain([rows[index] for index in tags], list(tags.values())))
            step()
        summaries = list(map(Summary.of, rows, decided))
        gate, chances = train_gate(summaries, defines, _inner_splits(examples, GATE_FOLDS, self._seed))
        decoder = tune_decoder(examples, list(map(_scaled, decided, chances)))
        self._fitted = _Fitted(frequencies, tuple(chains), gate, decoder)
        step()
        return self

    def predict(self, examples: Sequence[Example]) -> list[Prediction]:
        decoder = self._require_fitted().decoder
        return list(map(decoder.decode, (example.sentence for example in examples), self.marginals(examples)))

    def marginals(self, examples: Sequence[Example]) -> list[Marginals]:
        """Each token's probability of being T, and of being D."""
        fitted = self._require_fitted()
        found: list[Marginals] = []
        for start in range(0, len(examples), BATCH):
            rows, decided = self._run_stages(examples[start : start + BATCH])
            found += map(_scaled, decided, map(fitted.gate.probability, map(Summary.of, rows, decided)))
        return found

    def workings(self, example: Example) -> Workings:
        fitted = self._require_fitted()
        [rows], [decided] = self._run_stages([example])
        chains = {
            tag: chain for stage, chain in zip(self._stages, fitted.chains, strict=True) for tag in stage
        }
        return Workings(rows, decided, chains, fitted.gate, self._stages[0])

    def save(self, directory: Path) -> None:
        fitted = self._require_fitted()
        directory.mkdir(parents=True, exist_ok=True)
        for stage, chain in zip(self._stages, fitted.chains, strict=True):
            _chain_path(directory, stage).write_bytes(chain)
        manifest = {
            "name": self._name,
            "feature_version": FEATURE_VERSION,
            "settings": self.settings,
            "frequencies": asdict(fitted.frequencies),
            "gate": asdict(fitted.gate),
            "checksums": _checksums(fitted.chains),
        }
        (directory / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")

    @classmethod
    def load(cls, name: str, directory: Path) -> Self:
        try:
            manifest = json.loads((directory / MANIFEST).read_bytes())
            if (manifest["name"], manifest["feature_version"]) != (name, FEATURE_VERSION):
                raise ValueError(
                    f"it is {manifest['name']} with features of version {manifest['feature_version']}"
                )
            chains = tuple(_chain_path(directory, stage).read_bytes() for stage in ARCHITECTURES[name])
            # crfsuite trusts its file, and crashes the process on a damaged one.
            if _checksums(chains) != manifest["checksums"]:
                raise ValueError("a file does not match its checksum")
            settings = manifest["settings"]
            labeller = cls(name, settings["seed"], settings["feature_classes"])
            labeller._fitted = _Fitted(
                Frequencies(**manifest["frequencies"]),
                chains,
                Gate(**manifest["gate"]),
                Decoder(**settings["decoder"]),
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UnusableModel(
                f"The {name} model in {directory} cannot be used ({error}). Train it again."
            ) from error
        return labeller

    def _run_stages(self, examples: Sequence[Example]) -> tuple[list[Rows], list[Marginals]]:
        fitted = self._require_fitted()
        rows = [sentence_features(example, self._classes, fitted.frequencies) for example in examples]
        decided = self._given(examples)
        for stage, chain in zip(self._stages, fitted.chains, strict=True):
            _add_earlier_stage(rows, decided)
            _decide(decided, chain_marginals(chain, rows), stage)
        return rows, decided

    def _given(self, examples: Sequence[Example]) -> list[Marginals]:
        if self._name != ORACLE:
            return [{} for _ in examples]
        return [
            {"T": [float(tag == "T") for tag in example.labels.tags(example.sentence.tokens)]}
            for example in examples
        ]

    def _require_fitted(self) -> _Fitted:
        if self._fitted is None:
            raise RuntimeError(f"This {self._name} model has not been fitted.")
        return self._fitted


def _require_enough(examples: Sequence[Example]) -> None:
    distinct = {text_key(example.sentence.text): example.labels.has_pair for example in examples}
    positives = sum(distinct.values())
    if min(positives, len(distinct) - positives) < FEWEST_OF_EACH:
        raise NotEnoughLabels(
            f"A CRF needs at least {FEWEST_OF_EACH} different sentences with a term and its definition, and "
            f"{FEWEST_OF_EACH} without; it has {positives} and {len(distinct) - positives}. "
            "Label more sentences."
        )


def _inner_splits(examples: Sequence[Example], folds: int, seed: int) -> list[Split]:
    """By document, unless that leaves some fold too few definitions, or other sentences, to learn from."""
    parts = splits(examples, folds, seed)
    kinds = [[n for n, each in enumerate(examples) if each.labels.has_pair == kind] for kind in (True, False)]
    if all(3 * len(set(train).intersection(kind)) >= len(kind) for train, _ in parts for kind in kinds):
        return parts
    parts = [([], []) for _ in range(folds)]
    for kind in kinds:
        own = splits([examples[index] for index in kind], folds, seed, by_document=False)
        for (train, test), (own_train, own_test) in zip(parts, own, strict=True):
            train += (kind[index] for index in own_train)
            test += (kind[index] for index in own_test)
    return parts


def _out_of_fold(
    rows: Sequence[Rows], tags: Mapping[int, Sequence[str]], parts: Sequence[Split], step: Callable[[], None]
) -> list[Marginals]:
    found: dict[int, Marginals] = {}
    for train, test in parts:
        tagged = [index for index in train if index in tags]
        chain = train_chain([rows[index] for index in tagged], [tags[index] for index in tagged])
        found.update(zip(test, chain_marginals(chain, (rows[index] for index in test)), strict=True))
        step()
    return [found[index] for index in range(len(rows))]


def _scaled(marginals: Marginals, chance: float) -> Marginals:
    return {tag: [chance * marginal for marginal in row] for tag, row in marginals.items()}


def _decide(decided: Sequence[Marginals], found: Sequence[Marginals], stage: str) -> None:
    for known, marginals in zip(decided, found, strict=True):
        known.update({tag: marginals[tag] for tag in stage})


def _add_earlier_stage(sentences: Sequence[Rows], decided: Sequence[Marginals]) -> None:
    """Tell each token whether it is in, before or after the earlier stage's spans, and how sure that was."""
    for rows, known in zip(sentences, decided, strict=True):
        for marginals in known.values():
            for start, end in runs(map(bool, rows)):
                spans = runs(peaks(marginals[start:end], 0.5))
                sureness = int(4 * max(marginals[start:end], default=0))
                for index, row in enumerate(rows[start:end] if spans else ()):
                    place = position_in(index, nearest((index, index + 1), spans))
                    row += (f"earlier: {place}", f"earlier: {place}, {sureness}")


def _chain_path(directory: Path, stage: str) -> Path:
    return directory / f"stage-{stage.lower()}.crfsuite"


def _checksums(chains: Sequence[bytes]) -> list[str]:
    return [hashlib.sha256(chain).hexdigest() for chain in chains]
