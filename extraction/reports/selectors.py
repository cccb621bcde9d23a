from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.safestring import SafeString

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.models import Document
from annotation.corpora.selectors import DocumentText
from annotation.gold.models import Change
from annotation.gold.selectors import document_gold
from annotation.text.labels import Labels
from defreview.accounts.models import Project
from extraction.reports.models import IdentifierOutcome, Run, SentenceOutcome
from extraction.reports.published import PUBLISHED, Published
from extraction.scoring.policy import accepts


def runs_of(project: Project) -> QuerySet[Run]:
    return project.runs.exclude(scores={}).order_by("-pk")


def published_beside(runs: Sequence[Run]) -> Published | None:
    return next((PUBLISHED[run.corpus] for run in runs if run.corpus in PUBLISHED), None)


@dataclass(frozen=True)
class Comparison:
    outcome: SentenceOutcome
    count: int
    expected: SafeString
    predicted: SafeString


def comparison(outcome: SentenceOutcome, count_name: str) -> Comparison:
    sentence = outcome.sentence.pure()
    return Comparison(
        outcome,
        outcome.counts[count_name],
        sentence_html(sentence, label_highlights(Labels.from_json(outcome.expected))),
        sentence_html(sentence, label_highlights(Labels.from_json(outcome.predicted), "suggested")),
    )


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
