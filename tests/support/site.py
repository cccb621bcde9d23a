"""A site of its own, run as its users run it: by the `defreview` command, in other processes."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psycopg2
import pytest

from tests.support.needs import lacking

PATIENCE_SECONDS = 180


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def redis_url():
    return os.environ.get("DEFREVIEW_TEST_REDIS_URL") or lacking(
        "no Redis server in DEFREVIEW_TEST_REDIS_URL"
    )


def _postgresql(url, statement):
    with closing(psycopg2.connect(url)) as connection, connection.cursor() as cursor:
        connection.autocommit = True
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


class Site:
    def __init__(self, folder, database_url):
        self.folder = folder
        self.processes = []
        self.environment = os.environ | {
            "DEFREVIEW_HOME": str(folder / "home"),
            "DATABASE_URL": database_url,
            "DJANGO_SETTINGS_MODULE": "defreview.settings",
        }

    def run(self, *arguments, status=0):
        result = subprocess.run(
            [sys.executable, "-m", "defreview", *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
        return result

    def start(self, *arguments):
        """In a process group of its own; what it prints goes to `self.log`."""
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "defreview", *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def serve(self):
        """Start a new site, and return the link that sets up its first account."""
        process = self.start("serve", "--port", "0", "--no-browser")

        def link():
            assert process.poll() is None, self.log
            return re.search(r"http://\S+/join/\S+/", self.log)

        return wait_for(link, "the server")[0]

    def query(self, statement):
        if url := self.environment["DATABASE_URL"]:
            return _postgresql(url, statement)
        path = self.folder / "home" / "defreview.sqlite3"
        with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()

    def wait_until_idle(self):
        active = "SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"
        wait_for(lambda: not self.query(active), "the jobs to end")
        assert self.query("SELECT title, message FROM jobs_job WHERE status = 'failed'") == []

    def kill(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.processes.clear()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """These take longest, and at the end they would leave the other processes idle."""
    items.sort(key=lambda item: "site" not in item.fixturenames)


@pytest.fixture
def site(tmp_path):
    server, name = os.environ.get("DEFREVIEW_TEST_DATABASE_URL"), f"test_site_{uuid.uuid4().hex}"
    if server:
        _postgresql(server, f"CREATE DATABASE {name}")
    made = Site(tmp_path, urlsplit(server)._replace(path=name).geturl() if server else "")
    yield made
    made.kill()
    if server:
        _postgresql(server, f"DROP DATABASE {name} WITH (FORCE)")
