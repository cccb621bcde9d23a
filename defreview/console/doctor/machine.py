"""The checks that need no database."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import redis
from django.conf import settings
from django.core import checks
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection

from defreview.console.doctor.findings import Finding, fault, note, ok
from defreview.environment import listed

MB = 10**6
FULL_BELOW, LOW_BELOW = 100 * MB, 1000 * MB
SECONDS_FOR_REDIS = 5
SAME_EVERYWHERE = "DATABASE_URL, REDIS_URL, DEFREVIEW_FILES and DEFREVIEW_SECRET_KEY"


def _files_folder() -> Path | None:
    return Path(default_storage.location) if isinstance(default_storage, FileSystemStorage) else None


def _existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())


def data_folder() -> Iterator[Finding]:
    home: Path = settings.HOME
    locked = [path for path in (home, *home.iterdir()) if not os.access(path, os.R_OK | os.W_OK)]
    if locked := [path for path in locked if path.name != "lost+found"]:
        yield fault(
            f"This user cannot write {locked[0]}.", f"Give all of {home} to the user who runs the site."
        )
    else:
        yield ok(str(home))


def disk_space() -> Iterator[Finding]:
    folders = [Path(tempfile.gettempdir()), _existing(_files_folder() or settings.HOME), settings.HOME]
    for folder in {folder.stat().st_dev: folder for folder in folders}.values():
        free = shutil.disk_usage(folder).free
        text = f"{free // MB:,} MB free in {folder}."
        remedy = f"Make room on that disk. Old backups may lie in {settings.HOME / 'backups'}."
        yield (
            fault(text, remedy) if free < FULL_BELOW else note(text, remedy) if free < LOW_BELOW else ok(text)
        )


def storage() -> Iterator[Finding]:
    if folder := _files_folder():
        there = _existing(folder)
        if there.is_dir() and os.access(there, os.R_OK | os.W_OK):
            yield ok(str(folder))
        else:
            remedy = "Make it a folder of the user who runs the site, or set DEFREVIEW_FILES to another."
            yield fault(f"Files cannot be stored in {there}.", remedy)
        return
    try:
        default_storage.listdir("")
    except OSError as error:
        yield fault(str(error), "Check that it exists, and AWS_ENDPOINT_URL and the AWS_ keys.")
    else:
        yield ok("The bucket answers.")


def queue() -> Iterator[Finding]:
    if settings.REDIS_URL:
        yield _redis()
        return
    path = settings.HOME / "queue.sqlite3"
    if path.exists() and not _is_sound(path):
        remedy = "Stop the site and delete that file, with its -wal and -shm. No job is lost."
        yield fault(f"{path} is damaged.", remedy)
    elif connection.vendor == "postgresql":
        yield note("In SQLite, which reaches this machine's workers only.", "For others, set REDIS_URL.")
    else:
        yield ok("In SQLite.")


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=20)) as queue:
            return queue.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def _redis() -> Finding:
    try:
        with redis.Redis.from_url(
            settings.REDIS_URL, socket_connect_timeout=SECONDS_FOR_REDIS, socket_timeout=SECONDS_FOR_REDIS
        ) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        return fault(
            f"Redis does not answer: {error}", "Start it, or correct REDIS_URL. No job is lost meanwhile."
        )
    return ok("Redis answers.")


def deployment() -> Iterator[Finding]:
    if not settings.BEHIND_HTTPS:
        if settings.PUBLIC_URL or listed("DEFREVIEW_HOSTS"):
            remedy = "Unless the network is trusted, add an HTTPS proxy, and name it in DEFREVIEW_URL."
            yield note("Passwords reach the site over plain HTTP.", remedy)
        else:
            yield ok("For this machine only.")
        return
    problems = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
    for problem in problems:
        if problem.id == "security.W009":
            remedy = "Set DEFREVIEW_SECRET_KEY to 50 or more random characters, the same on every machine."
            yield fault("The secret key is short or easy to guess.", remedy)
        else:
            yield fault(problem.msg, problem.hint or "")
    if not problems:
        proxy = "anyone who reaches its port" if settings.TRUSTED_PROXY == "*" else settings.TRUSTED_PROXY
        yield ok(f"At {settings.PUBLIC_URL}, taking clients' addresses from {proxy}.")
