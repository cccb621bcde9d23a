from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db import transaction
from django.db.models import F

from annotation.corpora.models import Document, Formula, Sentence, SourceFile, new_sentence_id
from annotation.corpora.signals import document_changed
from annotation.text import documents
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.kinds import JobKind
from defreview.jobs.services import job_enqueue

DELETE_DOCUMENTS = JobKind("delete-documents", "Delete documents", priority=5)
# SQLite has one writer at a time, and people's saves wait behind every transaction.
ROWS_PER_TRANSACTION = 300
MAX_TITLE = 500

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int = ROWS_PER_TRANSACTION) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


def sentence_row(document: Document, sentence: documents.Sentence, *, start: int) -> Sentence:
    """An unsaved row for the sentence."""
    return Sentence(
        project_id=document.project_id,
        document=document,
        public_id=sentence.id or new_sentence_id(),
        start=start,
        paragraph=sentence.paragraph,
        section=sentence.section,
        text=sentence.text,
        tokens=[list(token) for token in sentence.tokens],
        marks=[[mark.start, mark.end, mark.kind, mark.target] for mark in sentence.marks],
        metadata=dict(sentence.metadata),
        excluded=sentence.excluded,
    )


def document_announce(document: Document) -> None:
    """Call in the transaction that changed the document's sentences."""
    Document.objects.filter(pk=document.pk).update(revision=F("revision") + 1)
    document_changed.send(Document, document=document)


@transaction.atomic
def document_set_state(*, document: Document, state: Document.State) -> None:
    # The queue follows the state, and must not miss a rejection or a change of the answers asked for.
    project_lock(document.project_id)
    if not Document.objects.filter(pk=document.pk).exclude(state=Document.State.DELETING).update(state=state):
        raise Refusal(f"“{document.title}” has been deleted.")
    document.state = state
    document_changed.send(Document, document=document)
    if state == Document.State.DELETING:
        job_enqueue(DELETE_DOCUMENTS, project=document.project)


def document_rename(*, document: Document, title: str) -> None:
    title = " ".join(title.split())
    if not 0 < len(title) <= MAX_TITLE or "\0" in title:
        raise Refusal(f"A document's title takes 1 to {MAX_TITLE} characters.")
    document.title = title
    document.save(update_fields=["title"])


def document_purge(document: Document) -> None:
    """Remove a hidden document for good, in transactions small enough not to hold up people's saves."""
    for model in (Formula, Sentence):
        ids = list(model.objects.filter(document=document).values_list("pk", flat=True))
        for batch in batches(ids):
            model.objects.filter(pk__in=batch).delete()
    Document.objects.filter(pk=document.pk).delete()


def source_discard_if_unused(source: SourceFile) -> None:
    if SourceFile.objects.filter(pk=source.pk, documents=None).delete()[0]:
        source.file.delete(save=False)
