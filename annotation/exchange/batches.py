"""A batch of files from upload to report. The page and the API call these, the command its Importer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import count
from typing import IO, BinaryIO, cast

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.corpora.models import SourceFile
from annotation.corpora.services import source_discard_if_unused
from annotation.exchange.models import Batch, ImportReport, Upload
from annotation.exchange.plans import Plan
from annotation.exchange.readings import Notebook, Reading
from annotation.exchange.services import IMPORT_FILE, reading_store, source_keep
from annotation.formats.archives import (
    MAX_FILE_BYTES,
    MAX_MEMBERS,
    MAX_UNPACKED_BYTES,
    Entry,
    check_size,
    inner_path,
)
from annotation.formats.decoding import storable
from annotation.formats.uploads import Folder
from defreview.accounts.models import Project, User
from defreview.accounts.services import contributor_named, project_lock
from defreview.errors import REFUSALS, Refusal
from defreview.jobs.files import file_store, strays_delete
from defreview.jobs.kinds import JobKind, chore
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import ACTIVE, job_enqueue
from defreview.wording import printable

PREVIEW = JobKind("import-preview", "Preview an import", priority=10)
UPLOADS_KEPT_FOR = timedelta(days=1)
MAX_PATH = 1000


@dataclass(frozen=True)
class Given:
    """A file to import. A path with a folder in it says that the folder was chosen, and not the file."""

    path: str
    content: IO[bytes]
    size: int


def batch_name(names: Sequence[str]) -> str:
    tops = list(dict.fromkeys(names))
    return printable(tops[0])[-250:] + (f" and {len(tops) - 1:,} more" if len(tops) > 1 else "")


def batch_upload(
    *, project: Project, files: Sequence[Given], user: User | None, batch: Batch | None = None
) -> Batch:
    """Keep files for a new batch, or add them to one that waits. Then call batch_preview or batch_start."""
    if not files:
        raise Refusal("Choose a file.")
    uploads: list[Upload] = []
    try:
        for file in files:
            uploads.append(_kept(project, file))
        with transaction.atomic():
            batch = _waiting(batch) if batch else Batch.objects.create(project=project, started_by=user)
            _uploads_add(batch, uploads)
    except BaseException:
        _files_delete(uploads)
        raise
    return batch


def _kept(project: Project, file: Given) -> Upload:
    path = inner_path(printable(file.path))
    if path is None or len(path) > MAX_PATH:
        raise Refusal(f"“{printable(file.path)[:100]}” is no path inside the upload.")
    if file.size > MAX_FILE_BYTES:
        return Upload(path=path, size=file.size)
    return Upload(path=path, size=file.size, file=file_store(f"{project.folder}/uploads/", file.content))


def _uploads_add(batch: Batch, uploads: Sequence[Upload]) -> None:
    sizes = dict(batch.uploads.order_by("pk").values_list("path", "size"))
    for upload in uploads:
        # Files from two folders may have one name.
        stem, dot, rest = upload.path.rpartition("/")[2].partition(".")
        start = upload.path.removesuffix(dot + rest) if stem else upload.path
        names = (upload.path if n == 1 else f"{start} ({n}){upload.path[len(start) :]}" for n in count(1))
        upload.batch, upload.path = batch, next(name for name in names if name not in sizes)
        sizes[upload.path] = upload.size
    if (
        len(sizes) > MAX_MEMBERS
        or sum(size for size in sizes.values() if size <= MAX_FILE_BYTES) > MAX_UNPACKED_BYTES
    ):
        raise Refusal(f"One import takes up to {MAX_MEMBERS:,} files and {MAX_UNPACKED_BYTES // 2**20:,} MB.")
    Upload.objects.bulk_create(uploads)
    batch.name = batch_name([path.partition("/")[0] for path in sizes])
    _revise(batch, None)


def _waiting(batch: Batch) -> Batch:
    """Take the project's lock, and read the batch again."""
    project_lock(batch.project_id)
    if not Batch.objects.filter(pk=batch.pk, state=Batch.State.WAITING).exists():
        raise Refusal("These files have been imported or discarded already.")
    batch.refresh_from_db()
    return batch


def _revise(batch: Batch, plan: Plan | None) -> None:
    # A preview that is still being made stops once its job is gone.
    Job.objects.filter(pk=batch.job_id or 0).delete()
    if plan:
        batch.plan = plan.to_json()
    batch.revision, batch.preview, batch.job = batch.revision + 1, None, None
    batch.save()


@transaction.atomic
def batch_preview(*, batch: Batch, plan: Plan | None = None) -> None:
    """A job fills `batch.preview`. With no plan, the last one holds."""
    _revise(_waiting(batch), plan)
    arguments = {"batch": batch.pk, "revision": batch.revision}
    batch.job = job_enqueue(PREVIEW, project=batch.project, arguments=arguments, title=f"Preview {batch}")
    batch.save()


@transaction.atomic
def batch_start(*, batch: Batch, plan: Plan | None = None, user: User | None) -> Job:
    """It need not have been previewed."""
    if plan and plan.answers_of:
        contributor_named(plan.answers_of)
    _revise(_waiting(batch), plan)
    job = job_enqueue(
        IMPORT_FILE,
        project=batch.project,
        arguments={"batch": batch.pk},
        title=f"Import {batch}",
        started_by=user,
    )
    batch.state, batch.job = Batch.State.IMPORTING, job
    batch.save()
    return job


@transaction.atomic
def batch_discard(*, batch: Batch) -> None:
    _revise(_waiting(batch), None)
    uploads_delete(batch)
    batch.delete()


def uploads_folder(batch: Batch) -> Folder:
    def open(upload: Upload) -> BinaryIO:
        check_size(upload.path, upload.size)
        return cast(BinaryIO, default_storage.open(upload.file.name or ""))

    uploads = batch.uploads.order_by("pk")
    files = {upload.path: Entry(upload.path, partial(open, upload), upload.size) for upload in uploads}
    return Folder(batch.name, files, {path for path in files if "/" not in path})


class Importer:
    """Stores a batch's files one after another. A bad one gets its report, and the rest go on."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.answers_of = Plan.from_json(batch.plan).answers_of
        self.sources: dict[str, SourceFile] = {}

    def store(self, reading: Reading, progress: Progress) -> ImportReport:
        # A job that is run again takes up where it stopped.
        if (
            finished := self.batch.reports.filter(name=reading.name)
            .exclude(error=ImportReport.STOPPED)
            .first()
        ):
            return finished
        project, origin = self.batch.project, reading.origin
        try:
            if reading.error:
                raise reading.error
            if origin and origin.name not in self.sources:
                self.sources[origin.name] = source_keep(project=project, entry=origin)
            return reading_store(
                project=project,
                reading=reading,
                source=self.sources[origin.name] if origin else None,
                answers_of=self.answers_of,
                batch=self.batch,
                progress=progress,
            )
        except REFUSALS as error:
            cause = storable(f"{reading.name}: {error}" if isinstance(error, Refusal) else str(error))
            return self.batch.reports.update_or_create(
                project=project, name=reading.name, defaults={"error": cause, "format": reading.format}
            )[0]

    def sources_tidy(self) -> None:
        """Discard the source files that no document came from."""
        for source in self.sources.values():
            source_discard_if_unused(source)
        # An archive's next files are spared another pass over it.
        last = list(self.sources.items())[-1:]
        self.sources = {name: row for name, row in last if SourceFile.objects.filter(pk=row.pk).exists()}

    def finish(self, notebook: Notebook) -> None:
        self.sources_tidy()
        notes = [storable(str(note)) for note in notebook.notes(self.batch.name)]
        running = Batch.objects.filter(pk=self.batch.pk, state=Batch.State.IMPORTING)
        running.update(state=Batch.State.DONE, notes=notes)
        # Only now, or a worker that is killed here would leave an import to be repeated without its files.
        uploads_delete(self.batch)


def uploads_delete(batch: Batch) -> None:
    """Call it last in its transaction, since the files do not come back."""
    uploads = list(batch.uploads.all())
    batch.uploads.all().delete()
    _files_delete(uploads)


def _files_delete(uploads: Iterable[Upload]) -> None:
    for upload in uploads:
        if upload.file:
            upload.file.delete(save=False)


@chore
def uploads_sweep() -> None:
    """Remove, in every project, the files of batches that were abandoned or broke off."""
    left = Batch.objects.filter(
        Exists(Upload.objects.filter(batch=OuterRef("pk"))),
        Q(state=Batch.State.WAITING) | Q(job=None) | ~Q(job__status__in=ACTIVE),
        changed_at__lt=timezone.now() - UPLOADS_KEPT_FOR,
    )
    for batch in left.defer("preview"):
        with transaction.atomic():
            project_lock(batch.project_id)
            if not left.filter(pk=batch.pk).exists():
                continue
            if batch.state == Batch.State.WAITING:
                batch_discard(batch=batch)
            else:
                uploads_delete(batch)
    # Uploads alone: sources and models that this database does not name may belong to the one before it.
    for project in Project.objects.all():
        uploads = Upload.objects.filter(batch__project=project)
        strays_delete(f"{project.folder}/uploads", uploads.values_list("file", flat=True))
