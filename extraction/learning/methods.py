"""Term and identifier models behind the few operations that training needs. No Django: children run it."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from defreview.errors import Refusal
from defreview.jobs.child import Report
from extraction import identifiers, terms
from extraction.identifiers import Article, Linker
from extraction.identifiers.articles import LINKER
from extraction.identifiers.validation import trial_of
from extraction.scoring.intervals import Triple
from extraction.scoring.policy import score_run
from extraction.scoring.tokens import Counts, compare
from extraction.terms import Example, Labeller, Prediction
from extraction.terms.borrowing import with_borrowed
from extraction.terms.crf import EVALUATION_ONLY
from extraction.terms.encoder import ENCODER
from extraction.terms.validation import predict_folds

# For each class that is scored, each item's tp, fp and fn.
Tally = list[list[Triple]]
SELECTION_FOLDS = 5
# These train in the slow lane.
SLOW_MODELS = (ENCODER,)
# What a computation raises when its input, or its checkpoint, is wanting.
TOO_LITTLE = (terms.NotEnoughLabels, terms.CheckpointUnavailable, identifiers.NotEnoughGold)


def mean_f1(tally: Tally) -> float:
    return fmean(sum((Counts(*triple) for triple in triples), Counts()).f1 for triples in tally)


class Method(Protocol):
    task: str
    # The untrained model that suggests until a trained one does better, and the one trained by default.
    baseline: str
    default: str
    names: tuple[str, ...]
    trained: tuple[str, ...]
    feature_version: str

    def make(self, name: str, seed: int) -> Any: ...
    def load(self, name: str, directory: Path) -> Any: ...
    def positives(self, items: Sequence[Any]) -> int: ...
    def tally(self, model: Any, items: Sequence[Any]) -> Tally: ...
    def fit(
        self, name: str, items: Sequence[Any], borrowed: Sequence[Any], seed: int, progress: Report
    ) -> Any: ...
    def score_out_of_fold(
        self, name: str, items: Sequence[Any], borrowed: Sequence[Any], seed: int, progress: Report
    ) -> float: ...


class Terms:
    task = "terms"
    baseline = "rules"
    default = "crf"
    names = tuple(terms.TERM_MODELS)
    trained = tuple(name for name in terms.TERM_MODELS if name != "rules")
    feature_version = str(terms.FEATURE_VERSION)

    def make(self, name: str, seed: int) -> Labeller:
        return terms.make_labeller(name, seed=seed)

    def load(self, name: str, directory: Path) -> Labeller:
        return terms.load_labeller(name, directory)

    def positives(self, items: Sequence[Example]) -> int:
        return sum(item.labels.has_pair for item in items)

    def tally(self, model: Labeller, items: Sequence[Example]) -> Tally:
        return self._tally(items, model.predict(items))

    def fit(
        self, name: str, items: Sequence[Example], borrowed: Sequence[Example], seed: int, progress: Report
    ) -> Labeller:
        return self.make(name, seed).fit(with_borrowed(items, borrowed), progress)

    def score_out_of_fold(
        self, name: str, items: Sequence[Example], borrowed: Sequence[Example], seed: int, progress: Report
    ) -> float:
        # Where most of what is learnt is borrowed, more folds would only take longer.
        folds = 2 if len(borrowed) > len(items) else SELECTION_FOLDS
        found = predict_folds(name, items, folds=folds, seed=seed, progress=progress, borrowed=borrowed)
        return mean_f1(self._tally(items, list(found.values())))

    def _tally(self, items: Sequence[Example], predictions: Sequence[Prediction]) -> Tally:
        pairs = zip(items, predictions, strict=True)
        outcomes = [compare(item.sentence, item.labels, found.labels) for item, found in pairs]
        return [[astuple(each.term) for each in outcomes], [astuple(each.definition) for each in outcomes]]


class Identifiers:
    task = "identifiers"
    # It has set weights, so it serves before it is trained.
    baseline = default = LINKER
    names = tuple(identifiers.IDENTIFIER_MODELS)
    trained = tuple(identifiers.TRAINED_MODELS)
    feature_version = str(identifiers.FEATURE_VERSION)

    def make(self, name: str, seed: int) -> Linker:
        return identifiers.make_linker(name, seed=seed)

    def load(self, name: str, directory: Path) -> Linker:
        return identifiers.load_linker(name, directory)

    def positives(self, items: Sequence[Article]) -> int:
        complete = (formula for item in items for formula in item.gold if formula.complete)
        return sum(meaning.state == "defined" for formula in complete for meaning in formula.meanings)

    def tally(self, model: Linker, items: Sequence[Article]) -> Tally:
        scores = (score_run(item.gold, trial_of([(model, [item])]).rows) for item in items)
        return [[(score.tp, score.fp, score.fn) for score in scores]]

    def fit(
        self, name: str, items: Sequence[Article], borrowed: Sequence[Article], seed: int, progress: Report
    ) -> Linker:
        return self.make(name, seed).fit(items, progress)

    def score_out_of_fold(
        self, name: str, items: Sequence[Article], borrowed: Sequence[Article], seed: int, progress: Report
    ) -> float:
        rows = identifiers.cross_validate(name, items, folds=SELECTION_FOLDS, seed=seed, progress=progress)
        return score_run([formula for item in items for formula in item.gold], rows).f1


TERMS = Terms()
IDENTIFIERS = Identifiers()
METHODS: dict[str, Method] = {"terms": TERMS, "identifiers": IDENTIFIERS}


def method_of(name: str) -> Method:
    for method in METHODS.values():
        if name in method.names:
            return method
    if name in EVALUATION_ONLY:
        raise Refusal(f"{name} is told the right terms, so it can only be evaluated.")
    raise Refusal(
        f"There is no model “{name}”. Terms: {', '.join(TERMS.names)}. "
        f"Identifiers: {', '.join(IDENTIFIERS.names)}."
    )
