"""Two runs side by side, on the items that both were scored on against the same labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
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
from extraction.scoring.intervals import gain_interval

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
    def errors(self) -> tuple[int, int]:
        """A missed identifier is worse than any number of wrong answers beside the right one."""
        tokens = sum(self.counts[f"{level}-{kind}"] for level in MACRO for kind in ("fp", "fn"))
        return self.counts["strict-fn"], self.counts["strict-fp"] + tokens


@dataclass(frozen=True)
class Item:
    """A sentence, or an identifier of a formula. `owner` is the id of the sentence or the formula."""

    owner: int
    identifier: str
    group: Hashable
    expected: Sequence[str]
    first: Side
    second: Side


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

    @property
    def won(self) -> list[Item]:
        """By the second run, the largest gain first."""
        return self._better(lambda item: (item.second, item.first))

    @property
    def lost(self) -> list[Item]:
        return self._better(lambda item: (item.first, item.second))

    def _better(self, sides: Callable[[Item], tuple[Side, Side]]) -> list[Item]:
        def margin(item: Item) -> list[int]:
            ours, theirs = sides(item)
            return [a - b for a, b in zip(ours.errors, theirs.errors, strict=True)]

        return sorted((item for item in self.items if margin(item) < [0, 0]), key=margin)

    def differences(self) -> list[Difference]:
        firsts = grouped((item.group, item.first.counts) for item in self.items)
        seconds = grouped((item.group, item.second.counts) for item in self.items)
        found = []
        for measure, levels in MEASURES[self.first.task].items():
            if self.first.task == Task.TERMS and any(
                levels[0] not in run.scores for run in (self.first, self.second)
            ):
                continue
            first, second = ([triples(groups, level) for level in levels] for groups in (firsts, seconds))
            before, after = (fmean(pooled(counts).f1 for counts in classes) for classes in (first, second))
            found.append(Difference(measure, before, after, gain_interval(second, first, SEED)))
        return found


def _sentences(first: Run, second: Run) -> Pairing:
    group = resampled_with(first if first.folded == "documents" else second)
    ours, theirs = (
        {
            sentence: (unit, set(Labels.from_json(expected).spans), Side(Counter(counts), pk))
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
