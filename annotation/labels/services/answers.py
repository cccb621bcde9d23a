"""Saving an answer, and what follows from it for curation and the queue."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.models import Annotation, Claim, Curation, QueueItem
from annotation.labels.selectors import answers_current, curations_current
from annotation.labels.services.locking import sentence_locked
from annotation.labels.services.queue import queue_refresh
from annotation.labels.services.reshaping import labels_for_successors
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor
from defreview.errors import Refusal

Status = Annotation.Status
Method = Curation.Method


@dataclass(frozen=True)
class Save:
    """What an editor sends. `base` names the revision that it showed."""

    labels: Labels
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    base: uuid.UUID | None = None
    # The conflicts that the person saw, and chose among.
    settles: Sequence[uuid.UUID] = ()
    # A lead's edit of the labels that count, and not one more answer.
    decides: bool = False
    # For saves made in bulk, which leave alone whatever has labels already.
    unless_answered: bool = False
    seconds: float | None = None
    suggestion: dict[str, Any] | None = None
    guidelines_version: int = 0
    queue_reason: str = ""


@transaction.atomic
def answer_save(*, sentence: Sentence, contributor: Contributor, save: Save) -> Annotation | None:
    """Store a revision, once however often it is sent. A stale one is stored as a conflict.

    Returns None if `unless_answered` held it back.
    """
    sentence = sentence_locked(sentence)
    known = {row.client_id: row for row in Annotation.objects.filter(client_id__in=[save.id, save.base])}
    if repeated := known.get(save.id):
        if repeated.contributor_id != contributor.pk:
            raise Refusal("This save's id is taken. Save the sentence again.")
        return repeated

    successors = successors_of(sentence)
    has_same_text = [(row.start, row.end) for row in successors] == [(sentence.start, sentence.end)]
    revision = Annotation(
        client_id=save.id,
        base_client_id=save.base,
        sentence=successors[0] if has_same_text else sentence,
        contributor=contributor,
        labels=save.labels.normalised().to_json(),
        seconds=save.seconds,
        suggestion=save.suggestion,
        guidelines_version=save.guidelines_version,
        queue_reason=save.queue_reason,
    )
    if has_same_text:
        return _revise(revision, save, known.get(save.base) if save.base else None)
    return None if save.unless_answered else _hand_on(revision, save, successors)


def _revise(revision: Annotation, save: Save, base: Annotation | None) -> Annotation | None:
    sentence = revision.sentence
    answers = list(answers_current().filter(sentence=sentence))
    own = next((answer for answer in answers if answer.contributor_id == revision.contributor_id), None)
    curation = curations_current().filter(sentence=sentence).select_related("annotation").first()
    if save.unless_answered and (own or curation):
        return None

    standing = curation.annotation if save.decides and curation else own
    is_stale = standing is not None and standing.labels not in (revision.labels, base and base.labels)
    # An edit of a conflicting save takes its place.
    ended = [*save.settles, save.base] if is_stale and save.base else save.settles
    conflicts = sentence.annotations.filter(contributor=revision.contributor, status=Status.CONFLICT)
    conflicts.filter(client_id__in=ended).update(status=Status.SUPERSEDED)
    if is_stale:
        revision.status = Status.CONFLICT
        revision.save()
        return revision

    others = [answer for answer in answers if answer is not own and not answer.extra]
    is_full = curation is not None or len(others) >= sentence.queued.answers_wanted
    revision.extra = own.extra if own else is_full
    if own:
        Annotation.objects.filter(pk=own.pk).update(status=Status.SUPERSEDED)
    revision.save()
    Claim.objects.filter(sentence=sentence, contributor=revision.contributor).delete()
    _curate(revision, others, curation, decides=save.decides)
    queue_refresh(QueueItem.objects.filter(pk=sentence.pk))
    return revision


def _curate(
    revision: Annotation, others: Sequence[Annotation], curation: Curation | None, *, decides: bool
) -> None:
    """Bring the sentence's curation into line with a new current answer."""
    if curation and curation.annotation.labels == revision.labels:
        return
    sentence = revision.sentence
    method: Method | None
    # A lead who corrects their own sole answer overrules nobody.
    is_sole = not others and not revision.extra and sentence.queued.answers_wanted == 1
    if curation and curation.method in (Method.DECIDED, Method.IMPORTED):
        if not decides and curation.decided_by_id != revision.contributor_id:
            return
        method = Method.DECIDED
    elif is_sole:
        method = Method.SOLE
    elif decides:
        method = Method.DECIDED
    elif revision.extra:
        return
    else:
        is_whole = len(others) + 1 >= sentence.queued.answers_wanted
        method = Method.AGREED if is_whole and all(a.labels == revision.labels for a in others) else None

    if curation:
        Curation.objects.filter(pk=curation.pk).update(ended_at=timezone.now())
    if method:
        Curation.objects.create(
            project_id=sentence.project_id,
            sentence=sentence,
            annotation=revision,
            method=method,
            decided_by=revision.contributor if method == Method.DECIDED else None,
        )
    if curation or method:
        curation_changed.send(Curation, project=sentence.project)


def _hand_on(revision: Annotation, save: Save, successors: Sequence[Sentence]) -> Annotation:
    """Keep a save for a sentence that was split or joined, as a conflict on each successor."""
    revision.status = Status.SUPERSEDED
    revision.save()
    own = answers_current().filter(sentence__in=successors, contributor=revision.contributor)
    standing = dict(own.values_list("sentence", "labels"))
    versions = labels_for_successors(revision.sentence, save.labels, successors, revision.contributor)
    # Of several saves made in a row, the last is the one to choose from.
    Annotation.objects.filter(
        sentence__in=successors, contributor=revision.contributor, status=Status.CONFLICT
    ).filter(base_client_id__in=[save.base]).update(status=Status.SUPERSEDED)
    Annotation.objects.bulk_create(
        Annotation(
            base_client_id=revision.client_id,
            sentence=successor,
            contributor=revision.contributor,
            labels=labels.to_json(),
            status=Status.CONFLICT,
            source=Annotation.Source.INHERITED,
        )
        for successor, labels in zip(successors, versions, strict=True)
        if standing.get(successor.pk) != labels.to_json()
    )
    return revision
