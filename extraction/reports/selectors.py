from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, TextField, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Length
from django.utils.safestring import SafeString

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Document
from annotation.corpora.selectors import DocumentText
from annotation.gold.models import Change
from annotation.gold.selectors import document_gold
from annotation.labels.blindness import still_asked
from annotation.labels.models import Annotation, Curation
from annotation.labels.selectors import curations_current, curations_in_use
from annotation.text.labels import Labels
from defreview.accounts.access import Access
from defreview.accounts.models import Project
from extraction.learning.methods import TERMS
from extraction.reports.models import IdentifierOutcome, Run, SentenceOutcome
from extraction.reports.published import PUBLISHED, Published
from extraction.reports.tallies import term_scores
from extraction.scoring.policy import accepts
from extraction.terms import Prediction
from extraction.terms.contradictions import CONFIDENT, contradicts
from extraction.terms.ordering import RANDOM

SUREST_FIRST = ("-confidence", "pk")


def runs_of(project: Project) -> QuerySet[Run]:
    return project.runs.exclude(scores={}).order_by("-pk")


def runs_listed(project: Project) -> QuerySet[Run]:
    """Without the dozens that make up the feature ranking, which open from its table."""
    return runs_of(project).filter(merit=None)


def published_beside(runs: Sequence[Run]) -> Published | None:
    return next((PUBLISHED[run.corpus] for run in runs if run.corpus in PUBLISHED), None)


@dataclass(frozen=True)
class Comparison:
    outcome: SentenceOutcome
    count: int
    expected: SafeString
    predicted: SafeString


def comparison(outcome: SentenceOutcome, count_name: str = "") -> Comparison:
    sentence = outcome.sentence.pure()
    return Comparison(
        outcome,
        outcome.counts.get(count_name, 0),
        sentence_html(sentence, label_highlights(Labels.from_json(outcome.expected))),
        sentence_html(sentence, label_highlights(Labels.from_json(outcome.predicted), "suggested")),
    )


def asked_again(access: Access) -> Q:
    """The outcomes whose text has gone back to the queue since the run, and may come to this member."""
    start = OuterRef("sentence__start")
    successors = still_asked(access).filter(
        document=OuterRef("sentence__document"),
        start__lt=start + Length(OuterRef("sentence__text")),
        start__gt=start - Length("sentence__text"),
    )
    is_asked = Exists(still_asked(access).filter(pk=OuterRef("sentence")))
    # In this order, so that SQLite looks for the successors of retired sentences only.
    return Q(is_asked) | (Q(sentence__retired_at__isnull=False) & Q(Exists(successors)))


@dataclass(frozen=True)
class Sample:
    """`scores` have the form of a run's."""

    size: int
    scores: dict[str, object]


def resampled_with(run: Run) -> Combinable:
    """The group of a sentence's outcome: its document, or else its text."""
    if run.folded != "documents":
        return F("sentence__text")
    alone = When(sentence__document__collection=True, then="sentence__text")
    return Case(alone, default="sentence__document__content_hash", output_field=TextField())


def random_sample(run: Run) -> Sample | None:
    """A term run's scores on those of its sentences that the queue had drawn at random."""
    # Whoever was asked first, the curated labels may be a later revision, or inherited after a split.
    is_drawn = Q(queue_reason=RANDOM) | Q(source=Annotation.Source.INHERITED, sentence__queued__reason=RANDOM)
    answers = Annotation.objects.filter(
        is_drawn, sentence=OuterRef("sentence"), created_at__lte=run.created_at
    )
    drawn = run.sentence_outcomes.filter(Exists(answers)).order_by("pk")
    rows = list(drawn.values_list(resampled_with(run), "counts"))
    return Sample(len(rows), term_scores(rows, run.seed)) if rows else None


def run_to_doubt_by(project: Project) -> Run | None:
    """The latest whole run of a model that measures its confidence, with all its features if there is one."""
    whole = runs_of(project).filter(task=TERMS.task, model__in=TERMS.trained, only_folds=None)
    return whole.filter(without=[]).first() or whole.first()


def curated_since(run: Run) -> int:
    return curations_in_use(run.project).filter(pk__gt=run.position, replaces=None).count()


def contradicted(run: Run) -> list[int]:
    """The sentences, surest first, whose labels are still those that it scored and no lead has confirmed."""
    is_confirmed = Q(method=Curation.Method.DECIDED, replaces__annotation__labels=F("annotation__labels"))
    standing = curations_current().filter(~is_confirmed, sentence=OuterRef("sentence"), pk__lte=run.position)
    outcomes = run.sentence_outcomes.filter(
        Exists(standing),
        confidence__gte=CONFIDENT,
        counts__has_any_keys=["span-fp", "span-fn"],
        sentence__excluded=False,
        sentence__document__state=Document.State.READY,
    )
    rows = outcomes.order_by(*SUREST_FIRST).values_list("sentence", "expected", "predicted", "confidence")
    return [
        sentence
        for sentence, expected, predicted, confidence in rows
        if contradicts(Prediction(Labels.from_json(predicted), confidence), Labels.from_json(expected))
    ]


def accepted_since(run: Run, outcomes: Sequence[IdentifierOutcome]) -> set[int]:
    """The false positives among the outcomes that today's gold accepts."""
    wrong = [outcome for outcome in outcomes if outcome.kind == IdentifierOutcome.Kind.FP]
    changed = Change.objects.filter(project=run.project, sequence__gt=run.position).values("document")
    documents = Document.objects.filter(pk__in=changed).filter(pk__in={o.formula.document_id for o in wrong})
    meanings = {
        (document.pk, formula.fid, meaning.identifier): meaning
        for document in documents
        for formula in document_gold(DocumentText(document))
        for meaning in formula.meanings
    }
    return {
        outcome.pk
        for outcome in wrong
        if (meaning := meanings.get((outcome.formula.document_id, outcome.formula.fid, outcome.identifier)))
        and accepts(meaning, outcome.definiens)
    }
