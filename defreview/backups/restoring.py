"""Putting a backup in a site's place, in one transaction, so that a failure leaves the site as it was."""

import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F, Q
from django.utils import timezone

from defreview.backups.archive import CHUNK_BYTES, Manifest, archive_checked, file_member, table_member
from defreview.backups.rows import last_id, last_id_raise, lines_insert
from defreview.backups.saving import backup_write, dated_name, own_backups
from defreview.backups.schema import (
    SCHEMA_LOCK,
    Migration,
    Table,
    files_named,
    holds_data,
    migrations_applied,
    migrations_known,
    tables_after,
)
from defreview.errors import Refusal
from defreview.jobs.locks import site_lock
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress

TRIES_TO_LOCK = 5
# A table's name, the id of a job or chunk in it, and the number by which its worker holds it.
Attempt = tuple[str, int, int]


def backup_restore(
    path: Path, *, replace: bool, upgrade: bool, progress: Progress, tell: Callable[[str], None]
) -> Manifest:
    """Without `upgrade`, the site is left for the release that made the backup."""
    with archive_checked(path, progress.part(0, 0.1)) as (archive, manifest), site_lock(SCHEMA_LOCK):
        present = tables_after(migrations_applied())
        if not replace:
            _require_empty(present)
        # In this order: a Ctrl-C during the long commit arrives after it, when the files must stay.
        with _first_cause_told(), _alone(present), _files_undone_on_failure() as added:
            if not replace:
                _require_empty(present)
            elif holds_data(present):
                _set_aside(progress.part(0.1, 0.3), tell)
            replaced_files = files_named(present)
            # No id is handed out twice: an open page or a job in hand may still name one of the site's.
            last_ids = {table.name: last_id(table) for table in present}
            in_hand = _attempts_in_hand(present)
            _tables_drop(present)
            _migrate(manifest.migrations)
            _tables_fill(archive, manifest, last_ids, progress.part(0.3, 0.9))
            if upgrade:
                _migrate(migrations_known())
                emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
            restored = tables_after(migrations_applied())
            # Again, since a migration may have added a table, or made SQLite forget its count.
            for table in restored:
                _ids_skip(table, manifest, last_ids)
            _jobs_release(restored, in_hand)
            for number, name in enumerate(manifest.files):
                progress.part(0.9, 1).update(number / len(manifest.files), "Restoring the files")
                _file_store(archive, name, added)
        for name in replaced_files.difference(manifest.files, manifest.missing_files):
            default_storage.delete(name)
    with connection.cursor() as cursor:
        # SQLite's log is now as large as the site; PostgreSQL would plan for empty tables.
        cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)")
    return manifest


def _require_empty(tables: Collection[Table]) -> None:
    if holds_data(tables):
        raise Refusal(
            "This site has users or projects already, so nothing was restored. Add --replace to put the "
            "backup in their place, or set DEFREVIEW_HOME and DATABASE_URL to those of a new site."
        )


def _set_aside(progress: Progress, tell: Callable[[str], None]) -> None:
    path = own_backups() / dated_name("before-restore")
    while path.exists():
        path = path.with_stem(f"{path.stem}+")
    backup_write(path, progress)
    tell(f"What the site held until now is in {path}")


@contextmanager
def _first_cause_told() -> Iterator[None]:
    """On a full disk SQLite ends the transaction, and each step that tidies up then fails in other words."""
    try:
        yield
    except DatabaseError as error:
        first, earlier = error, error.__context__
        while earlier:
            first, earlier = earlier if isinstance(earlier, DatabaseError) else first, earlier.__context__
        raise Refusal(
            f"The restore failed: {str(first).strip()}. See that the disk has room, and restore again."
        ) from error


@contextmanager
def _files_undone_on_failure() -> Iterator[list[str]]:
    added: list[str] = []
    try:
        yield added
    except BaseException:
        for name in added:
            with suppress(OSError):
                default_storage.delete(name)
        raise


@contextmanager
def _alone(tables: Collection[Table]) -> Iterator[None]:
    """A transaction during which nobody else writes."""
    # SQLite changes tables only with its checks off, and cannot switch them within a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql" and tables:
            _lock(tables)
        yield


def _lock(tables: Collection[Table]) -> None:
    for _ in range(TRIES_TO_LOCK):
        # It can deadlock with a request that takes its tables in another order.
        with suppress(OperationalError), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"LOCK {', '.join(table.quoted for table in tables)}")
            return
    raise Refusal("The site is too busy to be replaced. Stop it, and restore again.")


def _tables_drop(tables: Collection[Table]) -> None:
    with connection.cursor() as cursor:
        for quoted in (*(table.quoted for table in tables), "django_migrations"):
            cascade = "CASCADE" if connection.vendor == "postgresql" else ""
            cursor.execute(f"DROP TABLE IF EXISTS {quoted} {cascade}")


def _migrate(wanted: Collection[Migration]) -> None:
    def settle(step: str, *_: object) -> None:
        # PostgreSQL alters no table that has checks pending, and no commit comes between these migrations.
        if step == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    targets = executor.loader.graph.leaf_nodes()
    plan = [step for step in executor.migration_plan(targets) if (step[0].app_label, step[0].name) in wanted]
    executor.migrate(targets, plan)


def _ids_skip(table: Table, manifest: Manifest, last_ids: dict[str, int]) -> None:
    saved = manifest.tables.get(table.name)
    last_id_raise(table, max(saved.last_id if saved else 0, last_ids.get(table.name, 0)))


def _tables_fill(archive: ZipFile, manifest: Manifest, last_ids: dict[str, int], progress: Progress) -> None:
    done, place = 0, ""
    try:
        for table in tables_after(manifest.migrations):
            saved, place = manifest.tables[table.name], f" in {table.name}"
            with connection.cursor() as cursor:
                # A migration may have made rows, which the backup has too.
                cursor.execute(f"DELETE FROM {table.quoted}")
            with archive.open(table_member(table.name)) as lines:
                for stored in lines_insert(table, saved.columns, lines):
                    done += stored
                    progress.update(done / manifest.rows, "Restoring the tables")
            _ids_skip(table, manifest, last_ids)
        place = ""
        connection.check_constraints()
    except (DataError, IntegrityError, ValueError, TypeError, LookupError) as error:
        raise Refusal(
            f"The backup has a row{place} that this database refuses, so nothing was changed: {error}"
        ) from error


def _attempts_in_hand(tables: Collection[Table]) -> list[Attempt]:
    held = {"jobs_job": Q(status=Job.Status.RUNNING), "jobs_chunk": Q()}
    return [
        (table.name, pk, attempt)
        for table in tables
        if table.name in held
        for pk, attempt in table.model._base_manager.filter(held[table.name]).values_list("pk", "attempt")
    ]


def _jobs_release(tables: Collection[Table], in_hand: Collection[Attempt]) -> None:
    """The workers of that moment are gone, and one that runs now must not finish what was rewound."""
    rows = {table.name: table.model._base_manager.all() for table in tables}
    for name, pk, attempt in in_hand:
        if name in rows:
            rows[name].filter(pk=pk, attempt__lt=attempt).update(attempt=attempt)
    rows["jobs_worker"].delete()
    running = rows["jobs_job"].filter(status=Job.Status.RUNNING)
    running.update(attempt=F("attempt") + 1, lease_until=timezone.now())
    if "jobs_chunk" in rows:
        rows["jobs_chunk"].update(attempt=F("attempt") + 1, lease_until=None)


def _is_stored(name: str, member: ZipInfo) -> bool:
    checksum = 0
    with default_storage.open(name) as file:
        for chunk in file.chunks(CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
        return (checksum, file.size) == (member.CRC, member.file_size)


def _file_store(archive: ZipFile, name: str, added: list[str]) -> None:
    member = archive.getinfo(file_member(name))
    if not default_storage.exists(name):
        added.append(name)
    elif _is_stored(name, member):
        return
    else:
        # A name is given to one content only, so this copy is damaged.
        default_storage.delete(name)
    with archive.open(member) as stream:
        default_storage.save(name, File(stream))
