"""Storing what was read. batches.py takes a person's files from their upload to here."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import PurePath

from django.db import transaction

from annotation.corpora.models import SourceFile
from annotation.corpora.services import ROWS_PER_TRANSACTION
from annotation.exchange.models import Batch, ImportReport
from annotation.exchange.plans import Plan
from annotation.exchange.readings import Reading, read_whole
from annotation.exchange.storing import UNNAMED_AUTHOR, Storer
from annotation.formats.archives import Entry
from annotation.formats.decoding import storable
from annotation.formats.records import Record
from annotation.formats.uploads import Choices, Folder
from defreview.accounts.models import Project, User
from defreview.accounts.selectors import project_find
from defreview.accounts.services import project_create, project_lock, project_require_active
from defreview.errors import Refusal
from defreview.jobs.files import file_store
from defreview.jobs.kinds import JobKind
from defreview.jobs.locks import site_lock
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from defreview.wording import printable

__all__ = [
    "IMPORT_ARTICLE",
    "IMPORT_FILE",
    "Reading",
    "article_enqueue",
    "file_read",
    "import_lock",
    "project_for_import",
    "reading_store",
    "source_bytes",
    "source_keep",
    "source_store",
]

IMPORT_FILE = JobKind("import", "Import", priority=9)
IMPORT_ARTICLE = JobKind("import-article", "Fetch an article", priority=9)
DOCUMENTS_PER_TRANSACTION = 20


def file_read(
    data: bytes,
    name: str,
    *,
    format: str | None = None,
    label_map: Mapping[str, str] | None = None,
    title: str = "",
    progress: Progress,
) -> Reading:
    """`title` replaces the title of a lone document."""
    name = printable(name)
    plan = Plan(Choices(format or "", label_map=label_map or {}), titles={name: title})
    return read_whole([Folder.of(data, name)], plan, name, progress)


def project_for_import(name: str) -> Project:
    project = project_find(name) or project_create(name=name)
    project_require_active(project)
    return project


def source_keep(*, project: Project, entry: Entry) -> SourceFile:
    with entry.open() as stream:
        digest = hashlib.sha256()
        while chunk := stream.read(2**20):
            digest.update(chunk)
        if known := project.source_files.filter(sha256=digest.hexdigest()).first():
            return known
        path = file_store(f"{project.folder}/sources/{digest.hexdigest()}-", stream)
    defaults = {"name": printable(PurePath(entry.name).name)[-300:], "file": path}
    return project.source_files.get_or_create(sha256=digest.hexdigest(), defaults=defaults)[0]


def source_store(*, project: Project, name: str, data: bytes) -> SourceFile:
    return source_keep(project=project, entry=Entry.of(data, name))


def source_bytes(source: SourceFile) -> bytes:
    with source.file.open("rb") as file:
        return bytes(file.read())


def import_lock(project: Project, *, wait: bool = True) -> AbstractContextManager[None]:
    """One import at a time: each would take the other's unfinished document for a leftover."""
    return site_lock(f"import-{project.pk}", wait=wait)


def reading_store(
    *,
    project: Project,
    reading: Reading,
    source: SourceFile | None,
    answers_of: str = "",
    credit: str = UNNAMED_AUTHOR,
    batch: Batch | None = None,
    progress: Progress,
) -> ImportReport:
    """With no batch, the reading is one by itself. A file that its batch began to store is taken up again."""
    batch = batch or Batch.objects.create(project=project, name=reading.name[-300:], state=Batch.State.DONE)
    total = reading.sentences or sum(len(record.document.sentences) for record in reading.records)
    with import_lock(project):
        if Batch.objects.filter(pk=batch.pk, state=Batch.State.UNDONE).exists():
            raise Refusal("The import was undone meanwhile.")
        report = batch.reports.get_or_create(project=project, name=reading.name, error=ImportReport.STOPPED)[
            0
        ]
        report.format, report.notes, report.duplicates = (
            reading.format,
            [storable(str(note)) for note in reading.notes],
            0,
        )
        storer, done = Storer(project, source, report, answers_of, credit), 0
        for records, size in _groups(reading.each()):
            storer.progress = progress.part(done / total, (done + size) / total)
            if size > ROWS_PER_TRANSACTION:
                storer.store(records[0])
            else:
                with transaction.atomic():
                    project_lock(project.pk)
                    for record in records:
                        storer.store(record)
            done += size
        report.notes += map(str, storer.notebook.notes(reading.name))
        report.error = ""
        with transaction.atomic():
            progress.confirm()
            report.save()
    return report


def _groups(records: Iterable[Record]) -> Iterator[tuple[list[Record], int]]:
    """One long document, or short ones that can share a transaction, with the count of their sentences."""
    group: list[Record] = []
    size = 0
    for record in records:
        more = len(record.document.sentences)
        if group and (size + more > ROWS_PER_TRANSACTION or len(group) == DOCUMENTS_PER_TRANSACTION):
            yield group, size
            group, size = [], 0
        group.append(record)
        size += more
    if group:
        yield group, size


def article_enqueue(*, project: Project, article: str, user: User) -> Job:
    arguments = {"article": article}
    return job_enqueue(
        IMPORT_ARTICLE, project=project, arguments=arguments, title=f"Fetch {article}", started_by=user
    )
