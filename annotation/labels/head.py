"""The head of the queue: the few sentences that were given a place, and so come before document order."""

from collections import defaultdict

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.labels.models import Annotation, Assignment, Claim, QueueItem
from annotation.labels.selectors import assignments_live, claims_live, open_to, queue_open
from defreview.accounts.models import Contributor, Project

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


def head_runs_low(project: Project, contributor: Contributor, document: int) -> bool:
    """Whether they will soon be past the places of documents like this one, with more still to come."""
    own = Assignment.objects.filter(contributor=contributor)
    is_own = Exists(own.filter(document=OuterRef("document")))
    alike = is_own if own.filter(document=document).exists() else ~is_own
    theirs = queue_open(project).filter(open_to(contributor), alike)
    return theirs.filter(priority__lt=0)[:LOW].count() < LOW and theirs.filter(priority__gte=0).exists()
