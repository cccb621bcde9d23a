"""Keeping each sentence's state, and its document's tally, in line with its answers and curation.

Whatever changes those calls one of these afterwards, under the project's lock.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from annotation.corpora.models import Document, Sentence
from annotation.corpora.services import batches
from annotation.labels.models import Claim, QueueItem, Tally
from annotation.labels.selectors import answers_current, count_per_item, curations_current
from defreview.accounts.services import project_lock
from defreview.prepared import execute, placeholders, prepared

State = QueueItem.State
# A sentence, its project and document, the state that it has, and the one that is due.
Move = tuple[int, int, int, str, str]

_COLUMNS = ", ".join(Tally.COUNTED)
_ADD_TO_TALLY = (
    f"INSERT INTO labels_tally (project_id, document_id, {_COLUMNS}) "
    f"VALUES (%s, %s, {placeholders(Tally.COUNTED)}) ON CONFLICT (document_id) DO UPDATE SET "
    + ", ".join(f"{column} = labels_tally.{column} + excluded.{column}" for column in Tally.COUNTED)
)


def _state_due() -> Case:
    here = {"sentence": OuterRef("pk")}
    in_use = Sentence.objects.filter(
        pk=OuterRef("pk"), document__state=Document.State.READY, retired_at=None, excluded=False
    )
    has_spans = Q(annotation__labels__spans__0__isnull=False)
    curated = Case(
        When(has_spans, contested=True, then=Value(State.MARKED_CONTESTED)),
        When(contested=True, then=Value(State.BLANK_CONTESTED)),
        When(has_spans, then=Value(State.MARKED)),
        default=Value(State.BLANK),
    )
    is_begun = Exists(answers_current().filter(**here)) | Exists(Claim.objects.filter(**here, skipped=True))
    uncurated = Case(
        When(~is_begun, then=Value(State.UNTOUCHED)),
        When(
            answers_wanted__gt=count_per_item(answers_current().filter(extra=False)), then=Value(State.BEGUN)
        ),
        default=Value(State.WAITING),
    )
    state = Coalesce(Subquery(curations_current().filter(**here).values_list(curated)), uncurated)
    return Case(When(Exists(in_use), then=state), default=Value(State.UNUSED))


def _moves(items: QuerySet[QueueItem]) -> QuerySet[QueueItem, Move]:
    return items.annotate(due=_state_due()).values_list("pk", "project", "document", "state", "due")


@prepared
def _moves_among(sentences: Collection[int]) -> QuerySet[QueueItem, Move]:
    return _moves(QueueItem.objects.filter(pk__in=sentences))


@prepared
def _moves_in(document: int) -> QuerySet[QueueItem, Move]:
    return _moves(QueueItem.objects.filter(document=document)).filter(~Q(due=F("state")))


def _make(moves: Iterable[Move]) -> None:
    arrivals: dict[str, list[int]] = defaultdict(list)
    gains: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for sentence, project, document, state, due in moves:
        if due != state:
            arrivals[due].append(sentence)
            gained = gains[project, document]
            gained[state] -= 1
            gained[due] += 1
    for state, sentences in arrivals.items():
        for some in batches(sentences):
            execute(
                "UPDATE labels_queueitem SET state = %s, is_open = %s "
                f"WHERE sentence_id IN ({placeholders(some)})",
                [state, state in QueueItem.OPEN, *some],
            )
    for owners, gained in gains.items():
        counts = (sum(gained[state] for state in states) for states in Tally.COUNTED.values())
        execute(_ADD_TO_TALLY, [*owners, *counts])


def sentences_refresh(sentences: Collection[int]) -> None:
    _make(_moves_among(sentences))


@transaction.atomic(savepoint=False)
def document_refresh(document: Document) -> None:
    project_lock(document.project_id)
    _make(_moves_in(document.pk))


def documents_close(documents: QuerySet[Any]) -> None:
    """For many that go out of use at once."""
    QueueItem.objects.filter(document__in=documents).update(state=State.UNUSED, is_open=False)
    Tally.objects.filter(document__in=documents).delete()
