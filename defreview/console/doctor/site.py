"""The checks of the database, and of what its rows name."""

import hashlib
import sqlite3
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, models
from django.db.models import F
from django.utils import timezone

from defreview.backups.schema import migrations_applied, migrations_known
from defreview.console.doctor.findings import Finding, fault, note, ok
from defreview.console.doctor.machine import SAME_EVERYWHERE
from defreview.jobs.models import Job, Lane
from defreview.jobs.selectors import lanes_unserved
from defreview.jobs.services import lease
from defreview.wording import counted
from extraction.learning.models import ModelVersion, ParserPin
from extraction.syntax import PARSERS, ParserUnavailable, load_parser

SHOWN = 5
IGNORED_AFTER = timedelta(minutes=5)
START_WORKERS = "Start `defreview serve` or `defreview worker`."
RESTORE = (
    "Restore a backup into a new data folder with `defreview restore FILE`, and keep this one until then."
)


def database() -> Iterator[Finding]:
    if connection.vendor == "postgresql":
        yield from _postgresql()
        return
    path = Path(connection.settings_dict["NAME"])
    # Connecting would make the file.
    if not path.exists():
        yield note(
            f"There is none yet at {path}.",
            "`defreview serve` makes it. If it should be there, check DEFREVIEW_HOME.",
        )
        return
    try:
        with connection.cursor() as cursor:
            verdict = cursor.execute("PRAGMA quick_check(1)").fetchone()[0]
    except DatabaseError as error:
        if getattr(error.__cause__, "sqlite_errorcode", 0) not in (
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
        ):
            raise
        verdict = str(error)
    if verdict == "ok":
        yield ok(f"SQLite {sqlite3.sqlite_version}, in {path}.")
    else:
        yield fault(f"{path} is damaged: {verdict}", RESTORE)


def _postgresql() -> Iterator[Finding]:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_setting('server_version'), current_setting('server_encoding')")
            version, encoding = cursor.fetchone()
    except DatabaseError as error:
        yield fault(f"PostgreSQL does not answer: {error}", "Start it, or correct DATABASE_URL.")
        return
    if encoding == "UTF8":
        yield ok(f"PostgreSQL {version}.")
    else:
        yield fault(
            f"Its encoding is {encoding}.", "Back the site up, and restore it into a database in UTF8."
        )


def migrations() -> Iterator[Finding]:
    if not (applied := migrations_applied()):
        yield note(
            "The database is empty.", "`defreview serve` starts a site in it, and `restore` moves one in."
        )
    elif waiting := migrations_known() - applied:
        remedy = "Stop the site and its workers. The next `defreview serve` upgrades it."
        yield note(f"The database is {counted(len(waiting), 'migration')} behind this release.", remedy)
    else:
        yield ok("Up to date.")


def workers() -> Iterator[Finding]:
    if not (unserved := lanes_unserved()):
        yield ok("Both lanes are served.")
    for lane in unserved:
        waiting = Job.objects.filter(lane=lane, status=Job.Status.QUEUED).count()
        yield note(
            f"None serves the {lane} lane, which has {counted(waiting, 'job')} waiting.", START_WORKERS
        )


def _named(job: Job) -> str:
    return f"“{job.title}” in {job.project.slug}"


def _job_problems() -> Iterator[Finding]:
    now, jobs = timezone.now(), Job.objects.select_related("project").defer("traceback").order_by("-pk")
    # A living worker would have taken it back within one more lease.
    for job in jobs.filter(status=Job.Status.RUNNING, lease_until__lt=now - lease())[:SHOWN]:
        yield fault(f"{_named(job)} is stuck: its worker is gone.", f"{START_WORKERS} It takes the job over.")
    for lane in set(Lane.values).difference(lanes_unserved()):
        here, long_ago = jobs.filter(lane=lane), now - IGNORED_AFTER
        is_idle = not here.filter(models.Q(lease_until__gt=long_ago) | models.Q(finished_at__gt=long_ago))
        if is_idle and (ignored := here.filter(status=Job.Status.QUEUED, created_at__lt=long_ago).last()):
            remedy = f"If they have not just started, give every machine the same {SAME_EVERYWHERE}."
            yield fault(
                f"{_named(ignored)} is stuck: the {lane} workers are idle, and do not take it.", remedy
            )
    for job in jobs.filter(status=Job.Status.FAILED, finished_at__gt=now - timedelta(days=1))[:SHOWN]:
        yield note(
            f"{_named(job)} failed: {job.message}", f"A lead can retry it at /p/{job.project.slug}/jobs/."
        )


def jobs() -> list[Finding]:
    return list(_job_problems()) or [ok("None is stuck, and none failed in the last day.")]


def parsers() -> Iterator[Finding]:
    if settings.PARSER and settings.PARSER not in PARSERS:
        yield fault(
            f"There is no parser “{settings.PARSER}”.",
            f"Set DEFREVIEW_PARSER to one of {', '.join(PARSERS)}.",
        )
    if not (names := sorted(set(ParserPin.objects.values_list("name", flat=True)))):
        yield ok("No project has one yet. The first import fetches it.")
    for name in names:
        if name == "none":
            yield note(
                "A project has none, so its suggestions use words alone.",
                "A lead can choose one under Models.",
            )
            continue
        try:
            yield ok(f"{load_parser(name).version} loads.")
        except ParserUnavailable as error:
            # With no cause it is only absent, as it may be on a machine that runs no worker.
            yield fault(str(error)) if error.__cause__ else note(str(error), "A worker will try to fetch it.")


def _damage(name: str, sha256: str) -> str:
    try:
        with default_storage.open(name) as file:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
    except FileNotFoundError:
        return "missing"
    return "damaged" if sha256 and digest.hexdigest() != sha256 else ""


def _stored_files() -> Iterator[tuple[models.Model, str]]:
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, models.FileField):
                rows = model._base_manager.exclude(**{field.name: ""}).annotate(stored_as=F(field.name))
                yield from ((row, row.stored_as) for row in rows.order_by("pk").iterator())


def files() -> Iterator[Finding]:
    sound = bad = 0
    for row, name in _stored_files():
        if not (damage := _damage(name, getattr(row, "sha256", ""))):
            sound += 1
            continue
        bad += 1
        if bad <= SHOWN:
            again = ", or train the model again" if isinstance(row, ModelVersion) else ""
            remedy = f"Check DEFREVIEW_FILES. Copy it back from files/ in a backup, which is a zip{again}."
            yield fault(f"{name} ({row}) is {damage}.", remedy)
    if bad > SHOWN:
        yield fault(f"In all, {bad:,} of {sound + bad:,} are missing or damaged.")
    if not bad:
        yield ok(f"{counted(sound, 'stored file')} read, and none is damaged.")
