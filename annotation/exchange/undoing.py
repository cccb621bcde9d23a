"""Taking an import back, as long as nobody has built on it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q

from annotation.corpora.models import Document, Flag, Sentence
from annotation.corpora.selectors import VISIBLE
from annotation.corpora.services import DELETE_DOCUMENTS, batches, document_announce
from annotation.exchange.batches import uploads_delete
from annotation.exchange.models import Addition, Batch
from annotation.exchange.services import import_lock
from annotation.gold.models import Change, Entry, ImportedFormula
from annotation.gold.signals import gold_changed
from annotation.labels.models import Annotation, Curation, Rejection, Suggestion
from annotation.labels.services.imports import labels_withdraw
from annotation.labels.services.states import documents_close
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.locks import Taken
from defreview.jobs.services import job_enqueue


def undo_obstacle(batch: Batch) -> str:
    """Why the import cannot be undone, or nothing."""
    if batch.state == Batch.State.UNDONE:
        return "It has been undone already."
    if batch.state == Batch.State.WAITING or (batch.job and batch.job.is_active):
        return "It has not finished. Wait for it, or cancel it first."
    additions = _additions(batch)
    if not additions:
        return "Nothing that it added is left to remove."
    return next(filter(None, _obstacles(batch, additions)), "")


def batch_undo(*, batch: Batch) -> None:
    """Delete the documents that it added, and take its labels, suggestions and gold off older ones."""
    try:
        with import_lock(batch.project, wait=False), transaction.atomic():
            # Every save takes this lock, so one either comes before the check or finds its document gone.
            project_lock(batch.project_id)
            batch.refresh_from_db()
            if obstacle := undo_obstacle(batch):
                raise Refusal(f"This import cannot be undone. {obstacle}")
            _take_off_older_documents(batch, [each for each in _additions(batch) if not each.is_new])
            _delete_new_documents(batch)
            Addition.objects.filter(report__batch=batch).delete()
            batch.state = Batch.State.UNDONE
            batch.save()
            uploads_delete(batch)
    except Taken:
        raise Refusal("An import is running in this project. Try again when it has finished.") from None


def _additions(batch: Batch) -> list[Addition]:
    """Without those to documents that the same batch had brought, which go with them."""
    own = Addition.objects.filter(report__batch=batch, document__state__in=VISIBLE)
    brought = own.filter(is_new=True, document=OuterRef("document"))
    return list(own.filter(Q(is_new=True) | ~Exists(brought)).order_by("pk"))


def _ids(lists: Iterable[list[int]]) -> list[int]:
    return sorted({pk for ids in lists for pk in ids})


def _obstacles(batch: Batch, additions: Sequence[Addition]) -> Iterator[str | None]:
    began = batch.reports.aggregate(first=Min("created_at"))["first"]
    own = Addition.objects.filter(report__batch=batch)
    earlier_here = own.filter(document=OuterRef("document"), pk__lt=OuterRef("pk"))
    later = Addition.objects.filter(
        Exists(earlier_here), report__project=batch.project, document__state__in=VISIBLE
    )
    if name := later.exclude(report__batch=batch).values_list("report__batch__name", flat=True).last():
        yield f"The later import of {name} added to the same documents. Undo that one first."

    new = own.filter(is_new=True, document__state__in=VISIBLE).values("document")
    yield _labelling(Q(sentence__document__in=new), began)
    if flag := Flag.objects.filter(sentence__document__in=new).first():
        yield f"{flag.author} has left a note in “{flag.sentence.document}”."
    for some in batches(_ids(each.annotations for each in additions)):
        sentences = Sentence.objects.filter(annotations__in=some)
        yield _labelling(Q(sentence__in=sentences), began)
        if sentence := sentences.exclude(retired_at=None).first():
            yield f"A sentence that it labelled in “{sentence.document}” has been split or joined since."

    with_gold = own.filter(Q(is_new=True) | ~Q(changes=[]), document__state__in=VISIBLE).values("document")
    changes = Change.objects.filter(project=batch.project, document__in=with_gold, created_at__gte=began)
    if edit := changes.exclude(author__user=None).first():
        yield f"{edit.author} has edited the gold of “{edit.document}”."
    first = changes.aggregate(first=Min("sequence"))["first"]
    if first and (version := batch.project.gold_versions.filter(sequence__gte=first).first()):
        yield f"The gold version “{version}” holds its identifiers."


def _labelling(sentences: Q, began: datetime) -> str | None:
    since = sentences & Q(created_at__gte=began)
    if answer := Annotation.objects.filter(since, source=Annotation.Source.EDITOR).first():
        return f"{answer.contributor} has labelled “{answer.sentence.document}”."
    decision = Curation.objects.filter(since).exclude(decided_by=None).first()
    if ruling := decision or Rejection.objects.filter(since).first():
        return f"{ruling.decided_by} has curated “{ruling.sentence.document}”."
    return None


def _take_off_older_documents(batch: Batch, additions: Sequence[Addition]) -> None:
    labels_withdraw(
        project=batch.project,
        annotations=_ids(each.annotations for each in additions),
        superseded=_ids(each.superseded for each in additions),
        displaced=_ids(each.displaced for each in additions),
    )
    for some in batches(_ids(each.suggested for each in additions)):
        Suggestion.objects.filter(sentence__in=some, stamp=None).delete()
    # The pre-labeller then fills the gaps.
    for document in {each.document for each in additions if each.suggested}:
        document_announce(document)

    # An import writes gold only where there is no history, so without its changes all is as before.
    changes = _ids(each.changes for each in additions)
    for some in batches(changes):
        gone = Change.objects.filter(pk__in=some)
        Entry.objects.filter(
            document__in=gone.values("document"), sequence__in=gone.values("sequence")
        ).delete()
        ImportedFormula.objects.filter(formula__in=gone.values("formula")).delete()
        gone.delete()
    if changes:
        gold_changed.send(Change, project=batch.project)


def _delete_new_documents(batch: Batch) -> None:
    """At once, since one by one a dump's documents would hold up people's saves. A job removes the rows."""
    new = Addition.objects.filter(report__batch=batch, is_new=True).values("document")
    if Document.objects.filter(pk__in=new).update(state=Document.State.DELETING):
        documents_close(new)
        job_enqueue(DELETE_DOCUMENTS, project=batch.project)
