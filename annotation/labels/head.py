"""The head of the queue: the few sentences that were given a place, and so come before document order."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.labels.models import Annotation, Assignment, Claim, QueueItem, Tally
from annotation.labels.offers import begun_open_to, free_for, is_given_to, untouched_open_to
from annotation.labels.selectors import assignments_live, claims_live, queue_open
from defreview.accounts.models import Contributor, Project
from defreview.prepared import prepared

# Places count up from here. A sentence without one has priority 0.
FIRST_PLACE = -1e15
LOW = 40

# The contributors to whom a document is assigned. Each audience has a head of its own.
Audience = frozenset[int]
EVERYBODY: Audience = frozenset()


def audiences_of(project: Project) -> dict[int, Audience]:
    """By document, for the assigned ones."""
    assignments = assignments_live().filter(document__project=project)
    assigned = defaultdict(set)
    for document, person in assignments.values_list("document", "contributor"):
        assigned[document].add(person)
    return {document: frozenset(people) for document, people in assigned.items()}


def is_served() -> Q:
    """For queue items: they have a place, and somebody has come to them. No new order moves them."""
    here = {"sentence": OuterRef("pk")}
    is_begun = (
        Q(is_open=False)
        | Exists(Annotation.objects.filter(**here))
        | Exists(claims_live().filter(**here))
        | Exists(Claim.objects.filter(**here, skipped=True))
    )
    return Q(is_begun, priority__lt=0)


def head_of(project: Project) -> QuerySet[QueueItem]:
    """The places that nobody has come to yet, in order."""
    return queue_open(project).filter(~is_served(), priority__lt=0)


def _is_alike(contributor: int, document: int) -> Q:
    """For rows that have a document: it is theirs if that one is, and else it is not."""
    is_own = Exists(Assignment.objects.filter(contributor=contributor, document=document))
    return Q(is_own, is_given_to(contributor)) | Q(~is_own, ~is_given_to(contributor))


@prepared
def _last_of_enough(
    project: int, contributor: int, document: int, now: datetime, *, enough: int
) -> QuerySet[QueueItem, int]:
    theirs = free_for(contributor, now).filter(_is_alike(contributor, document), project=project)
    return theirs.filter(priority__lt=0).values_list("pk", flat=True)[enough - 1 : enough]


@prepared
def _untouched_unplaced(project: int, contributor: int, document: int) -> QuerySet[Tally, int]:
    unplaced = QueueItem.objects.filter(
        project=project,
        is_open=True,
        priority=0,
        document=OuterRef("document"),
        state=QueueItem.State.UNTOUCHED,
    )
    tallies = untouched_open_to(project, contributor).filter(_is_alike(contributor, document))
    return tallies.filter(Exists(unplaced)).values_list("pk", flat=True)[:1]


@prepared
def _begun_unplaced(project: int, contributor: int, document: int) -> QuerySet[QueueItem, int]:
    items = begun_open_to(project, contributor).filter(_is_alike(contributor, document), priority=0)
    return items.values_list("pk", flat=True)[:1]


def head_runs_low(project: Project, contributor: Contributor, document: int) -> bool:
    """Whether they will soon be past the places of documents like this one, with more still to come."""
    ids = project.pk, contributor.pk, document
    if _last_of_enough(*ids, timezone.now(), enough=LOW):
        return False
    return bool(_untouched_unplaced(*ids) or _begun_unplaced(*ids))
