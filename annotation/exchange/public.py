"""Adding a public corpus: get its pinned files, check them, import them."""

import hashlib
import io
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import httpx
from django.conf import settings

from annotation.exchange.catalogue import Corpus, PinnedFile
from annotation.exchange.files import check_size, file_bytes
from annotation.exchange.models import ImportReport
from annotation.exchange.services import Reading, reading_store, source_bytes, source_store
from annotation.formats.problems import InputError
from annotation.gold.selectors import versions_of
from annotation.gold.services import version_create
from defreview.accounts.models import Project, Role, User
from defreview.accounts.selectors import projects_of, roles_of
from defreview.accounts.services import contributor_named, project_create, project_require_active
from defreview.errors import Refusal
from defreview.jobs.kinds import JobKind
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue

ADD_CORPUS = JobKind("add-corpus", "Add a public corpus", priority=9)
IMPORTED_VERSION = "imported"
ARCHIVE = ".tar.gz"
MOST_NAMED = 12


def _unpacked(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if not name.endswith(ARCHIVE):
        yield name, data
        return
    try:
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            size = 0
            for member in archive:
                size += member.size + tarfile.BLOCKSIZE
                check_size(name, size)
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, file.read()
    except (tarfile.TarError, EOFError, OSError) as error:
        raise InputError(name, None, f"the archive cannot be unpacked ({error})") from error


def files_recognised(corpus: Corpus, given: Iterable[tuple[str, bytes]], where: str) -> dict[str, bytes]:
    """The corpus's files among those given, known by their content, and keyed by their proper names."""
    wanted = {pinned.sha256: pinned.name for pinned in corpus.files}
    files, strangers = {}, set()
    for packed in given:
        for name, data in _unpacked(*packed):
            if proper_name := wanted.get(hashlib.sha256(data).hexdigest()):
                files[proper_name] = data
            else:
                strangers.add(PurePosixPath(name).name)
    missing = [pinned.name for pinned in corpus.files if pinned.name not in files and not pinned.optional]
    if changed := [name for name in missing if PurePosixPath(name).name in strangers]:
        raise Refusal(
            f"{changed[0]} in {where} is not the published file: its SHA-256 differs. "
            "Download it again, and do not save it from an editor."
        )
    if missing:
        more = f" and {len(missing) - MOST_NAMED} more" if len(missing) > MOST_NAMED else ""
        raise Refusal(f"{corpus.title} needs {', '.join(missing[:MOST_NAMED])}{more}, not found in {where}.")
    return files


def files_from_folder(corpus: Corpus, folder: Path) -> dict[str, bytes]:
    """They lie in a subfolder with the corpus's name, or in the folder itself, which may be a clone."""
    if (folder / corpus.name).is_dir():
        folder = folder / corpus.name
    paths = [path for path in sorted(folder.iterdir()) if path.name.endswith(ARCHIVE)]
    for pinned in corpus.files:
        parts = PurePosixPath(pinned.path).parts
        paths += filter(Path.is_file, (folder.joinpath(*parts[first:]) for first in range(len(parts))))
    return files_recognised(corpus, ((path.name, file_bytes(path)) for path in paths), str(folder))


def address_of(pinned: PinnedFile) -> str:
    return f"{settings.CORPORA_URL.rstrip('/')}/{pinned.path}"


def _download(pinned: PinnedFile) -> bytes:
    data = bytearray()
    try:
        timeout = httpx.Timeout(60, connect=10)
        with httpx.stream("GET", address_of(pinned), follow_redirects=True, timeout=timeout) as response:
            for chunk in response.raise_for_status().iter_bytes():
                data += chunk
                check_size(pinned.name, len(data))
    except httpx.HTTPError as error:
        status = isinstance(error, httpx.HTTPStatusError) and error.response.status_code
        raise Refusal(
            f"{address_of(pinned)} cannot be downloaded ({f'status {status}' if status else error}). "
            "Get the files on another machine, then upload them under “Add a public corpus”, "
            "or run `defreview corpora add` with --from."
        ) from error
    return bytes(data)


def files_downloaded(corpus: Corpus, progress: Progress) -> dict[str, bytes]:
    given = []
    for number, pinned in enumerate(corpus.files):
        progress.update(number / len(corpus.files), f"Downloading {pinned.name}")
        given.append((pinned.name, _download(pinned)))
    return files_recognised(corpus, given, "the download")


def files_stored(corpus: Corpus, project: Project) -> dict[str, bytes] | None:
    """Those that were uploaded or downloaded before, if none is missing."""
    sources = project.source_files.filter(sha256__in=[pinned.sha256 for pinned in corpus.files])
    try:
        return files_recognised(corpus, ((source.name, source_bytes(source)) for source in sources), "")
    except Refusal:
        return None


def corpus_project_create(corpus: Corpus, lead: User | None = None) -> Project:
    description = f"{corpus.contents} By {corpus.credit}. {corpus.licence}"
    return project_create(name=corpus.title, slug=corpus.name, lead=lead, description=description)


def corpus_enqueue(*, corpus: Corpus, uploads: list[tuple[str, bytes]], user: User) -> Project:
    """With no uploads, the job downloads the files."""
    files = files_recognised(corpus, uploads, "the upload") if uploads else {}
    earlier = projects_of(user).filter(slug__regex=rf"^{corpus.name}(-[0-9]+)?$")
    project = next((project for project in earlier if Role.LEAD in roles_of(user, project)), None)
    project = project or corpus_project_create(corpus, user)
    project_require_active(project)
    for name, data in files.items():
        source_store(project=project, name=name, data=data)
    arguments = {"corpus": corpus.name}
    job_enqueue(
        ADD_CORPUS, project=project, arguments=arguments, title=f"Add {corpus.title}", started_by=user
    )
    return project


def corpus_import(
    *, project: Project, corpus: Corpus, files: dict[str, bytes], progress: Progress
) -> ImportReport:
    progress.update(0, f"Reading {corpus.title}")
    reading = Reading(corpus.title)
    for record in corpus.read(files, reading.notes.append):
        # Reports set the papers' figures beside runs on documents marked so.
        metadata = {**record.document.metadata, "corpus": corpus.name}
        reading.records.append(replace(record, document=replace(record.document, metadata=metadata)))
    sources = {name: source_store(project=project, name=name, data=data) for name, data in files.items()}
    holds_the_text = sources[max(files, key=lambda name: len(files[name]))]
    report = reading_store(
        project=project, reading=reading, source=holds_the_text, credit=corpus.credit, progress=progress
    )
    has_gold = any(record.gold for record in reading.records)
    if has_gold and not versions_of(project).filter(name=IMPORTED_VERSION).exists():
        version_create(project=project, name=IMPORTED_VERSION, author=contributor_named(corpus.credit))
    return report
