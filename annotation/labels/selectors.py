from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.corpora.models import Document, Sentence
from annotation.corpora.selectors import DocumentText
from annotation.labels.models import Annotation, Assignment, Claim, Curation, QueueItem, Suggester
from annotation.text.labels import FarLink, Labels
from defreview.accounts.access import Access
from defreview.accounts.models import Contributor, Membership, Project, Role
from defreview.prepared import prepared

QUEUE_ORDER = ("priority", "document_id", "start")


@dataclass(frozen=True)
class LabelCounts:
    """Of the sentences in use. `with_definition` counts the curated ones that have a span."""

    sentences: int
    curated: int
    with_definition: int
    open: int


@prepared
def _suggesters(project: int) -> QuerySet[Suggester]:
    return Suggester.objects.filter(project=project)


def suggester_of(project: Project) -> Suggester:
    """The rules, unsaved, until a suggester is set."""
    return next(iter(_suggesters(project.pk)), None) or Suggester(project=project)


def curations_current() -> QuerySet[Curation]:
    return Curation.objects.filter(ended_at=None)


@prepared
def curations_held(sentences: Collection[int]) -> QuerySet[Curation]:
    """The current ones, and the dormant: a part's, on a joined sentence that has had no other since."""
    later = Curation.objects.filter(sentence=OuterRef("sentence"), pk__gt=OuterRef("pk"))
    is_dormant = Q(~Exists(later), annotation__covers__isnull=False)
    rows = Curation.objects.filter(Q(ended_at=None) | is_dormant, sentence__in=sentences)
    return rows.select_related("annotation__contributor").order_by("pk")


def curations_in_use(project: Project) -> QuerySet[Curation]:
    """The training data, in document order."""
    return (
        curations_current()
        .filter(project=project, sentence__excluded=False, sentence__document__state=Document.State.READY)
        .order_by("sentence__document_id", "sentence__start")
    )


@prepared
def _curations_after(project: int, position: int, *, at_most: int) -> QuerySet[Curation, int]:
    later = curations_current().filter(project=project, pk__gt=position)
    return later.filter(sentence__queued__state__in=QueueItem.CURATED).values_list("pk", flat=True)[:at_most]


def curations_since(project: Project, position: int, *, at_most: int) -> int:
    """How many of those in use came after that place in the log, counted up to `at_most`."""
    return len(_curations_after(project.pk, position, at_most=at_most))


def curated_labels(text: DocumentText) -> dict[int, Curation]:
    """By sentence, the excluded ones among them."""
    curations = curations_current().filter(sentence__document=text.row)
    return {row.sentence_id: row for row in curations.select_related("annotation__contributor")}


def sentences_named(project_id: int, labels: Iterable[Labels]) -> dict[str, Sentence]:
    """The sentences that far links lead to, retired or not, by public id."""
    ids = {far.sentence for answer in labels for far in answer.far_links}
    rows = Sentence.objects.filter(project=project_id, public_id__in=ids) if ids else ()
    return {row.public_id: row for row in rows}


def far_links_resolved(labels: Labels, text: DocumentText) -> Labels:
    """Lead far links that name a retired sentence to the one that holds its text today."""
    named = {far.sentence for far in labels.far_links}
    gone = named and named.difference(sentence.public_id for sentence in text.sentences)
    if not gone:
        return labels
    starts = dict(text.row.sentences.filter(public_id__in=gone).values_list("public_id", "start"))

    def resolved(far: FarLink) -> FarLink:
        if far.sentence not in starts:
            return far
        place = text.place(starts[far.sentence] + far.start, starts[far.sentence] + far.end)
        return FarLink(far.span, text.sentences[place.sentence].public_id, place.start, place.end)

    return replace(labels, far_links=tuple(map(resolved, labels.far_links))).normalised()


def queue_open(project: Project) -> QuerySet[QueueItem]:
    return QueueItem.objects.filter(project=project, is_open=True).order_by(*QUEUE_ORDER)


def count_per_item(rows: QuerySet[Annotation] | QuerySet[Claim]) -> Coalesce:
    """For a query of queue items: how many of these rows each one's sentence has."""
    grouped = rows.filter(sentence=OuterRef("pk")).order_by().values("sentence")
    return Coalesce(Subquery(grouped.annotate(count=Count("pk")).values("count")), 0)


def answers_current() -> QuerySet[Annotation]:
    return Annotation.objects.filter(status=Annotation.Status.CURRENT)


def visible_to(access: Access) -> Q:
    """For a query of annotations: the answers and curated labels that this member may see.

    Those are their own answers and the curated labels. A lead also sees other people's answers, except to a
    sentence that the lead may still be asked for.
    """
    me = access.contributor
    answers = Q(contributor=me)
    if access.is_lead:
        answered = Q(Exists(answers_current().filter(sentence=OuterRef("sentence"), contributor=me)))
        answers = Q(sentence__queued__is_open=False) | answered if access.is_annotator else Q()
    curated = Exists(curations_current().filter(annotation=OuterRef("pk")))
    return (Q(status=Annotation.Status.CURRENT) & answers) | Q(curated)


def _for_a_lead() -> RawSQL:
    # Written out, since SQLite does not see that a list of parameters fits a partial index.
    return RawSQL(", ".join(f"'{state}'" for state in QueueItem.FOR_A_LEAD), ())


def curation_waiting(project: Project) -> QuerySet[Sentence]:
    """Those that have their answers and no curated labels, or whose decision an edit has put in doubt."""
    rows = Sentence.objects.filter(queued__project=project, queued__state__in=_for_a_lead())
    return rows.order_by("queued__document_id", "queued__start")


def curation_waiting_count(project: Project) -> int:
    return project.queue.filter(state__in=_for_a_lead()).count()


def annotators_of(project: Project) -> list[Contributor]:
    """Those who can be given work: the annotators and the site's admins."""
    members = project.memberships.filter(roles__icontains=Role.ANNOTATOR).values("user")
    people = Contributor.objects.filter(
        Q(user__in=members) | Q(user__is_superuser=True), user__is_active=True
    )
    return sorted(people, key=lambda person: person.name.casefold())


def _by_annotator(project: str) -> Q:
    """For claims and assignments, with the path to their project: those of people who can still answer."""
    member = Membership.objects.filter(
        project=OuterRef(project), user=OuterRef("contributor__user"), roles__icontains=Role.ANNOTATOR
    )
    return Q(Q(contributor__user__is_superuser=True) | Exists(member), contributor__user__is_active=True)


def claims_live(now: datetime | None = None) -> QuerySet[Claim]:
    unexpired = Claim.objects.filter(skipped=False, expires_at__gt=now or timezone.now())
    return unexpired.filter(_by_annotator("sentence__project"))


def assignments_live() -> QuerySet[Assignment]:
    return Assignment.objects.filter(_by_annotator("document__project"))


def skips_of(project: Project, contributor: Contributor) -> QuerySet[Claim]:
    return Claim.objects.filter(
        contributor=contributor, skipped=True, sentence__project=project, sentence__queued__is_open=True
    )


def sentences_to_suggest(project: Project, *, stamp: int, limit: int) -> list[Sentence]:
    """Open sentences whose suggestion is missing or older: those that people hold, then in queue order."""
    stale = Q(sentence__suggestion=None) | Q(sentence__suggestion__stamp__lt=stamp)
    items = queue_open(project).filter(stale).select_related("sentence")
    held = list(items.filter(pk__in=claims_live().values("sentence"))[:limit])
    rest = items.exclude(pk__in=[item.pk for item in held])[: limit - len(held)]
    return [item.sentence for item in (*held, *rest)]


def label_counts(project: Project) -> LabelCounts:
    sums = project.tallies.aggregate(
        in_use=Sum("sentences", default=0),
        settled=Sum("curated", default=0),
        marked=Sum("with_definition", default=0),
        open=Sum(F("untouched") + F("begun"), default=0),
    )
    return LabelCounts(sums["in_use"], sums["settled"], sums["marked"], sums["open"])


def open_by_document(project: Project) -> dict[int, int]:
    return dict(project.tallies.values_list("document", F("untouched") + F("begun")))


def answers_of(
    project: Project, contributor: Contributor, *statuses: Annotation.Status
) -> QuerySet[Annotation]:
    """Newest first."""
    return (
        Annotation.objects.filter(contributor=contributor, status__in=statuses, sentence__project=project)
        .filter(sentence__document__state__in=(Document.State.READY, Document.State.ARCHIVED))
        .select_related("sentence__document")
        .order_by("-pk")
    )


def overruled() -> Q:
    """The answers that a lead rejected, and those that the curated labels differ from."""
    others = curations_current().filter(sentence=OuterRef("sentence"))
    differs = Exists(others.exclude(annotation__labels=OuterRef("labels")))
    return Q(status=Annotation.Status.REJECTED) | Q(differs, status=Annotation.Status.CURRENT)
