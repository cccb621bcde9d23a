"""Ordering the head of a project's queue by its suggestions."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Max, Q
from django.utils import timezone

from annotation.corpora.models import Sentence
from annotation.corpora.services import batches
from annotation.labels.head import EVERYBODY, FIRST_PLACE, Audience, audiences_of, head_runs_low, is_served
from annotation.labels.models import Annotation
from annotation.labels.selectors import label_counts, queue_open
from annotation.labels.services.ordering import head_set
from defreview.accounts.models import Project
from defreview.jobs.kinds import Done, JobKind, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.terms.ordering import DOCUMENT, Ordering, Waiting, chance_of_definition

# As urgent as pre-labelling, so that the two take turns in a long queue.
RANK = JobKind("rank", "Order the queue", priority=PRELABEL.priority)
HEAD = 200
SIFTED_AT_ONCE = 5000
BETWEEN_INTERIM_RANKINGS = timedelta(minutes=1)
# A longer queue has longer pauses, so that ranking never takes more than a few per cent of a worker.
RANKED_IN_A_PAUSE = 200_000


def _leaves_document_order(project: Project) -> bool:
    return project.queue_order != DOCUMENT or project.random_share > 0


@transaction.atomic
def queue_order_set(*, project: Project, order: str, random_share: int) -> None:
    project.queue_order, project.random_share = order, random_share
    project.save(update_fields=["queue_order", "random_share"])
    job_enqueue(RANK, project=project)


def ranking_enqueue(*, project: Project, is_interim: bool = False) -> None:
    """An interim ranking, while pre-labelling goes on, is rare, for each one reads the whole queue."""
    if _leaves_document_order(project) and not (is_interim and _was_ranked_lately(project)):
        job_enqueue(RANK, project=project)


def _was_ranked_lately(project: Project) -> bool:
    pause = BETWEEN_INTERIM_RANKINGS * max(1, label_counts(project).open / RANKED_IN_A_PAUSE)
    return project.jobs.filter(kind=RANK.name, finished_at__gt=timezone.now() - pause).exists()


def ranking_enqueue_if_low(*, answer: Annotation) -> None:
    project = answer.sentence.project
    if _leaves_document_order(project) and head_runs_low(
        project, answer.contributor, answer.sentence.document_id
    ):
        job_enqueue(RANK, project=project)


def _waiting(project: Project) -> Iterator[Waiting]:
    items = queue_open(project).filter(~is_served()).order_by()
    if project.queue_order == DOCUMENT:
        for row in items.values_list("pk", "document", "start").iterator():
            yield Waiting(*row)
        return
    marked = Q(sentence__suggestion__labels__spans__0__isnull=False)
    rows = items.annotate(marked=marked).values_list(
        "pk", "document", "start", "marked", "sentence__suggestion__confidence"
    )
    for pk, document, start, is_marked, confidence in rows.iterator():
        yield Waiting(pk, document, start, chance_of_definition(bool(is_marked), confidence))


def _contenders(
    project: Project, ordering: Ordering, audiences: Mapping[int, Audience]
) -> dict[Audience, list[Waiting]]:
    """One pass over the queue, in memory that does not grow with it."""
    found: dict[Audience, list[Waiting]] = defaultdict(list)
    for sentence in _waiting(project):
        kept = found[audiences.get(sentence.document, EVERYBODY)]
        kept.append(sentence)
        if len(kept) >= SIFTED_AT_ONCE:
            kept[:] = ordering.contenders(kept)
    return {audience: ordering.contenders(kept) for audience, kept in found.items()}


def _texts(waiting: list[Waiting]) -> dict[int, str]:
    # A sentence may be deleted meanwhile.
    texts = dict.fromkeys((sentence.id for sentence in waiting), "")
    for batch in batches(list(texts)):
        texts.update(Sentence.objects.filter(pk__in=batch).values_list("pk", "text"))
    return texts


def queue_rank(*, project: Project) -> None:
    ordering = Ordering(project.queue_order, project.random_share, HEAD, seed=project.pk)
    audiences = audiences_of(project)
    contenders = _contenders(project, ordering, audiences) if _leaves_document_order(project) else {}

    # The new places follow on from those served, so that the draws stay evenly spaced.
    served, counts, following = project.queue.filter(is_served()), Counter[Audience](), FIRST_PLACE
    for row in served.values("document").annotate(count=Count("pk"), last=Max("priority")):
        counts[audiences.get(row["document"], EVERYBODY)] += row["count"]
        following = max(following, row["last"] + 1)

    recent = list(served.order_by("-priority").values_list("sentence__text", flat=True)[:HEAD])
    heads = [
        ordering.places(waiting, _texts(waiting), served=counts[audience], recent=recent)
        for audience, waiting in contenders.items()
    ]
    merged = heapq.merge(*heads, key=lambda place: place.rank)
    head_set(
        project=project, places={place.id: (following + n, place.reason) for n, place in enumerate(merged)}
    )


@handles(RANK)
def rank(job: Job, progress: Progress) -> Done:
    queue_rank(project=job.project)
    return Done()
