"""A sentence as one person may see it. Every screen that shows labels goes through here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.urls import reverse

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Sentence
from annotation.labels.models import Annotation, Curation, Rejection, Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.selectors import curations_held, sentences_named
from annotation.labels.wire import to_wire
from annotation.text.labels import Labels
from defreview.accounts.access import Access
from defreview.prepared import prepared

LIVE = (Annotation.Status.CURRENT, Annotation.Status.CONFLICT, Annotation.Status.PARTIAL)


@dataclass(frozen=True)
class Card:
    """`answer` is the revision to edit: the person's own, the curated one or, for a lead, another's."""

    sentence: Sentence
    before: int | None
    after: int | None
    answer: Annotation | None
    is_own: bool
    curated: Annotation | None
    # Whether this person's save would be a lead's decision.
    decides: bool
    conflicts: Sequence[Annotation]
    # The marks to start from on a joined sentence, of which only a part was labelled.
    draft: Annotation | None
    is_bare: bool
    # For a lead: it waits on the Curate screen.
    is_disputed: bool
    # Why a lead rejected this person's last answer.
    sent_back: str

    @property
    def suggestion(self) -> Suggestion | None:
        """Never offered over a person's marks."""
        return (
            None if self.answer or self.draft or self.is_bare else getattr(self.sentence, "suggestion", None)
        )

    @property
    def state(self) -> str:
        if self.sentence.excluded:
            return "excluded"
        if self.conflicts:
            return "conflict"
        return "labelled" if self.answer else "open"

    @property
    def html(self) -> str:
        shown = None if self.sentence.excluded else self.answer or self.draft or self.suggestion
        labels = Labels.from_json(shown.labels) if shown else Labels()
        return sentence_html(
            self.sentence.pure(), label_highlights(labels, "" if self.answer else "suggested")
        )


@prepared
def _rows(contributor: int, sentences: Collection[int]) -> QuerySet[Any]:
    today = Sentence.objects.filter(document=OuterRef("document"), retired_at=None).values("pk")
    rejections = Rejection.objects.filter(
        sentence=OuterRef("pk"), undone_at=None, answers__contributor=contributor
    ).order_by("-pk")
    return (
        Sentence.objects.filter(pk__in=sentences)
        .select_related("document", "queued", "suggestion", "phrases")
        .defer("document__metadata", "document__created_at", "search_text")
        .annotate(
            before=Subquery(today.filter(start__lt=OuterRef("start")).order_by("-start")[:1]),
            after=Subquery(today.filter(start__gt=OuterRef("start")).order_by("start")[:1]),
            sent_back=Subquery(rejections.values("reason")[:1]),
        )
        .order_by("document_id", "start")
    )


@prepared
def _revisions(sentences: Collection[int]) -> QuerySet[Annotation]:
    live = Annotation.objects.filter(sentence__in=sentences, status__in=LIVE)
    return live.select_related("contributor").defer("suggestion", "withheld").order_by("pk")


def cards_of(access: Access, sentences: Collection[int]) -> list[Card]:
    """In reading order, in three queries."""
    if not sentences:
        return []
    rows = _rows(access.contributor.pk, sentences)
    revisions = defaultdict(list)
    for revision in _revisions(sentences):
        revisions[revision.sentence_id].append(revision)
    curations = {curation.sentence_id: curation for curation in curations_held(sentences)}
    return [
        _card(access, row, (row.before, row.after), row.sent_back, revisions[row.pk], curations.get(row.pk))
        for row in rows
    ]


def _card(
    access: Access,
    sentence: Sentence,
    neighbours: tuple[int | None, int | None],
    sent_back: str | None,
    revisions: Sequence[Annotation],
    curation: Curation | None,
) -> Card:
    me = access.contributor.pk
    curated = curation.annotation if curation and not curation.ended_at else None
    answers = [row for row in revisions if row.status == Annotation.Status.CURRENT]
    own = next((row for row in answers if row.contributor_id == me), None)
    counted = [row for row in answers if not row.extra]
    # Until a sentence is curated or has its answers, this person may be asked, and sees nobody else's.
    decides = access.is_lead and bool(curated or (counted and len(counted) >= sentence.queued.answers_wanted))
    answer = (curated or own or counted[0]) if decides else (own or curated)
    conflicts = [r for r in revisions if r.status == Annotation.Status.CONFLICT and r.contributor_id == me]
    drafts = [
        row for row in revisions if row.status == Annotation.Status.PARTIAL and row.contributor_id == me
    ]
    drafts += [curation.annotation] if curation else []
    return Card(
        sentence,
        *neighbours,
        answer=answer,
        is_own=answer is not None and answer.contributor_id == me,
        curated=curated,
        decides=decides,
        conflicts=conflicts,
        draft=None if answer else next((row for row in drafts if row.labels["spans"]), None),
        is_bare=not answer and is_bare(access.project, sentence.text),
        is_disputed=decides and (curated is None or bool(curation and curation.contested)),
        sent_back="" if answer else sent_back or "",
    )


def cards_around(access: Access, sentences: Collection[int]) -> list[Card]:
    """With their neighbours' cards."""
    cards = cards_of(access, sentences)
    neighbours = {pk for card in cards for pk in (card.before, card.after) if pk and pk not in sentences}
    return cards + cards_of(access, neighbours)


@prepared
def _edition_parts(contributor: int, sentences: Collection[int]) -> QuerySet[Sentence, tuple[Any, ...]]:
    rows = Sentence.objects.filter(pk__in=sentences)
    parts = rows.values_list("pk", "document__revision", "suggestion", "suggestion__stamp", "phrases")
    return parts.annotate(own=Count("annotations", filter=Q(annotations__contributor=contributor)))


def editions_of(access: Access, sentences: Collection[int]) -> dict[int, str]:
    """An open sentence's edition changes with its neighbours, its suggestion, its parse and the blind share.

    So it does with each of the person's own revisions, which may be a conflict or have been sent back.
    """
    rows = _edition_parts(access.contributor.pk, sentences)
    return {pk: ":".join(map(str, [*parts, access.project.blind_share])) for pk, *parts in rows}


def cards_json(access: Access, cards: Sequence[Card]) -> list[dict[str, Any]]:
    shown = (
        row for card in cards for row in (card.answer, card.draft, card.suggestion, *card.conflicts) if row
    )
    named = sentences_named(access.project.pk, (Labels.from_json(row.labels) for row in shown))
    return [_json(card, named, access.project.slug) for card in cards]


def _json(card: Card, named: dict[str, Sentence], slug: str) -> dict[str, Any]:
    sentence, answer, suggestion = card.sentence, card.answer, card.suggestion
    document, phrases = sentence.document, getattr(sentence, "phrases", None)

    def wired(row: Annotation | Suggestion) -> dict[str, Any]:
        return to_wire(Labels.from_json(row.labels), sentence, named)

    return {
        "id": sentence.pk,
        "publicId": sentence.public_id,
        "url": reverse("labels:sentence", args=[slug, sentence.pk]),
        "place": [document.pk, sentence.start, sentence.end],
        "text": sentence.text,
        "tokens": sentence.tokens,
        "marks": [mark[:3] for mark in sentence.marks],
        "phrases": phrases.ranges if phrases else [],
        "document": document.title,
        "section": "" if sentence.section is None else document.sections[sentence.section],
        "collection": document.collection,
        "before": card.before,
        "after": card.after,
        "reason": sentence.queued.reason,
        "excluded": sentence.excluded,
        "decides": card.decides,
        "curate": card.is_disputed and reverse("labels:curate_sentence", args=[slug, sentence.pk]),
        "bare": card.is_bare,
        "sentBack": card.sent_back,
        "draft": card.draft and {"labels": wired(card.draft)},
        "answer": answer
        and {
            "id": answer.client_id,
            "labels": wired(answer),
            "author": "" if card.is_own else answer.contributor.name,
            "overruled": card.curated is not None and card.curated.labels != answer.labels,
        },
        "suggestion": suggestion
        and {
            "labels": wired(suggestion),
            "model": suggestion.model,
            "version": suggestion.version,
            "confidence": suggestion.confidence,
        },
        "conflicts": [{"id": row.client_id, "labels": wired(row)} for row in card.conflicts],
    }
