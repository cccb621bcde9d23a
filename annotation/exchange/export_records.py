"""A project as records, with the labels that were asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from django.db.models import Count, Q

from annotation.corpora.models import Document, Formula, Sentence
from annotation.corpora.selectors import DocumentText, documents_in_use, read_steadily
from annotation.formats.records import Labelling, Record
from annotation.gold.ledger import ledgers
from annotation.gold.selectors import document_meanings, gold_as_decided
from annotation.labels.models import Suggester, Suggestion
from annotation.labels.selectors import answers_current, curations_current, far_links_resolved
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor, Project

# Small documents are read together, so that the queries grow with the sentences and not with the documents.
BATCH_SENTENCES = 1_000
BATCH_DOCUMENTS = 500


@dataclass(frozen=True)
class Selection:
    """The suggestions, or a contributor's `visible` answers, or else the curated labels and gold."""

    suggestions: bool = False
    contributor: Contributor | None = None
    visible: Q = field(default_factory=Q)
    # The sentences whose suggestions are left out.
    withheld: frozenset[int] = frozenset()

    @property
    def is_curated(self) -> bool:
        return not self.suggestions and self.contributor is None


CURATED = Selection()


def project_records(project: Project, selection: Selection) -> Iterator[Record]:
    batch: list[Document] = []
    size = 0
    for document in documents_in_use(project).annotate(size=Count("sentences")):
        if batch and (size + document.size > BATCH_SENTENCES or len(batch) == BATCH_DOCUMENTS):
            yield from _read_together(batch, selection)
            batch, size = [], 0
        batch.append(document)
        size += document.size
    yield from _read_together(batch, selection)


def record_of(text: DocumentText, selection: Selection = CURATED) -> Record:
    return _records([text], selection)[0]


def _read_together(documents: Sequence[Document], selection: Selection) -> Iterator[Record]:
    """A document whose sentences somebody split or joined meanwhile is read again, by itself."""
    records = {}
    with suppress(LookupError):
        records = dict(zip(documents, _records(_texts(documents), selection), strict=True))
    standing = Document.objects.filter(pk__in=[row.pk for row in documents], state=Document.State.READY)
    revisions = dict(standing.values_list("pk", "revision"))
    for document in documents:
        if document in records and revisions.get(document.pk) == document.revision:
            yield records[document]
        elif document.pk in revisions:
            yield read_steadily(document, partial(record_of, selection=selection))


def _texts(documents: Sequence[Document]) -> list[DocumentText]:
    sentences, formulae = defaultdict(list), defaultdict(list)
    rows = Sentence.objects.filter(document__in=documents, retired_at=None)
    for sentence in rows.defer("search_text").order_by("document", "start"):
        sentences[sentence.document_id].append(sentence)
    for formula in Formula.objects.filter(document__in=documents).order_by("document", "fid"):
        formulae[formula.document_id].append(formula)
    texts = [DocumentText(document) for document in documents]
    for text in texts:
        vars(text).update(sentences=sentences[text.row.pk], formulae=formulae[text.row.pk])
    return texts


def _records(texts: Sequence[DocumentText], selection: Selection) -> list[Record]:
    documents = [text.row for text in texts]
    labellings = _labellings(documents, selection)
    gold = ledgers([document.pk for document in documents]) if selection.is_curated else {}
    records = []
    for text in texts:
        own = {n: labellings[row.pk] for n, row in enumerate(text.sentences) if row.pk in labellings}
        for index, labelling in own.items():
            if labelling.labels.far_links:
                own[index] = replace(labelling, labels=far_links_resolved(labelling.labels, text))
        record = Record(text.pure, own)
        if ledger := gold.get(text.row.pk):
            meanings = document_meanings(text) if ledger.entries(None) else ()
            record = replace(record, gold=gold_as_decided(text, ledger, inherit=False), meanings=meanings)
        records.append(record)
    return records


def _labellings(documents: Sequence[Document], selection: Selection) -> dict[int, Labelling]:
    """By sentence."""
    here = Q(sentence__document__in=documents)
    if selection.suggestions:
        return {
            row.pk: Labelling(
                Labels.from_json(row.labels),
                "model",
                str(Suggester(model=row.model, version=row.version)),
                row.confidence,
            )
            for row in Suggestion.objects.filter(here)
            if row.pk not in selection.withheld
        }
    if person := selection.contributor:
        answers = answers_current().filter(here, selection.visible, contributor=person)
        return {
            sentence: Labelling(Labels.from_json(labels), "answer", person.name)
            for sentence, labels in answers.values_list("sentence", "labels")
        }
    curated = curations_current().filter(here)
    return {
        sentence: Labelling(Labels.from_json(labels), author=author)
        for sentence, labels, author in curated.values_list(
            "sentence", "annotation__labels", "annotation__contributor__name"
        )
    }
