"""Which stored pairs count now, and for whom. A rebuild may not have caught up with either."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.corpora.models import Document
from annotation.labels.selectors import curations_current
from defreview.accounts.access import Access
from defreview.accounts.models import Project
from extraction.reports.glossary.models import Pair
from extraction.reports.selectors import asked_again

CONFIRMED = Q(origin=Pair.Origin.CURATED) | ~Q(wording="")
SOUND = Q(doubt="") | CONFIRMED


def pairs_in_use(project: Project, access: Access | None = None) -> QuerySet[Pair]:
    """Pass the `access` of whoever asks over the network.

    It holds back what they must not see of a sentence that they may still be asked for, also once that
    is split or joined. Labels that are curated no more are left out for everybody.
    """
    # Put as an exclusion, which keeps SQLite from walking the pairs document by document.
    unused = Document.objects.filter(project=project).exclude(state=Document.State.READY)
    pairs = Pair.objects.filter(
        Q(curation=None) | Exists(curations_current().filter(pk=OuterRef("curation"))),
        project=project,
    ).exclude(document__in=unused)
    if access is None or not access.is_annotator:
        return pairs
    # In a subquery, so that only the pairs that may be kept back have their sentences read.
    is_asked = Exists(Pair.objects.filter(asked_again(access), pk=OuterRef("pk")))
    return pairs.filter(Q(bare_from__gt=project.blind_share) | ~is_asked)
