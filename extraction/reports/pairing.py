"""Two runs side by side, on the items that both were scored on against the same labels."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from annotation.text.labels import Labels
from defreview.errors import Refusal
from extraction.learning.models import Task
from extraction.reports.models import Run
from extraction.reports.runs import SEED
from extraction.reports.selectors import resampled_with
from extraction.reports.summaries import LEVELS
from extraction.reports.tallies import MACRO, grouped, pooled, triples
from extraction.scoring.intervals import Classes, intervals_of
from extraction.terms.crf import ORACLE

# The levels whose F1 each measure is the mean of. The first measure decides.
MEASURES: Mapping[str, Mapping[str, Sequence[str]]] = {
    Task.TERMS: {"Macro F1": MACRO} | {title: (level,) for level, title in LEVELS.items()},
    Task.IDENTIFIERS: {"Strict F1": ("strict",), "Lenient F1": ("lenient",)},
}


@dataclass
class Side:
    """What one run made of an item. `answer` is the id of a sentence's outcome, or a list of wordings."""

    counts: Counter[str] = field(default_factory=Counter)
    answer: Any = field(default_factory=list)

    @property
    def errors(self) -> int:
        """A sentence's wrong tokens, or 1 for a missed identifier."""
        tokens = sum(self.counts[f"{level}-{kind}"] for level in MACRO for kind in ("fp", "fn"))
        return tokens + self.counts["strict-fn"]


@dataclass(frozen=True)
class Item:
    """A sentence, or an identifier of a formula. `owner` is the id of the sentence or the formula."""

    owner: int
    identifier: str
    group: Hashable
    expected: Sequence[str]
    first: Side
    second: Side

    @property
    def gain(self) -> int:
        return self.first.errors - self.second.errors


@dataclass(frozen=True)
class Difference:
    """`interval` is that of the second run's score less the first's."""

    measure: str
    first: float
    second: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Pairing:
    """`left_out` counts the sentences or formulae that only one run has, or whose labels differ."""

    first: Run
    second: Run
    items: Sequence[Item]
    left_out: int

    @cached_property
    def won(self) -> list[Item]:
        """By the second run, the largest gain first."""
        return sorted((item for item in self.items if item.gain > 0), key=lambda item: -item.gain)

    @cached_property
    def lost(self) -> list[Item]:
        return sorted((item for item in self.items if item.gain < 0), key=lambda item: item.gain)

    def differences(self) -> list[Difference]:
        measures = dict(MEASURES[self.first.task])
        if not all("overlap" in run.scores for run in (self.first, self.second)):
            measures.pop(LEVELS["overlap"], None)
        if _is_told_the_terms(self.first, self.second):
            measures = {"Definition F1": ("definition",)}
        levels = list(dict.fromkeys(level for own in measures.values() for level in own))
        indices = [list(map(levels.index, own)) for own in measures.values()]
        firsts = grouped((item.group, item.first.counts) for item in self.items)
        seconds = grouped((item.group, item.second.counts) for item in self.items)
        first, second = ([triples(groups, level) for level in levels] for groups in (firsts, seconds))
        intervals = intervals_of([second, first], indices, SEED)
        return [
            Difference(name, _mean_f1(first, own), _mean_f1(second, own), interval)
            for name, own, interval in zip(measures, indices, intervals, strict=True)
        ]


def _mean_f1(classes: Classes, indices: Sequence[int]) -> float:
    return fmean(pooled(classes[index]).f1 for index in indices)


def _is_told_the_terms(*runs: Run) -> bool:
    return any(run.task == Task.TERMS and run.model == ORACLE for run in runs)


def _sentences(first: Run, second: Run) -> Pairing:
    level = "definition" if _is_told_the_terms(first, second) else ""

    def counted(counts: Mapping[str, int]) -> Counter[str]:
        return Counter({name: count for name, count in counts.items() if name.startswith(level)})

    group = resampled_with(first if first.folded == "documents" else second)
    ours, theirs = (
        {
            sentence: (unit, set(Labels.from_json(expected).spans), Side(counted(counts), pk))
            for sentence, unit, expected, counts, pk in run.sentence_outcomes.order_by("pk").values_list(
                "sentence", group, "expected", "counts", "pk"
            )
        }
        for run in (first, second)
    )
    items = [
        Item(sentence, "", unit, (), side, theirs[sentence][2])
        for sentence, (unit, spans, side) in ours.items()
        if sentence in theirs and theirs[sentence][1] == spans
    ]
    return Pairing(first, second, items, len(ours.keys() | theirs.keys()) - len(items))


@dataclass
class _Formula:
    document: int = 0
    expected: dict[str, list[str]] = field(default_factory=dict)
    sides: defaultdict[str, Side] = field(default_factory=lambda: defaultdict(Side))


def _formulae_of(run: Run) -> defaultdict[int, _Formula]:
    formulae: defaultdict[int, _Formula] = defaultdict(_Formula)
    columns = ("formula", "formula__document", "identifier", "lenient", "kind", "definiens", "expected")
    for row in run.identifier_outcomes.order_by("pk").values(*columns):
        formula = formulae[row["formula"]]
        formula.document = row["formula__document"]
        if row["expected"]:
            formula.expected[row["identifier"]] = row["expected"]
        side = formula.sides[row["identifier"]]
        side.counts[f"{'lenient' if row['lenient'] else 'strict'}-{row['kind']}"] += 1
        if row["definiens"] and not row["lenient"]:
            side.answer.append(row["definiens"])
    return formulae


def _identifiers(first: Run, second: Run) -> Pairing:
    ours, theirs = _formulae_of(first), _formulae_of(second)
    either = sorted(ours.keys() | theirs.keys())
    # A formula with nothing to find leaves no trace in a run that gave it no answer.
    known = either if first.position == second.position else sorted(ours.keys() & theirs.keys())
    shared = [(pk, ours[pk], theirs[pk]) for pk in known if ours[pk].expected == theirs[pk].expected]
    items = [
        Item(pk, name, a.document or b.document, a.expected.get(name, ()), a.sides[name], b.sides[name])
        for pk, a, b in shared
        for name in dict.fromkeys([*a.sides, *b.sides])
    ]
    return Pairing(first, second, items, len(either) - len(shared))


def pairing_of(first: Run, second: Run) -> Pairing:
    if first.task != second.task:
        raise Refusal("One run finds terms and the other identifiers. Choose two of one kind.")
    pairing = (_sentences if first.task == Task.TERMS else _identifiers)(first, second)
    if not pairing.items:
        raise Refusal("These runs have no item that was scored against the same labels. Evaluate both again.")
    return pairing
