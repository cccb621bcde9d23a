from django.urls import reverse

from annotation.exchange.catalogue import CORPORA
from annotation.exchange.models import ImportReport
from annotation.exchange.public import ADD_CORPUS, corpus_import, files_downloaded, files_stored
from annotation.exchange.services import (
    IMPORT_ARTICLE,
    IMPORT_FILE,
    file_read,
    reading_store,
    source_bytes,
    source_store,
)
from annotation.gold.wikimedia import fetch_article
from defreview.jobs.kinds import Done, handles
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.wording import counted


def _done(report: ImportReport) -> Done:
    notes = f" The report has {counted(len(report.notes), 'note')}." if report.notes else ""
    return Done(f"{report}{notes}", reverse("exchange:report", args=[report.project.slug, report.pk]))


@handles(IMPORT_FILE)
def import_file(job: Job, progress: Progress) -> Done:
    given = job.arguments
    source = job.project.source_files.get(pk=given["source"])
    reading = file_read(
        source_bytes(source),
        given["name"],
        format=given["format"] or None,
        title=given["title"],
        progress=progress,
    )
    return _done(reading_store(project=job.project, reading=reading, source=source, progress=progress))


@handles(IMPORT_ARTICLE)
def import_article(job: Job, progress: Progress) -> Done:
    article = fetch_article(job.arguments["article"])
    data = article.wikitext.encode()
    reading = file_read(data, article.title, format="wikitext", title=article.title, progress=progress)
    source = source_store(project=job.project, name=f"{article.title}.wiki", data=data)
    return _done(reading_store(project=job.project, reading=reading, source=source, progress=progress))


@handles(ADD_CORPUS)
def add_corpus(job: Job, progress: Progress) -> Done:
    corpus = CORPORA[job.arguments["corpus"]]
    files = files_stored(corpus, job.project) or files_downloaded(corpus, progress.part(0, 0.2))
    return _done(
        corpus_import(project=job.project, corpus=corpus, files=files, progress=progress.part(0.2, 1))
    )
