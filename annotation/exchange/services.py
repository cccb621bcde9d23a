import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from filelock import FileLock

from annotation.corpora.models import SourceFile
from annotation.exchange.models import ImportReport
from annotation.exchange.storing import UNNAMED_AUTHOR, Storer
from annotation.formats.problems import Note
from annotation.formats.reading import read_records
from annotation.formats.records import Record
from defreview.accounts.models import Project, User
from defreview.accounts.selectors import project_find
from defreview.accounts.services import project_create, project_require_active
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from defreview.wording import printable

IMPORT_FILE = JobKind("import", "Import", priority=9)
IMPORT_ARTICLE = JobKind("import-article", "Fetch an article", priority=9)
MAX_NOTES = 1000


@dataclass
class Reading:
    """Input that was read to its end without an error. Nothing is stored before that."""

    name: str
    records: list[Record] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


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
    reading = Reading(printable(name))
    progress.update(None, f"Reading {reading.name}")
    for record in read_records(
        data, reading.name, format=format, label_map=label_map, notify=reading.notes.append
    ):
        reading.records.append(record)
        progress.update(None, f"Reading {reading.name}: {record.document.title}")
    if title and len(reading.records) == 1:
        record = reading.records[0]
        reading.records = [replace(record, document=replace(record.document, title=title))]
    return reading


def project_for_import(name: str) -> Project:
    project = project_find(name) or project_create(name=name)
    project_require_active(project)
    return project


def source_store(*, project: Project, name: str, data: bytes) -> SourceFile:
    digest = hashlib.sha256(data).hexdigest()
    if known := project.source_files.filter(sha256=digest).first():
        return known
    path = default_storage.save(f"{project.folder}/sources/{digest}", ContentFile(data))
    defaults = {"name": printable(PurePath(name).name)[-300:], "file": path}
    return project.source_files.get_or_create(sha256=digest, defaults=defaults)[0]


def source_bytes(source: SourceFile) -> bytes:
    with source.file.open("rb") as file:
        return bytes(file.read())


def reading_store(
    *,
    project: Project,
    reading: Reading,
    source: SourceFile | None,
    answers_of: str = "",
    credit: str = UNNAMED_AUTHOR,
    progress: Progress,
) -> ImportReport:
    report = ImportReport(project=project, name=reading.name[-300:], notes=_listed(reading.notes))
    # One import at a time: each would take the other's unfinished document for a leftover.
    with FileLock(settings.HOME / f"import-{project.pk}.lock"):
        for number, record in enumerate(reading.records):
            share = progress.part(number / len(reading.records), (number + 1) / len(reading.records))
            Storer(project, source, report, answers_of, credit, share).store(record)
    report.save()
    return report


def _listed(notes: Sequence[Note]) -> list[str]:
    more = [f"… and {len(notes) - MAX_NOTES:,} more."] if len(notes) > MAX_NOTES else []
    return [str(note) for note in notes[:MAX_NOTES]] + more


def import_enqueue(
    *, project: Project, name: str, data: bytes, format: str, title: str = "", user: User
) -> Job:
    source = source_store(project=project, name=name, data=data)
    name = printable(name)
    arguments = {"source": source.pk, "name": name, "format": format, "title": title}
    return job_enqueue(
        IMPORT_FILE, project=project, arguments=arguments, title=f"Import {title or name}", started_by=user
    )


def article_enqueue(*, project: Project, article: str, user: User) -> Job:
    arguments = {"article": article}
    return job_enqueue(
        IMPORT_ARTICLE, project=project, arguments=arguments, title=f"Fetch {article}", started_by=user
    )
