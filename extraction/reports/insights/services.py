"""Counting a project's labels, for every insight at once."""

from collections.abc import Mapping
from dataclasses import asdict

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.corpora.models import Document, Sentence
from annotation.corpora.selectors import documents_in_use, sentences_of
from annotation.corpora.services import batches
from annotation.labels.models import Suggestion
from annotation.labels.selectors import curations_current
from annotation.text.labels import Labels
from defreview.accounts.models import Project, User
from defreview.accounts.services import project_lock
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.parsing import Syntax, parses_of, syntax_of
from extraction.reports.glossary.building import glossary_refresh
from extraction.reports.glossary.models import Entry
from extraction.reports.glossary.spellings import is_symbol
from extraction.reports.glossary.staleness import basis_of
from extraction.reports.insights.counting import Mention, Paper, Tally
from extraction.reports.insights.models import Insights, Source
from extraction.reports.insights.selectors import insights_basis, pairs_counted

# Before the evaluations that wait in its lane, which take far longer.
COUNT_INSIGHTS = JobKind("count-insights", "Count the insights", lane=Lane.SLOW, priority=2)


def insights_enqueue(*, project: Project, user: User) -> Job:
    return job_enqueue(COUNT_INSIGHTS, project=project, started_by=user)


def insights_count(*, project: Project, progress: Progress) -> None:
    """Count curated labels and suggestions apart, and replace the stored figures of both."""
    # Read first, so that what changes during the count leaves it out of date.
    labels_basis = basis_of(project)
    glossary_refresh(project=project, progress=progress.part(0, 0.3))
    basis = insights_basis(project, labels_basis)
    syntax = syntax_of(project, progress)
    documents = list(documents_in_use(project).only("metadata", "collection"))
    papers = {row.pk: Paper.described(row.metadata, collection=row.collection) for row in documents}
    tallies = {source: Tally() for source in Source.values}
    models: set[str] = set()
    for done, document in enumerate(documents):
        progress.update(0.3 + 0.7 * done / len(documents), f"{done:,} of {len(documents):,} documents")
        order = list(sentences_of(document).filter(excluded=False).values_list("pk", flat=True))
        suggested, names = _suggested(document)
        models |= names
        for source, labels in ((Source.CURATED, _curated(document)), (Source.SUGGESTED, suggested)):
            tallies[source].add_document(papers[document.pk], [labels.get(pk) for pk in order])
            _spans_add(tallies[source], {pk: labels[pk] for pk in order if pk in labels}, syntax)
    counted = {
        source: tally.figures(
            models if source == Source.SUGGESTED else (), _mentions(project, source, papers), papers
        )
        for source, tally in tallies.items()
    }
    with transaction.atomic():
        project_lock(project.pk)
        progress.confirm()
        for name, figures in counted.items():
            defaults = {"figures": asdict(figures), "basis": basis}
            Insights.objects.update_or_create(project=project, source=name, defaults=defaults)


def _curated(document: Document) -> dict[int, Labels]:
    rows = curations_current().filter(sentence__document=document)
    return {pk: Labels.from_json(labels) for pk, labels in rows.values_list("sentence", "annotation__labels")}


def _suggested(document: Document) -> tuple[dict[int, Labels], set[str]]:
    """For the sentences that are not curated, as in the glossary; and the models that made them."""
    is_curated = Exists(curations_current().filter(sentence=OuterRef("pk")))
    suggestions = Suggestion.objects.filter(
        ~is_curated, sentence__document=document, sentence__retired_at=None
    )
    rows = list(suggestions.values_list("pk", "labels", "model", "version"))
    models = {f"{model} v{version}" if version else model for *_, model, version in rows}
    return {pk: Labels.from_json(labels) for pk, labels, *_ in rows}, models


def _spans_add(tally: Tally, labels: Mapping[int, Labels], syntax: Syntax) -> None:
    for some in batches([pk for pk, each in labels.items() if each.spans]):
        sentences = list(Sentence.objects.filter(pk__in=some))
        parses = parses_of(sentences, syntax, Progress())
        for sentence, parse in zip(sentences, parses, strict=True):
            tally.add_spans(sentence.pure(), labels[sentence.pk], parse.tags if parse else None)


def _mentions(project: Project, source: str, papers: Mapping[int, Paper]) -> list[Mention]:
    """A sentence counts once for a term. Variables are left out, as in the paper."""
    pairs = pairs_counted(project, source)
    rows = set(pairs.values_list("entry", "document", "sentence"))
    entries = Entry.objects.filter(pk__in=pairs.values("entry"))
    named = {entry.pk: (entry.name, str(entry)) for entry in entries if not is_symbol(entry.name)}
    return [Mention(entry, *named[entry], pk) for entry, pk, _ in rows if entry in named and pk in papers]
