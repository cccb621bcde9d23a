from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from annotation.corpora.inserting import columns_insert
from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.models import QueueItem
from annotation.labels.offers import sentences_free
from annotation.labels.sampling import answers_wanted
from annotation.labels.selectors import skips_of
from annotation.labels.services.locking import in_turn, sentence_locked
from annotation.labels.services.states import sentences_refresh
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.prepared import execute

CLAIM_LIFE = timedelta(minutes=10)


@transaction.atomic
def queue_add(sentences: Sequence[Sentence]) -> None:
    """Give saved sentences of one document their places, which open when the document is ready."""
    if not sentences:
        return
    # Locked and read again, so that a lead's change of the answers asked for misses no sentence.
    project_lock(sentences[0].project_id)
    project = Project.objects.get(pk=sentences[0].project_id)
    columns_insert(
        QueueItem(project=project, document_id=sentences[0].document_id),
        sentence_id=[sentence.pk for sentence in sentences],
        start=[sentence.start for sentence in sentences],
        answers_wanted=[answers_wanted(project, sentence.text) for sentence in sentences],
    )


@in_turn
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
    claimed = sentences_free(project, contributor, count=count, held=held, done=done)
    _claims_set(claimed, contributor, skipped=False)
    return claimed


@in_turn
def sentence_skip(*, sentence: Sentence, contributor: Contributor) -> None:
    """Leave it to others, also if somebody has split or joined it meanwhile."""
    today = [row.pk for row in successors_of(sentence_locked(sentence, when_archived=True))]
    _claims_set(today, contributor, skipped=True)
    sentences_refresh(today)


@transaction.atomic
def skips_return(*, project: Project, contributor: Contributor) -> None:
    project_lock(project.pk)
    skips = skips_of(project, contributor)
    skipped = list(skips.values_list("sentence", flat=True))
    skips.delete()
    sentences_refresh(skipped)


def claim_end(sentence: Sentence, contributor: Contributor) -> None:
    execute(
        "DELETE FROM labels_claim WHERE sentence_id = %s AND contributor_id = %s",
        [sentence.pk, contributor.pk],
    )


def _claims_set(sentences: Sequence[int], contributor: Contributor, *, skipped: bool) -> None:
    if not sentences:
        return
    until = connection.ops.adapt_datetimefield_value(timezone.now() + CLAIM_LIFE)
    execute(
        "INSERT INTO labels_claim (sentence_id, contributor_id, expires_at, skipped) "
        f"VALUES {', '.join(['(%s, %s, %s, %s)'] * len(sentences))} "
        "ON CONFLICT (sentence_id, contributor_id) "
        "DO UPDATE SET expires_at = excluded.expires_at, skipped = excluded.skipped",
        [value for sentence in sentences for value in (sentence, contributor.pk, until, skipped)],
    )
