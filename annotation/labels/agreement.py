"""How far people who answered the same sentences agree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby

from django.db.models import Exists, OuterRef, Q

from annotation.corpora.models import Document
from annotation.labels import agreement_measures as measures
from annotation.labels.agreement_measures import Figure
from annotation.labels.models import Annotation
from annotation.labels.selectors import answers_current
from annotation.text.documents import Range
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


@dataclass(frozen=True)
class Overlap:
    """A sentence with two or more answers, by contributor and in the order of their ids."""

    sentence: int
    tokens: Sequence[Range]
    answers: Mapping[int, Labels]

    def differs(self, aspect: Aspect | None = None, among: Collection[int] = ()) -> bool:
        """With no aspect, in any way. It does not differ among people of whom one gave no answer."""
        if not self.answers.keys() >= set(among):
            return False
        answers = {self.answers[person] for person in among or self.answers}
        return len(answers if aspect is None else {frozenset(aspect.items(each)) for each in answers}) > 1


def _copies(project: Project) -> set[int]:
    """The revisions that began as an edit of somebody else's labels, or of a decision."""
    base = Annotation.objects.filter(client_id=OuterRef("base_client_id"))
    foreign = base.filter(~Q(contributor=OuterRef("contributor")) | Q(status=Annotation.Status.DECISION))
    edits = Annotation.objects.filter(sentence__project=project, base_client_id__isnull=False).order_by("pk")
    found = {}
    for pk, id_, base_id, is_copy in edits.values_list("pk", "client_id", "base_client_id", Exists(foreign)):
        if is_copy or base_id in found:
            found[id_] = pk
    return set(found.values())


def overlaps_of(project: Project) -> Iterator[Overlap]:
    """Of today's answers that people gave by themselves, to sentences in use."""
    copies = _copies(project)
    others = answers_current().filter(sentence=OuterRef("sentence")).exclude(pk=OuterRef("pk"))
    rows = (
        answers_current()
        .filter(Exists(others), sentence__project=project, sentence__excluded=False)
        .filter(sentence__document__state=Document.State.READY)
        .order_by("sentence", "contributor")
        .values_list("pk", "sentence", "sentence__tokens", "contributor", "labels", named=True)
    )
    for sentence, group in groupby((r for r in rows.iterator() if r.pk not in copies), lambda r: r.sentence):
        given = list(group)
        if len(given) > 1:
            answers = {row.contributor: Labels.from_json(row.labels) for row in given}
            yield Overlap(sentence, given[0].sentence__tokens, answers)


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
        answers = overlap.answers
        rows = {person: labels.tags(overlap.tokens) for person, labels in answers.items()}
        everybody.add(list(answers.values()), rows.values())
        for first, second in combinations(answers, 2):
            twos[first, second].add([answers[first], answers[second]], [rows[first], rows[second]])
    people = Contributor.objects.in_bulk({person for pair in twos for person in pair})
    pairs = [_agreement(two, [people[pk] for pk in pair], [two]) for pair, two in sorted(twos.items())]
    return _agreement(everybody, [people[pk] for pk in sorted(people)], twos.values(), pairs)
