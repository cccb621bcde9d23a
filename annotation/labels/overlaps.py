"""The answers that agreement compares: those of two or more people to the same sentence."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.corpora.models import Document
from annotation.labels.models import Annotation, Curation
from annotation.labels.selectors import answers_current
from annotation.text.documents import Range
from annotation.text.labels import Labels
from annotation.text.tokenising import split_tokens
from defreview.accounts.models import Project


@dataclass(frozen=True)
class Overlap:
    """Answers by contributor. `sentences` are several where imports brought a text in several documents."""

    sentences: Sequence[int]
    documents: Sequence[int]
    tokens: Sequence[Range]
    answers: Mapping[int, Labels]

    def joined(self, twin: "Overlap") -> "Overlap":
        """The twin's spans cut the tokens, as an import into the same document would."""
        spans = (span for labels in twin.answers.values() for span in labels.spans)
        return Overlap(
            [*self.sentences, *twin.sentences],
            [*self.documents, *twin.documents],
            split_tokens(self.tokens, (edge for span in spans for piece in span.ranges for edge in piece)),
            {**self.answers, **twin.answers},
        )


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


def _of_one_text(rows: Iterable[Any]) -> Iterator[Overlap]:
    """Files that hold other lines become other documents, so their answers meet by the sentence's text.

    Where a file has the text several times, the first meets the other file's first, and so on.
    """
    waiting: dict[frozenset[int], deque[Overlap]] = defaultdict(deque)
    for sentence, group in groupby(rows, lambda row: row.sentence):
        given = list(group)
        document = given[0].sentence__document
        answers = {row.contributor: Labels.from_json(row.labels) for row in given}
        overlap = Overlap([sentence], [document], given[0].sentence__tokens, answers)
        if not any(row.is_brought for row in given):
            yield overlap
            continue
        twins = (
            queue
            for people, queue in waiting.items()
            if queue and people.isdisjoint(answers) and document not in queue[0].documents
        )
        if earliest := min(twins, key=lambda queue: queue[0].sentences[0], default=None):
            overlap = earliest.popleft().joined(overlap)
        waiting[frozenset(overlap.answers)].append(overlap)
    for queue in waiting.values():
        yield from queue


def overlaps_of(project: Project) -> Iterator[Overlap]:
    """Of today's answers that people gave by themselves, to sentences in use."""
    copies = _copies(project)
    in_use = answers_current().filter(
        sentence__project=project, sentence__excluded=False, sentence__document__state=Document.State.READY
    )
    is_shared = Q(Exists(answers_current().filter(sentence=OuterRef("sentence")).exclude(pk=OuterRef("pk"))))
    # Imported as somebody's answer, and not as a corpus's curated labels.
    as_curated = Curation.objects.filter(annotation=OuterRef("pk"), method=Curation.Method.IMPORTED)
    is_brought = Q(~Exists(as_curated), contributor__user__isnull=True)
    may_have_twins = in_use.filter(is_brought).values("contributor").distinct()[1:2].exists()
    columns = ("pk", "contributor", "labels", "is_brought")
    places = ("sentence", "sentence__document", "sentence__text", "sentence__tokens")
    rows = (
        in_use.filter(is_shared | is_brought if may_have_twins else is_shared)
        .annotate(is_brought=is_brought)
        .order_by("sentence__text", "sentence", "contributor")
        .values_list(*columns, *places, named=True)
    )
    own = (row for row in rows.iterator() if row.pk not in copies)
    for _, group in groupby(own, lambda row: row.sentence__text):
        yield from (overlap for overlap in _of_one_text(group) if len(overlap.answers) > 1)
