"""Reading and finding sentences."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Self
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from ninja import Query
from ninja.errors import HttpError
from pydantic import Field

from annotation.corpora import models
from annotation.corpora.reshaping import successors_of
from annotation.corpora.selectors import VISIBLE
from annotation.labels.api_labels import Labels
from annotation.labels.cards import Card, cards_of
from annotation.labels.models import Annotation
from annotation.labels.search import FLAGS, LABELS, STATES, WITHIN, Search, sentences_found
from annotation.labels.search_form import MAX_WORDS
from annotation.labels.selectors import answers_current, visible_to
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Contributor
from defreview.api_shapes import Id, Page, Paging, Shown, Stretch, cursor_after, one_of

router = Operations(tags=["Documents and sentences"])


class Answer(Shown):
    """One revision of one person's labels for a sentence."""

    id: UUID
    author: str
    labels: Labels

    @classmethod
    def of(cls, row: Annotation) -> Self:
        return cls(id=row.client_id, author=row.contributor.name, labels=row.labels)


class Suggestion(Shown):
    labels: Labels
    model: str
    version: int
    confidence: float | None


class Sentence(Shown):
    """A sentence, with the labels that you may see."""

    id: str
    document: int
    start: int = Field(
        description="Its offset in the document. Sorted by it, sentences are in reading order."
    )
    text: str
    tokens: list[Stretch]
    excluded: bool = Field(description="It was marked as not a sentence.")
    curated: Labels | None
    suggestion: Suggestion | None = Field(
        description="Null while it is pending, once there are labels, and where it is withheld."
    )
    answer: Answer | None = Field(description="Your own.")
    conflicts: list[Answer] = Field(description="Your stale saves, until a save `settles` them.")
    other_answers: list[Answer] = Field(description="Only for a lead who will not be asked for the sentence.")


class SentenceFilters(Paging):
    q: str = Field("", max_length=MAX_WORDS, description="Words, as on the Search screen.")
    within: Annotated[str, one_of(WITHIN)] | None = Field(None, description="The words lie in such a span.")
    label: Annotated[str, one_of(LABELS)] | None = None
    state: Annotated[str, one_of(STATES)] | None = None
    flag: Annotated[str, one_of(FLAGS)] | None = Field(None, description="It has such a thread.")
    answers_of: str = Field("", description="The `author` of an answer that you may see.")
    document: Id | None = None
    min_confidence: float | None = Field(None, ge=0, le=1)
    max_confidence: float | None = Field(None, ge=0, le=1)


def _sentence(access: Access, card: Card, answers: Sequence[Annotation]) -> Sentence:
    row, me = card.sentence, access.contributor.pk
    return Sentence(
        id=row.public_id,
        document=row.document_id,
        start=row.start,
        text=row.text,
        tokens=row.tokens,
        excluded=row.excluded,
        curated=card.curated.labels if card.curated else None,
        suggestion=Suggestion.model_validate(card.suggestion) if card.suggestion else None,
        answer=next((Answer.of(each) for each in answers if each.contributor_id == me), None),
        conflicts=[Answer.of(each) for each in card.conflicts],
        other_answers=[Answer.of(each) for each in answers if each.contributor_id != me and access.is_lead],
    )


def sentences_shown(access: Access, ids: Sequence[int]) -> list[Sentence]:
    """In the order given, in four queries."""
    cards = {card.sentence.pk: card for card in cards_of(access, ids)}
    answers = defaultdict(list)
    visible = answers_current().filter(visible_to(access), sentence__in=ids)
    for answer in visible.select_related("contributor").order_by("pk"):
        answers[answer.sentence_id].append(answer)
    return [_sentence(access, cards[pk], answers[pk]) for pk in ids if pk in cards]


def sentence_named(access: Access, public_id: str) -> models.Sentence:
    rows = access.project.sentences.filter(document__state__in=VISIBLE).select_related("document", "queued")
    return get_object_or_404(rows, public_id=public_id)


def successors_named(sentence: models.Sentence) -> str:
    return ", ".join(successor.public_id for successor in successors_of(sentence))


def _person_named(access: Access, name: str) -> int | None:
    """A member comes before an imported author of the same name."""
    theirs = answers_current().filter(contributor=OuterRef("pk"), sentence__project=access.project)
    people = Contributor.objects.filter(Exists(theirs), name=name)
    return next((person.pk for person in sorted(people, key=lambda person: not person.user_id)), None)


@router.in_project("GET", "/sentences")
def list_sentences(access: Access, filters: Query[SentenceFilters]) -> Page[Sentence]:
    """List or search the sentences, the oldest first.

    A sentence must meet every filter. Those of an archived document need `document`, and excluded ones
    `state`. The labels searched are the curated ones, or else an answer, or else the suggestion.
    """
    person = _person_named(access, filters.answers_of) if filters.answers_of else None
    if filters.answers_of and not person:
        return Page(items=[], next=None)
    given = filters.model_dump(exclude={"q", "answers_of", *Paging.model_fields}, exclude_none=True)
    search = Search(words=filters.q, person=person, **given)
    found = sentences_found(access, search, limit=filters.limit + 1, after=int(filters.cursor or 0))
    return Page(items=sentences_shown(access, found[: filters.limit]), next=cursor_after(found, filters))


# An imported id may hold a slash.
@router.in_project("GET", "/sentences/{path:sentence}")
def get_sentence(access: Access, sentence: str) -> Sentence:
    """Read a sentence.

    One that has been split or joined gets 410, and the message names its successors.
    """
    row = sentence_named(access, sentence)
    if row.retired_at:
        raise HttpError(410, f"This sentence has been replaced by {successors_named(row)}.")
    return sentences_shown(access, [row.pk])[0]
