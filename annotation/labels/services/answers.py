"""Saving an answer, and what follows from it for curation and the queue."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from annotation.corpora.models import Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.models import Annotation, Curation, Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.selectors import answers_current
from annotation.labels.services.decisions import decision_record
from annotation.labels.services.locking import in_turn, sentence_locked
from annotation.labels.services.queue import claim_end
from annotation.labels.services.reshaping import labels_for_successors
from annotation.labels.services.settling import curations_among, curations_settle, decisions_contest
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor
from defreview.errors import Refusal
from defreview.prepared import prepared

Status = Annotation.Status


@dataclass(frozen=True)
class Save:
    """What an editor sends. `base` names the revision that it showed."""

    labels: Labels
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    base: uuid.UUID | None = None
    # The conflicts that the person saw, and chose among.
    settles: Sequence[uuid.UUID] = ()
    # A lead's word on the labels that count, changed or not, and not one more answer.
    decides: bool = False
    # For saves made in bulk, which leave alone whatever has labels already.
    unless_answered: bool = False
    seconds: float | None = None
    suggestion: dict[str, Any] | None = None
    guidelines_version: int = 0
    queue_reason: str = ""


@prepared
def _named(client_id: uuid.UUID, base: uuid.UUID | None) -> QuerySet[Annotation]:
    return Annotation.objects.filter(Q(client_id=client_id) | Q(client_id=base))


@prepared
def _answers_and_drafts(sentence: int) -> QuerySet[Annotation]:
    return Annotation.objects.filter(sentence=sentence, status__in=(Status.CURRENT, Status.PARTIAL)).order_by(
        "pk"
    )


@in_turn
def answer_save(*, sentence: Sentence, contributor: Contributor, save: Save) -> Annotation | None:
    """Store a revision, once however often it is sent. A stale one is stored as a conflict.

    Returns None if `unless_answered` held it back.
    """
    sentence = sentence_locked(sentence)
    known = {row.client_id: row for row in _named(save.id, save.base)}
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
    given = _answers_and_drafts(sentence.pk)
    answers = [row for row in given if row.status == Status.CURRENT]
    own = next((answer for answer in answers if answer.contributor_id == revision.contributor_id), None)
    curation = next(iter(curations_among([sentence.pk])), None)
    if save.unless_answered and (own or curation):
        return None

    others = [answer for answer in answers if answer is not own and not answer.extra]
    # The labels that this save would put aside, which are those that its editor was opened on.
    standing = own
    if save.decides:
        standing = curation.annotation if curation else own or next(iter(others), None)
    is_stale = standing is not None and standing.labels not in (revision.labels, base and base.labels)
    # An edit of a conflicting save takes its place.
    if ended := [*save.settles, save.base] if is_stale and save.base else save.settles:
        conflicts = sentence.annotations.filter(contributor=revision.contributor, status=Status.CONFLICT)
        conflicts.filter(client_id__in=ended).update(status=Status.SUPERSEDED)
    if is_stale:
        revision.status = Status.CONFLICT
        revision.save()
        return revision

    # A lead who corrects their own sole answer overrules nobody, so the answer follows.
    is_sole = own is not None and not own.extra and not others and sentence.queued.answers_wanted == 1
    if save.decides and not is_sole:
        revision.status = Status.DECISION
        revision.save()
    else:
        is_full = curation is not None or len(others) >= sentence.queued.answers_wanted
        revision.extra = own.extra if own else is_full
        if not (own or curation or revision.suggestion):
            revision.withheld = _withheld(sentence)
        if earlier := [row.pk for row in given if row.contributor_id == revision.contributor_id]:
            Annotation.objects.filter(pk__in=earlier).update(status=Status.SUPERSEDED)
        revision.save()
    claim_end(sentence, revision.contributor)

    if save.decides:
        # Confirming a decision keeps its reason.
        is_same = curation is not None and curation.annotation.labels == revision.labels
        decision_record(revision, curation, curation.reason if curation and is_same else "")
    elif curation and curation.is_firm:
        if own and not own.extra and own.labels != revision.labels:
            decisions_contest([revision])
    elif not revision.extra and curations_settle(sentence.project, [sentence.pk]):
        curation_changed.send(Curation, project=sentence.project)
    return revision


def _withheld(sentence: Sentence) -> dict[str, Any] | None:
    if not is_bare(sentence.project, sentence.text):
        return None
    held_back = Suggestion.objects.filter(sentence=sentence)
    copy = held_back.values("labels", "model", "version", "confidence").first()
    return dict(copy) if copy else None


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
