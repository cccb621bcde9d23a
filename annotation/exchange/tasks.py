from django.urls import reverse

from annotation.exchange.batches import PREVIEW
from annotation.exchange.catalogue import CORPORA
from annotation.exchange.models import Batch
from annotation.exchange.previews import preview_make
from annotation.exchange.public import ADD_CORPUS, corpus_import, files_downloaded, files_stored
from annotation.exchange.selectors import totals_of
from annotation.exchange.services import IMPORT_ARTICLE, IMPORT_FILE, file_read, reading_store, source_store
from annotation.exchange.sharing import batch_import
from annotation.gold.wikimedia import fetch_article
from defreview.errors import Refusal
from defreview.jobs.kinds import Done, Unfinished, handles, helps
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.sharing import sharing
from defreview.wording import counted


def _done(batch: Batch) -> Done:
    batch.refresh_from_db()
    if batch.state == Batch.State.UNDONE:
        raise Refusal("The import has been undone.")
    totals = totals_of([batch])[batch.pk]
    if totals.files == totals.failed > 0:
        first = batch.reports.earliest("pk").error
        raise Refusal(
            first if totals.files == 1 else f"None of the {totals.files:,} files could be read. {first}"
        )
    count = len(batch.notes) + sum(map(len, batch.reports.values_list("notes", flat=True).iterator()))
    notes = f" The report has {counted(count, 'note')}." if count else ""
    return Done(f"{totals}{notes}", reverse("exchange:batch", args=[batch.project.slug, batch.pk]))


@handles(PREVIEW)
def preview(job: Job, progress: Progress) -> Done:
    given = job.arguments
    if batch := job.project.batches.filter(pk=given["batch"], revision=given["revision"]).first():
        preview_make(batch=batch, progress=progress)
    return Done()


@handles(IMPORT_FILE)
@helps(IMPORT_FILE)
def import_files(job: Job, progress: Progress) -> Done | Unfinished:
    batch = job.project.batches.get(pk=job.arguments["batch"])
    with sharing(job, progress) as share:
        if not batch_import(batch=batch, share=share):
            return Unfinished()
    return _done(batch) if share.is_owner else Done()


@handles(IMPORT_ARTICLE)
def import_article(job: Job, progress: Progress) -> Done:
    article = fetch_article(job.arguments["article"])
    data = article.wikitext.encode()
    reading = file_read(data, article.title, format="wikitext", title=article.title, progress=progress)
    source = source_store(project=job.project, name=f"{article.title}.wiki", data=data)
    return _done(reading_store(project=job.project, reading=reading, source=source, progress=progress).batch)


@handles(ADD_CORPUS)
def add_corpus(job: Job, progress: Progress) -> Done:
    corpus = CORPORA[job.arguments["corpus"]]
    files = files_stored(corpus, job.project) or files_downloaded(corpus, progress.part(0, 0.2))
    return _done(
        corpus_import(project=job.project, corpus=corpus, files=files, progress=progress.part(0.2, 1)).batch
    )
