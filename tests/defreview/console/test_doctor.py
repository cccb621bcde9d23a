import io
import re
import shutil
import socket
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation.exchange.services import source_store
from defreview.jobs.models import Job, Worker
from defreview.jobs.services import job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import ParserPin
from tests.support.site import Site, redis_url


def doctor():
    """Its findings, with their remedies, by level and topic."""
    out, has_failed = io.StringIO(), True
    with suppress(CommandError):
        call_command("doctor", stdout=out)
        has_failed = False
    found = {}
    for level, topic, text in re.findall(r"^(\S+) +(.{13})(.*(?:\n .*)?)", out.getvalue(), re.MULTILINE):
        found[level, topic.strip()] = found.get((level, topic.strip()), "") + text
    assert has_failed == bool(faults(found))
    return found


def faults(found):
    return {topic for level, topic in found if level == "FAULT"}


def test_a_sound_site_passes_and_each_fault_is_named_with_its_remedy(
    monkeypatch, settings, tmp_path, project
):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=10**10))
    first, second = (source_store(project=project, name=f"{n}.txt", data=bytes(n)) for n in (1, 2))
    job_enqueue(PRELABEL, project=project)
    found = doctor()
    assert not faults(found)
    assert "1 job waiting" in found["note", "Workers"] and "2 stored files" in found["ok", "Files"]

    long_ago = timezone.now() - timedelta(days=1)
    Job.objects.update(created_at=long_ago)
    Worker.objects.create(name="idle", lane="quick", seen_at=timezone.now())
    assert "the same DATABASE_URL, REDIS_URL" in doctor()["FAULT", "Jobs"]

    Job.objects.update(status="running", lease_until=long_ago)
    Path(first.file.path).unlink()
    Path(second.file.path).write_bytes(b"other")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=10**6))
    settings.PARSER, settings.HOME = "spicy", tmp_path
    settings.BEHIND_HTTPS, settings.SECRET_KEY = True, "short"
    (tmp_path / "queue.sqlite3").write_bytes(b"not a database" * 100)
    found = doctor()
    assert faults(found) == {"Disk space", "Queue", "Settings", "Jobs", "Parser", "Files"}
    assert "its worker is gone" in found["FAULT", "Jobs"]
    assert re.search(r"\(1.txt\) is missing.*\(2.txt\) is damaged", found["FAULT", "Files"], re.DOTALL)
    assert "Set DEFREVIEW_SECRET_KEY" in found["FAULT", "Settings"]


@pytest.mark.one_database
def test_a_parser_that_is_absent_is_a_note(monkeypatch, tmp_path, project):
    monkeypatch.setattr("extraction.syntax.stanza_parser._directories", lambda cache: [tmp_path])
    ParserPin.objects.create(project=project, name="stanza", reason="")
    assert "not on this machine" in doctor()["note", "Parser"]


@pytest.mark.one_database
def test_it_migrates_nothing_and_knows_a_newer_database(db):
    recorder = MigrationRecorder(connection)
    recorder.record_unapplied("sessions", "0001_initial")
    assert "1 migration behind" in doctor()["note", "Migrations"]
    recorder.record_applied("labels", "9999_later")
    assert "newer release" in doctor()["FAULT", "Migrations"]


@pytest.mark.one_database
def test_a_redis_that_answers(db, settings):
    settings.REDIS_URL = redis_url()
    assert "Redis answers" in doctor()["ok", "Queue"]


def test_it_works_while_the_database_and_redis_are_down_and_prints_no_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"user:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        site = Site(tmp_path, f"postgresql://{place}/site")
        site.environment["REDIS_URL"] = f"redis://{place}/0"
        result = site.run("doctor", status=1)
    assert "correct DATABASE_URL" in result.stdout and "correct REDIS_URL" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr


def test_it_makes_no_database_and_knows_a_damaged_one(tmp_path):
    site, path = Site(tmp_path, ""), tmp_path / "home" / "defreview.sqlite3"
    assert "There is none yet" in site.run("doctor").stdout and not path.exists()
    path.write_bytes(b"not a database" * 100)
    assert "is damaged" in site.run("doctor", status=1).stdout
