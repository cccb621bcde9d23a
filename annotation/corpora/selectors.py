from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.db.models import QuerySet

from annotation.corpora.models import Document, Formula, Sentence
from annotation.text import documents
from annotation.text.documents import Range
from annotation.text.meanings import Place
from defreview.accounts.models import Project

Result = TypeVar("Result")
VISIBLE = (Document.State.READY, Document.State.ARCHIVED)


def documents_visible(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(project=project, state__in=VISIBLE).order_by("pk")


def documents_in_use(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(project=project, state=Document.State.READY).order_by("pk")


def sentences_of(document: Document) -> QuerySet[Sentence]:
    """Today's sentences, in reading order, the excluded ones among them."""
    return Sentence.objects.filter(document=document, retired_at=None).order_by("start")


def sentences_in_use(project: Project) -> QuerySet[Sentence]:
    """Those that are labelled, trained on and counted."""
    return Sentence.objects.filter(
        project=project, document__state=Document.State.READY, retired_at=None, excluded=False
    ).order_by("document_id", "start")


@dataclass(frozen=True)
class DocumentText:
    """A stored document read whole, with the way between places in it and document offsets."""

    row: Document

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(sentences_of(self.row))

    @cached_property
    def formulae(self) -> list[Formula]:
        return list(self.row.formulae.order_by("fid"))

    @cached_property
    def pure(self) -> documents.Document:
        index = {sentence.pk: number for number, sentence in enumerate(self.sentences)}
        return documents.Document(
            title=self.row.title,
            sentences=tuple(sentence.pure() for sentence in self.sentences),
            formulae=tuple(
                documents.Formula(f.fid, f.tex, index[f.sentence_id], f.token, f.display, f.external_id)
                for f in self.formulae
            ),
            sections=tuple(self.row.sections),
            collection=self.row.collection,
            metadata=self.row.metadata,
        )

    def offsets(self, place: Place) -> Range:
        start = self.sentences[place.sentence].start
        return start + place.start, start + place.end

    def place(self, start: int, end: int) -> Place:
        """A stretch that a split has cut in two keeps its first part."""
        index = bisect_right(self.sentences, start, key=lambda sentence: sentence.start) - 1
        sentence = self.sentences[index]
        return Place(index, start - sentence.start, min(end, sentence.end) - sentence.start)


def read_steadily(document: Document, read: Callable[[DocumentText], Result]) -> Result:
    """Read a document in several queries, and again if somebody split or joined its sentences meanwhile."""
    revision = Document.objects.filter(pk=document.pk).values_list("revision", flat=True)
    while True:
        before = revision.first()
        try:
            result = read(DocumentText(document))
        except LookupError:
            if revision.first() == before:
                raise
        else:
            if revision.first() == before:
                return result
