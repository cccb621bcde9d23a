"""All that stands on one sentence, as a lead weighs it."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.corpora.models import Document, Sentence
from annotation.labels.models import Annotation, Curation, Rejection
from annotation.labels.selectors import answers_current, curations_current
from defreview.accounts.models import Contributor, Project

# How far back the key for undo reaches. An older decision is withdrawn on its own page.
UNDO_REACH = timedelta(hours=1)


@dataclass(frozen=True)
class Dispute:
    sentence: Sentence
    answers: list[Annotation]
    curation: Curation | None
    rejection: Rejection | None

    @property
    def ruling(self) -> Curation | Rejection | None:
        """What a lead did last, if it can be undone."""
        is_decided = self.curation and self.curation.method == Curation.Method.DECIDED
        return self.curation if is_decided else self.rejection

    @property
    def ruling_version(self) -> str:
        return "".join(f"{row.pk if row else 0}:" for row in (self.curation, self.rejection))

    @property
    def version(self) -> str:
        """Changes with any answer, curation or rejection."""
        return self.ruling_version + "-".join(str(answer.pk) for answer in self.answers)


def _rejections_unanswered() -> QuerySet[Rejection]:
    here = {"sentence": OuterRef("sentence")}
    return Rejection.objects.filter(
        ~Exists(answers_current().filter(**here)), ~Exists(curations_current().filter(**here)), undone_at=None
    )


def dispute_of(sentence: Sentence) -> Dispute:
    answers = answers_current().filter(sentence=sentence).select_related("contributor")
    curations = curations_current().filter(sentence=sentence).select_related("annotation", "decided_by")
    return Dispute(
        sentence,
        # By person, so that each keeps their digit from one sentence to the next.
        list(answers.order_by("extra", "contributor_id")),
        curations.first(),
        _rejections_unanswered().filter(sentence=sentence).select_related("decided_by").last(),
    )


def last_ruled_on(project: Project, lead: Contributor) -> Sentence | None:
    """The sentence of the lead's latest ruling that still stands."""
    since = timezone.now() - UNDO_REACH
    # As a subquery, or SQLite would start from the project's sentences.
    here = Sentence.objects.filter(
        pk=OuterRef("sentence"), project=project, retired_at=None, document__state=Document.State.READY
    )
    theirs = Q(Exists(here), decided_by=lead)
    # A decision that an undo brought back has a new row, and its labels keep the time when it was made.
    decisions = curations_current().filter(theirs, annotation__created_at__gt=since)
    rejections = _rejections_unanswered().filter(theirs, created_at__gt=since)
    latest = [
        *decisions.values_list("annotation__created_at", "sentence").order_by("-annotation__created_at")[:1],
        *rejections.values_list("created_at", "sentence").order_by("-created_at")[:1],
    ]
    return Sentence.objects.get(pk=max(latest)[1]) if latest else None
