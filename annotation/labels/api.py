"""Labelling, and how far people agree."""

from typing import Self
from uuid import UUID

from ninja.errors import HttpError
from pydantic import Field

from annotation.labels import agreement, services
from annotation.labels.api_labels import Labels, labels_checked
from annotation.labels.api_sentences import (
    Answer,
    Sentence,
    sentence_named,
    sentences_shown,
    successors_named,
)
from annotation.labels.forms import MAX_AHEAD
from annotation.labels.guidelines import guidelines_of
from annotation.labels.models import Annotation
from annotation.labels.selectors import claims_live
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.accounts.models import Role
from defreview.api_shapes import Given, Shown
from defreview.errors import Refusal

router = Operations(tags=["Labelling"])
MAX_SETTLED = 100


class NewClaim(Given):
    count: int = Field(1, strict=True, ge=1, le=MAX_AHEAD)


class Claim(Shown):
    items: list[Sentence] = Field(description="Empty when nothing is left for you.")


class NewAnswer(Given):
    id: UUID = Field(description="Make a new one for each save. Sent again, the save is stored once.")
    sentence: str
    labels: Labels
    base: UUID | None = Field(None, description="The `id` of your answer that this one replaces.")
    settles: list[UUID] = Field([], max_length=MAX_SETTLED, description="The `conflicts` that it ends.")


class Skip(Given):
    sentence: str


class LabelAgreement(Shown):
    kappa: float | None
    alpha: float | None
    f1: float | None


class PairAgreement(Shown):
    """As `defreview agreement --json` has it. A figure that is undefined is null."""

    people: list[str]
    sentences: int = Field(description="Those with two answers or more.")
    identical: int
    token_kappa: float | None
    token_alpha: float | None
    span_f1: float | None
    by_label: dict[str, LabelAgreement]

    @classmethod
    def of(cls, found: agreement.Agreement, **more: object) -> Self:
        by_label = {
            name: LabelAgreement(kappa=each.kappa.value, alpha=each.alpha.value, f1=each.f1.value)
            for name, each in found.scores.items()
        }
        return cls(
            people=[person.name for person in found.people],
            sentences=found.sentences,
            identical=found.identical,
            token_kappa=by_label["all"].kappa,
            token_alpha=by_label["all"].alpha,
            span_f1=by_label["all"].f1,
            by_label=by_label,
            **more,
        )


class Agreement(PairAgreement):
    """Among everybody: kappa is the mean of the pairs', and F1 is pooled."""

    pairs: list[PairAgreement]


@router.in_project("POST", "/next", Role.ANNOTATOR)
def claim_sentences(access: Access, wanted: NewClaim) -> Claim:
    """Take the next sentences of the queue.

    They are held for you for ten minutes, and come again until you answer or skip them.
    """
    project, me = access.project, access.contributor
    mine = claims_live().filter(contributor=me, sentence__project=project).order_by("pk")
    held = list(mine.values_list("sentence", flat=True))
    claimed = services.queue_claim(project=project, contributor=me, count=wanted.count, held=held)
    return Claim(items=sentences_shown(access, claimed))


@router.in_project("POST", "/answers", Role.ANNOTATOR, Role.LEAD)
def save_answer(access: Access, given: NewAnswer) -> Answer:
    """Save your answer for a sentence.

    If your answer has changed since `base`, or the sentence has been split or joined, the status is 409.
    Your save is then kept among the sentence's `conflicts`, or its successors'.
    """
    sentence, me = sentence_named(access, given.sentence), access.contributor
    save = services.Save(
        labels_checked(given.labels, sentence),
        id=given.id,
        base=given.base,
        settles=given.settles,
        guidelines_version=guidelines_of(access.project).version,
        queue_reason=sentence.queued.reason if sentence.claims.filter(contributor=me).exists() else "",
    )
    stored = services.answer_save(sentence=sentence, contributor=me, save=save)
    place = stored and (stored.sentence.document_id, stored.sentence.start)
    if (
        not stored
        or place != (sentence.document_id, sentence.start)
        or stored.labels != save.labels.to_json()
    ):
        raise Refusal("This `id` belongs to another save. Make a new one for each.")
    if stored.status == Annotation.Status.CONFLICT:
        raise HttpError(409, "`base` is not your current answer. This one is kept among the `conflicts`.")
    handed_on = Annotation.objects.filter(
        sentence__document=sentence.document_id,
        base_client_id=stored.client_id,
        status=Annotation.Status.CONFLICT,
        source=Annotation.Source.INHERITED,
    )
    if stored.status == Annotation.Status.SUPERSEDED and handed_on.exists():
        now = successors_named(sentence_named(access, given.sentence))
        raise HttpError(409, f"The sentence is now {now}. Your answer is kept among their `conflicts`.")
    return Answer.of(stored)


@router.in_project("POST", "/skips", Role.ANNOTATOR, Role.LEAD, status=204)
def skip_sentence(access: Access, given: Skip) -> None:
    """Leave a sentence to others."""
    services.sentence_skip(sentence=sentence_named(access, given.sentence), contributor=access.contributor)


@router.in_project("GET", "/agreement", Role.LEAD)
def get_agreement(access: Access) -> Agreement:
    """Say how far the people who answered the same sentences agree."""
    found = agreement.agreement_of(access.project)
    return Agreement.of(found, pairs=[PairAgreement.of(pair) for pair in found.pairs])
