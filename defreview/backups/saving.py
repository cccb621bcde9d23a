"""Making a backup, without holding up anyone's saves."""

import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from defreview.backups.archive import (
    CHUNK_BYTES,
    LABEL,
    LABEL_TEXT,
    MANIFEST,
    Manifest,
    SavedTable,
    file_member,
    table_member,
)
from defreview.backups.rows import last_id, lines_read
from defreview.backups.schema import Table, files_named, migrations_applied, tables_after
from defreview.errors import Refusal
from defreview.jobs.progress import Progress

UNFINISHED = ".unfinished"


def dated_name(prefix: str) -> str:
    return f"{prefix}-{timezone.now():%Y%m%d-%H%M%S}.zip"


def own_backups() -> Path:
    """The folder of those that a site makes unasked."""
    folder: Path = settings.HOME / "backups"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def _written_whole(path: Path) -> Iterator[IO[bytes]]:
    """Readable by its owner only, and at `path` once all of it is on the disk."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".defreview-", suffix=UNFINISHED)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    # Windows, some network shares and a write-only folder refuse this, and the backup is there all the same.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _one_moment(tables: list[Table]) -> Iterator[None]:
    """Every read in the block sees the database as the first one did."""
    if connection.in_atomic_block:
        # A restore, which has locked out all writers.
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            # A table that a migration rewrote meanwhile would look empty.
            cursor.execute(f"LOCK {', '.join(table.quoted for table in tables)} IN ACCESS SHARE MODE")
            yield
    else:
        # `atomic` would take SQLite's one write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()


def _files_add(archive: ZipFile, names: set[str], progress: Progress) -> set[str]:
    """Returns those that were there."""
    added = set()
    for number, name in enumerate(sorted(names)):
        progress.update(number / len(names), "Saving the files")
        try:
            source = default_storage.open(name)
        except FileNotFoundError:
            continue
        with source, archive.open(file_member(name), "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member, CHUNK_BYTES)
        added.add(name)
    return added


def _table_add(archive: ZipFile, table: Table) -> SavedTable:
    member, rows = archive.open(table_member(table.name), "w", force_zip64=True), 0
    with io.BufferedWriter(member, CHUNK_BYTES) as stream:
        for line in lines_read(table):
            stream.write(line)
            rows += 1
    return SavedTable(list(table.fields), rows, last_id(table))


def backup_write(path: Path, progress: Progress) -> Manifest:
    """At whichever migrations the database has."""
    migrations = migrations_applied()
    if not (tables := tables_after(migrations)):
        raise Refusal("There is no site to back up. Check DEFREVIEW_HOME and DATABASE_URL.")
    with _written_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(LABEL, LABEL_TEXT)
        # A stored file never changes, but it may be deleted. So the files go first, and those that came
        # meanwhile follow as soon as the moment is fixed.
        added = _files_add(archive, files_named(tables), progress.part(0, 0.2))
        with _one_moment(tables):
            named, created_at = files_named(tables), timezone.now()
            added |= _files_add(archive, named - added, Progress())
            if migrations_applied() != migrations:
                raise Refusal("The site was upgraded during the backup. Make it again.")
            saved = {}
            for number, table in enumerate(tables):
                progress.part(0.2, 1).update(number / len(tables), "Saving the tables")
                saved[table.name] = _table_add(archive, table)
        manifest = Manifest(
            release=version("defreview"),
            created_at=created_at.isoformat(timespec="seconds"),
            migrations=sorted(migrations),
            tables=saved,
            files=sorted(named & added),
            missing_files=sorted(named - added),
        )
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest
