from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.corpora.inserting import rows_insert
from annotation.corpora.models import Document, Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.models import Claim, QueueItem
from annotation.labels.sampling import answers_wanted
from annotation.labels.selectors import (
    QUEUE_ORDER,
    answers_current,
    claims_live,
    count_per_item,
    curations_current,
    open_to,
    skips_of,
)
from annotation.labels.services.locking import sentence_locked
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock

CLAIM_LIFE = timedelta(minutes=10)


@transaction.atomic
def queue_add(sentences: Sequence[Sentence]) -> None:
    """Give saved sentences of one document their places, which open when the document is ready."""
    if not sentences:
        return
    # Locked and read again, so that a lead's change of the answers asked for misses no sentence.
    project_lock(sentences[0].project_id)
    project = Project.objects.get(pk=sentences[0].project_id)
    items = [
        QueueItem(
            sentence_id=sentence.pk,
            project_id=sentence.project_id,
            document_id=sentence.document_id,
            start=sentence.start,
            answers_wanted=answers_wanted(project, sentence.text),
        )
        for sentence in sentences
    ]
    rows_insert(items)


def queue_refresh(items: QuerySet[QueueItem]) -> None:
    """Open those that are in use, not curated and short of answers, and close the others."""
    in_use = Sentence.objects.filter(
        pk=OuterRef("pk"), document__state=Document.State.READY, retired_at=None, excluded=False
    )
    is_wanted = Q(
        Exists(in_use),
        ~Exists(curations_current().filter(sentence=OuterRef("pk"))),
        answers_wanted__gt=count_per_item(answers_current().filter(extra=False)),
    )
    items.filter(~is_wanted, is_open=True).update(is_open=False)
    items.filter(is_wanted, is_open=False).update(is_open=True)


@transaction.atomic
def queue_claim(
    *,
    project: Project,
    contributor: Contributor,
    count: int,
    held: Sequence[int] = (),
    done: Collection[int] = (),
) -> list[int]:
    """Claim `count` sentences: those of `held` that are still to be had, then the next in the queue.

    `done` are sentences whose answers are still on their way here.
    """
    project_lock(project.pk)
    taken = count_per_item(answers_current().filter(extra=False)) + count_per_item(
        claims_live().exclude(contributor=contributor)
    )
    free = QueueItem.objects.filter(open_to(contributor), answers_wanted__gt=taken)
    # With the project in the filter, SQLite would walk its whole queue to find these few.
    projects = dict(free.filter(pk__in=held).values_list("pk", "project"))
    claimed = [pk for pk in dict.fromkeys(held) if projects.get(pk) == project.pk][:count]
    following = free.filter(project=project).exclude(pk__in={*held, *done}).order_by(*QUEUE_ORDER)
    claimed += following.values_list("pk", flat=True)[: count - len(claimed)]
    _claims_set(claimed, contributor, skipped=False)
    return claimed


@transaction.atomic
def sentence_skip(*, sentence: Sentence, contributor: Contributor) -> None:
    """Leave it to others, also if somebody has split or joined it meanwhile."""
    today = successors_of(sentence_locked(sentence, when_archived=True))
    _claims_set([row.pk for row in today], contributor, skipped=True)


@transaction.atomic
def skips_return(*, project: Project, contributor: Contributor) -> None:
    project_lock(project.pk)
    skips_of(project, contributor).delete()


def _claims_set(sentences: Sequence[int], contributor: Contributor, *, skipped: bool) -> None:
    until = timezone.now() + CLAIM_LIFE
    Claim.objects.bulk_create(
        [
            Claim(sentence_id=pk, contributor=contributor, expires_at=until, skipped=skipped)
            for pk in sentences
        ],
        update_conflicts=True,
        unique_fields=["sentence", "contributor"],
        update_fields=["expires_at", "skipped"],
    )
