"""The backup file: a zip of manifest.json, tables/NAME.jsonl and files/NAME. Every later release reads it."""

import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from defreview.backups.schema import Migration, migration_named, migrations_known, tables_after
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from defreview.wording import counted, printable

FORMAT = 1
MANIFEST = "manifest.json"
# The first member, by whose name even a file that was cut short is known for a backup.
LABEL = "defreview-backup.txt"
LABEL_TEXT = "A backup of a DefReview site. `defreview restore FILE` puts it back.\n"
FIRST_NAME_AT = 30
CHUNK_BYTES = 2**20
MAX_MANIFEST_BYTES = 256 * 2**20
# What zipfile and json raise, depending on where the damage lies.
DAMAGE = (
    *(BadZipFile, zlib.error, struct.error, EOFError, OSError),
    *(LookupError, ValueError, TypeError, AttributeError, RuntimeError),
)


@dataclass(frozen=True)
class SavedTable:
    columns: list[str]
    rows: int
    last_id: int


@dataclass(frozen=True)
class Manifest:
    release: str
    created_at: str
    migrations: list[Migration]
    tables: dict[str, SavedTable]
    files: list[str]
    # Named by a row, but not in the storage when the backup was made.
    missing_files: list[str]
    format: int = FORMAT

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')} and {counted(len(self.files), 'file')}"


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def looks_like_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(FIRST_NAME_AT + len(LABEL))[FIRST_NAME_AT:] == LABEL.encode()


@contextmanager
def archive_checked(path: Path, progress: Progress) -> Iterator[tuple[ZipFile, Manifest]]:
    """Open a backup that is whole, and that this release can restore."""
    if not path.exists():
        raise Refusal(f"There is no file {path}.")
    if not looks_like_backup(path):
        raise Refusal(f"{path} is not a DefReview backup. Give a file that `defreview backup` made.")
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = _manifest(archive, path)
            _check_contents(archive, manifest, progress)
        except DAMAGE as error:
            raise Refusal(
                f"{path} is damaged or cut short ({printable(str(error))}). "
                "Nothing was changed. Copy it again, or use another backup."
            ) from error
        yield archive, manifest


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    if archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise ValueError("its manifest is too large")
    fields = json.loads(archive.read(MANIFEST))
    newer = f"{path} was made by a newer release of DefReview ({printable(fields['release'])}"
    if fields["format"] > FORMAT:
        raise Refusal(f"{newer}). Install that release or a later one to restore it.")
    migrations = [(app, name) for app, name in fields["migrations"]]
    if unknown := set(migrations) - migrations_known():
        named = printable(migration_named(unknown))
        raise Refusal(f"{newer}, with {named}). Install that release or a later one to restore it.")
    tables = {
        name: SavedTable(table["columns"], int(table["rows"]), int(table["last_id"]))
        for name, table in fields["tables"].items()
    }
    return Manifest(**fields | {"migrations": migrations, "tables": tables})


def _check_contents(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    expected = {table.name: sorted(table.fields) for table in tables_after(manifest.migrations)}
    if not expected or expected != {name: sorted(table.columns) for name, table in manifest.tables.items()}:
        raise ValueError("its tables are not those of its migrations")
    for name in manifest.files:
        if PurePosixPath(name).is_absolute() or ".." in name.replace("\\", "/").split("/"):
            raise ValueError(f"the file {name} would lie outside the storage")
    rows = {table_member(name): table.rows for name, table in manifest.tables.items()}
    members = [archive.getinfo(name) for name in (*rows, *map(file_member, manifest.files))]
    done, total = 0, sum(member.file_size for member in members)
    for member in members:
        lines = 0
        # Reading a member to its end compares its checksum.
        with archive.open(member) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                lines += chunk.count(b"\n")
                done += len(chunk)
                progress.update(done / total, "Checking the backup")
        if rows.get(member.filename, lines) != lines:
            raise ValueError(f"{member.filename} has {lines} rows, not {rows[member.filename]}")
