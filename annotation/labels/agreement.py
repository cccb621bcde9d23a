"""How far people who answered the same sentences agree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from annotation.labels import agreement_measures as measures
from annotation.labels.agreement_measures import Figure
from annotation.labels.overlaps import Overlap, overlaps_of
from annotation.text.labels import Labels, Tag
from defreview.accounts.models import Contributor, Project

Pair = tuple[int, int]
NOT_APPLICABLE = Figure(reason="not applicable")


@dataclass(frozen=True)
class Aspect:
    """One side of an answer: the items that F1 compares, and the classes that kappa and alpha do."""

    title: str
    items: Callable[[Labels], set[Hashable]]
    token_class: Callable[[Tag], Hashable] | None = None
    by_sentence: bool = False


def _spans(*names: str) -> Callable[[Labels], set[Hashable]]:
    return lambda labels: {span for span in labels.spans if span.label in names}


def _links(labels: Labels) -> set[Hashable]:
    near = {(labels.spans[link.term], labels.spans[link.definition]) for link in labels.links}
    return {*near, *((labels.spans[far.span], far.sentence, far.start, far.end) for far in labels.far_links)}


ASPECTS = {
    "all": Aspect("Terms and definitions", _spans("term", "definition"), lambda tag: tag),
    "term": Aspect("Terms", _spans("term"), lambda tag: tag == "T"),
    "definition": Aspect("Definitions", _spans("definition"), lambda tag: tag == "D"),
    "sentence": Aspect(
        "Anything to mark?", lambda labels: {True} if labels.spans else set(), by_sentence=True
    ),
    "link": Aspect("Links", _links),
}


def differs(overlap: Overlap, aspect: Aspect | None = None, among: Collection[int] = ()) -> bool:
    """With no aspect, in any way. It does not differ among people of whom one gave no answer."""
    if not overlap.answers.keys() >= set(among):
        return False
    answers = {overlap.answers[person] for person in among or overlap.answers}
    return len(answers if aspect is None else {frozenset(aspect.items(each)) for each in answers}) > 1


@dataclass
class _Tally:
    """For one pair of people, or for everybody. The last three count by aspect."""

    sentences: int = 0
    identical: int = 0
    tokens: Counter[tuple[Tag, ...]] = field(default_factory=Counter)
    verdicts: Counter[tuple[Hashable, ...]] = field(default_factory=Counter)
    differing: Counter[str] = field(default_factory=Counter)
    shared: Counter[str] = field(default_factory=Counter)
    marked: Counter[str] = field(default_factory=Counter)

    def add(self, answers: Sequence[Labels], rows: Iterable[Sequence[Tag]]) -> None:
        self.sentences += 1
        self.identical += len(set(answers)) == 1
        self.tokens.update(zip(*rows, strict=True))
        verdicts = tuple(bool(answer.spans) for answer in answers)
        self.verdicts[verdicts] += 1
        for name, aspect in ASPECTS.items() if any(verdicts) else ():
            items = [aspect.items(answer) for answer in answers]
            self.differing[name] += any(each != items[0] for each in items)
            for first, second in combinations(items, 2):
                self.shared[name] += len(first & second)
                self.marked[name] += len(first) + len(second)

    def measure(self, aspect: Aspect, measure: Callable[[measures.Judgements], Figure]) -> Figure:
        if aspect.token_class is None:
            return measure(self.verdicts) if aspect.by_sentence else NOT_APPLICABLE
        judgements: Counter[tuple[Hashable, ...]] = Counter()
        for tags, count in self.tokens.items():
            judgements[tuple(map(aspect.token_class, tags))] += count
        return measure(judgements)


@dataclass(frozen=True)
class Scores:
    """`differing` counts sentences."""

    title: str
    kappa: Figure
    alpha: Figure
    f1: Figure
    differing: int


@dataclass(frozen=True)
class Agreement:
    """Among `people`. Where they are more than two, kappa is the mean of the pairs' and F1 is pooled."""

    people: Sequence[Contributor]
    sentences: int
    identical: int
    scores: Mapping[str, Scores]
    pairs: Sequence["Agreement"] = ()

    @property
    def differing(self) -> int:
        return self.sentences - self.identical


def _agreement(
    tally: _Tally, people: Sequence[Contributor], twos: Collection[_Tally], pairs: Sequence[Agreement] = ()
) -> Agreement:
    scores = {
        name: Scores(
            aspect.title,
            measures.mean_of(two.measure(aspect, measures.cohens_kappa) for two in twos),
            tally.measure(aspect, measures.krippendorffs_alpha),
            measures.f1(shared=tally.shared[name], marked=tally.marked[name])
            if twos
            else measures.NO_OVERLAP,
            tally.differing[name],
        )
        for name, aspect in ASPECTS.items()
    }
    return Agreement(people, tally.sentences, tally.identical, scores, pairs)


def agreement_of(project: Project) -> Agreement:
    everybody = _Tally()
    twos: dict[Pair, _Tally] = defaultdict(_Tally)
    for overlap in overlaps_of(project):
        answers = dict(sorted(overlap.answers.items()))
        rows = {person: labels.tags(overlap.tokens) for person, labels in answers.items()}
        everybody.add(list(answers.values()), rows.values())
        for first, second in combinations(answers, 2):
            twos[first, second].add([answers[first], answers[second]], [rows[first], rows[second]])
    people = Contributor.objects.in_bulk({person for pair in twos for person in pair})
    pairs = [_agreement(two, [people[pk] for pk in pair], [two]) for pair, two in sorted(twos.items())]
    return _agreement(everybody, [people[pk] for pk in sorted(people)], twos.values(), pairs)
