"""Which open sentences a person can be offered. Nothing here walks past those given to other people."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from annotation.labels.models import Assignment, Claim, QueueItem, Tally
from annotation.labels.selectors import (
    QUEUE_ORDER,
    answers_current,
    assignments_live,
    claims_live,
    count_per_item,
)
from defreview.accounts.models import Contributor, Project
from defreview.prepared import prepared

State = QueueItem.State

# A document, a start in it, and the sentence there.
Place = tuple[int, int, int]


def _still_to_answer(sentence: OuterRef, contributor: int | OuterRef) -> Q:
    here = {"sentence": sentence, "contributor": contributor}
    return Q(~Exists(answers_current().filter(**here)), ~Exists(Claim.objects.filter(**here, skipped=True)))


def is_given_to(contributor: int) -> Q:
    """For rows that have a document."""
    return Q(Exists(Assignment.objects.filter(document=OuterRef("document"), contributor=contributor)))


def open_to(contributor: int) -> Q:
    """The queue items that they can be offered, whoever holds them now.

    In a document that was given to others, those are the ones that all of them have answered or skipped.
    """
    awaited = assignments_live().filter(
        _still_to_answer(OuterRef(OuterRef("pk")), OuterRef("contributor")), document=OuterRef("document")
    )
    return Q(
        _still_to_answer(OuterRef("pk"), contributor),
        is_given_to(contributor) | ~Exists(awaited),
        is_open=True,
    )


def untouched_open_to(project: int, contributor: int) -> QuerySet[Tally]:
    """The tallies of the documents whose untouched sentences they can be offered."""
    is_given = Exists(assignments_live().filter(document=OuterRef("document")))
    return Tally.objects.filter(is_given_to(contributor) | ~is_given, project=project, untouched__gt=0)


def begun_open_to(project: int, contributor: int) -> QuerySet[QueueItem]:
    return QueueItem.objects.filter(open_to(contributor), project=project, state=State.BEGUN)


def waiting_for(project: Project, contributor: Contributor) -> int:
    # As `untouched_open_to`, but quicker where all of a project's documents are read.
    given_to_others = (
        assignments_live()
        .exclude(is_given_to(contributor.pk))
        .filter(Exists(project.tallies.filter(pk=OuterRef("document"))))
    )
    theirs = project.tallies.exclude(document__in=given_to_others.values("document"))
    untouched = theirs.aggregate(count=Sum("untouched", default=0))
    return int(untouched["count"]) + begun_open_to(project.pk, contributor.pk).count()


def free_for(contributor: int, now: datetime) -> QuerySet[QueueItem]:
    """Those open to them, less the ones whose places other people hold."""
    others = claims_live(now).exclude(contributor=contributor)
    taken = count_per_item(answers_current().filter(extra=False)) + count_per_item(others)
    return QueueItem.objects.filter(open_to(contributor)).filter(answers_wanted__gt=taken)


@prepared
def _among(
    contributor: int, now: datetime, sentences: Collection[int]
) -> QuerySet[QueueItem, tuple[int, int]]:
    # With the project in the filter, SQLite would walk its whole queue to find these few.
    return free_for(contributor, now).filter(pk__in=sentences).values_list("pk", "project")


def _following(project: int, contributor: int, now: datetime, passed: Collection[int]) -> QuerySet[QueueItem]:
    return free_for(contributor, now).filter(project=project).exclude(pk__in=passed).order_by(*QUEUE_ORDER)


@prepared
def _in_head(
    project: int, contributor: int, now: datetime, passed: Collection[int], *, count: int
) -> QuerySet[QueueItem, int]:
    items = _following(project, contributor, now, passed).filter(priority__lt=0)
    return items.values_list("pk", flat=True)[:count]


@prepared
def _begun(
    project: int, contributor: int, now: datetime, passed: Collection[int], *, count: int
) -> QuerySet[QueueItem, Place]:
    items = _following(project, contributor, now, passed).filter(priority=0, state=State.BEGUN)
    return items.values_list("document", "start", "pk")[:count]


@prepared
def _untouched(
    project: int, contributor: int, now: datetime, passed: Collection[int], document: int, *, count: int
) -> QuerySet[QueueItem, Place]:
    items = _following(project, contributor, now, passed).filter(priority=0, state=State.UNTOUCHED)
    return items.filter(document=document).values_list("document", "start", "pk")[:count]


@prepared
def _document_after(project: int, contributor: int, document: int) -> QuerySet[Tally, int]:
    tallies = untouched_open_to(project, contributor).filter(document__gt=document)
    return tallies.order_by("document_id").values_list("document", flat=True)[:1]


def _after_head(
    project: int, contributor: int, now: datetime, passed: Collection[int], count: int
) -> list[int]:
    untouched: list[Place] = []
    document = 0
    while len(untouched) < count and (following := _document_after(project, contributor, document)):
        (document,) = following
        untouched += _untouched(project, contributor, now, passed, document, count=count)
    places = sorted(untouched + _begun(project, contributor, now, passed, count=count))
    return [sentence for _, _, sentence in places[:count]]


def sentences_free(
    project: Project, contributor: Contributor, *, count: int, held: Collection[int], done: Collection[int]
) -> list[int]:
    """Those of `held` that are still to be had, then the next in the queue: `count` in all, if there are."""
    now, passed = timezone.now(), {*held, *done}
    projects = dict(_among(contributor.pk, now, held)) if held else {}
    free = [pk for pk in dict.fromkeys(held) if projects.get(pk) == project.pk][:count]
    if len(free) < count:
        free += _in_head(project.pk, contributor.pk, now, passed, count=count - len(free))
    if len(free) < count:
        free += _after_head(project.pk, contributor.pk, now, passed, count - len(free))
    return free
