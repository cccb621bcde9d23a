"""What a lead does on the Curate screen: decide, reject, and take either back."""

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Sentence
from annotation.labels.disputes import Dispute, dispute_of
from annotation.labels.models import Annotation, Curation, Rejection
from annotation.labels.services.locking import sentence_locked
from annotation.labels.services.settling import curations_settle
from annotation.labels.services.states import sentences_refresh
from annotation.labels.services.suggestions import suggestions_request
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor
from defreview.errors import Refusal


class StaleDecision(Refusal):
    """The sentence is no longer as the lead saw it."""


def _as_seen(sentence: Sentence, version: str) -> Dispute:
    sentence = sentence_locked(sentence)
    if sentence.retired_at:
        raise StaleDecision("Someone split or joined this sentence meanwhile.")
    dispute = dispute_of(sentence)
    if dispute.version != version:
        if dispute.ruling and not version.startswith(dispute.ruling_version):
            raise StaleDecision(f"{dispute.ruling.decided_by} ruled on this sentence meanwhile.")
        raise StaleDecision("This sentence's answers or curated labels changed meanwhile.")
    return dispute


def _end(curation: Curation | None) -> None:
    if curation:
        Curation.objects.filter(pk=curation.pk).update(ended_at=timezone.now())


def decision_record(holder: Annotation, replaced: Curation | None, reason: str = "") -> None:
    """Make a saved revision's labels its author's decision. Call it under the project's lock."""
    sentence = holder.sentence
    _end(replaced)
    Curation.objects.create(
        project_id=sentence.project_id,
        sentence=sentence,
        annotation=holder,
        method=Curation.Method.DECIDED,
        decided_by=holder.contributor,
        reason=reason,
        replaces=replaced,
    )
    sentences_refresh([sentence.pk])
    if replaced is None or replaced.annotation.labels != holder.labels:
        curation_changed.send(Curation, project=sentence.project)


@transaction.atomic
def sentence_decide(
    *, sentence: Sentence, lead: Contributor, labels: Labels, reason: str, version: str
) -> None:
    """`version` is that of the dispute which the lead was shown."""
    dispute = _as_seen(sentence, version)
    holder = Annotation.objects.create(
        sentence=dispute.sentence,
        contributor=lead,
        labels=labels.normalised().to_json(),
        status=Annotation.Status.DECISION,
    )
    decision_record(holder, dispute.curation, reason)


@transaction.atomic
def answers_reject(*, sentence: Sentence, lead: Contributor, reason: str, version: str) -> None:
    """None of its answers counts any more, and it is asked again, of their authors too."""
    dispute = _as_seen(sentence, version)
    if not dispute.answers:
        raise Refusal("This sentence has no answers to reject.")
    if not reason:
        raise Refusal("Give a reason, so that the next answers can be better.")
    rejection = Rejection.objects.create(
        sentence=sentence, decided_by=lead, reason=reason, replaces=dispute.curation
    )
    rejection.answers.set(dispute.answers)
    rejection.answers.update(status=Annotation.Status.REJECTED)
    _end(dispute.curation)
    sentences_refresh([sentence.pk])
    if dispute.curation:
        curation_changed.send(Curation, project=dispute.sentence.project)
    suggestions_request(dispute.sentence.project)


@transaction.atomic
def ruling_undo(*, sentence: Sentence, version: str) -> None:
    """Take back its decision, or a rejection that has no new answers, and restore what stood before."""
    dispute = _as_seen(sentence, version)
    ruling, project = dispute.ruling, dispute.sentence.project
    if ruling is None:
        raise Refusal("This sentence has no decision to undo.")
    if isinstance(ruling, Rejection):
        ruling.answers.filter(covers__isnull=True).update(status=Annotation.Status.CURRENT)
        ruling.answers.filter(covers__isnull=False).update(status=Annotation.Status.PARTIAL)
        Rejection.objects.filter(pk=ruling.pk).update(undone_at=timezone.now())
    _end(dispute.curation)
    if (earlier := ruling.replaces) and earlier.is_firm:
        # A new row, since the log only grows.
        earlier.pk, earlier.ended_at = None, None
        earlier.contested |= bool(dispute.curation and dispute.curation.contested)
        earlier.save()
    curations_settle(project, [sentence.pk])
    curation_changed.send(Curation, project=project)
    suggestions_request(project)
