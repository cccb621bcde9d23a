"""A site with a team and a project made of W00, for the benchmarks of labelling.

python benchmarks/team_site.py W00_dataset.zip FOLDER [--times N]

The benchmarks run this themselves, unless the folder is there. The project has W00's first 2,000 sentences in
documents of 200, each with its labels as the suggestion. A tenth has two answers, which sometimes differ.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from processor_time import children_of

from annotation.formats import Record, read_records, write_records

SLUG = "w00"
SENTENCES, DOCUMENT_SIZE, ANNOTATORS = 2000, 200, 10
PATIENCE_SECONDS = 900
_ON_ITS_OWN = {"DATABASE_URL": "", "REDIS_URL": "", "DEFREVIEW_PARSER": "spacy", "DEFREVIEW_URL": ""}


def suggested_records(w00: Path) -> list[Record]:
    (whole,) = read_records(w00.read_bytes(), w00.name)

    def part(start: int) -> Record:
        sentences = whole.document.sentences[start : start + DOCUMENT_SIZE]
        # Spread evenly, so that the queue has something to order by.
        labellings = {
            n: replace(
                whole.labellings[start + n],
                origin="model",
                author="w00",
                confidence=(start + n) * 0.618034 % 1,
            )
            for n in range(DOCUMENT_SIZE)
        }
        document = replace(
            whole.document, title=f"W00 from {start + 1}", sentences=sentences, collection=False
        )
        return replace(whole, document=document, labellings=labellings)

    return [part(start) for start in range(0, SENTENCES, DOCUMENT_SIZE)]


@dataclass(frozen=True)
class Member:
    key: str
    session: str


@dataclass(frozen=True)
class Site:
    folder: Path
    address: str
    pid: int

    @property
    def members(self) -> list[Member]:
        """The lead, then the annotators."""
        return [Member(**each) for each in json.loads((self.folder / "members.json").read_text())]

    @property
    def web_pid(self) -> int:
        """The first that `serve` starts."""
        started = (
            pid for pid in children_of(self.pid) if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
        )
        return min(started)

    def query(self, statement: str) -> list[tuple]:
        with closing(sqlite3.connect(self.folder / "defreview.sqlite3", timeout=20)) as database, database:
            return database.execute(statement).fetchall()

    def wait_until_idle(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.query("SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"):
            if time.monotonic() > deadline:
                sys.exit("The site's jobs did not end.")
            time.sleep(0.1)


@contextmanager
def _served(home: Path) -> Iterator[Site]:
    command = [sys.executable, "-m", "defreview", "serve", "--port", "0", "--no-browser"]
    environment = os.environ | _ON_ITS_OWN | {"DEFREVIEW_HOME": str(home)}
    log = home.parent / "log"
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
            if server.poll() is not None:
                sys.exit(f"DefReview did not start:\n{log.read_text()}")
            time.sleep(0.1)
        site = Site(home, address[0], server.pid)
        while len(site.query("SELECT DISTINCT lane FROM jobs_worker")) < 2:
            time.sleep(0.1)
        site.wait_until_idle()
        yield site
    finally:
        server.terminate()
        server.wait()
        if "Traceback" in log.read_text():
            print(log.read_text(), file=sys.stderr)


@contextmanager
def team_site(w00: Path, folder: Path, *, times: int = 1) -> Iterator[Site]:
    """Serve a copy of the folder, so that every run starts from the same data."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        home = Path(scratch, "home")
        if not folder.exists():
            subprocess.run([sys.executable, __file__, w00, home, "--times", str(times)], check=True)
            with _served(home) as parsed:
                pass
            parsed.query("DELETE FROM jobs_worker")
            home.rename(folder)
        shutil.copytree(folder, home)
        # Or the first saves would wait for the copy to reach the disk.
        os.sync()
        with _served(home) as site:
            yield site


def _build(w00: Path, folder: Path, times: int) -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from large_project import project_multiply

    from annotation.labels import services
    from annotation.text import Labels
    from defreview.accounts.models import Project, Role, User
    from defreview.accounts.services import contributor_of, membership_set
    from extraction.learning.ranking import queue_rank

    given = folder / "w00.jsonl"
    given.write_bytes(b"".join(write_records(suggested_records(w00), "jsonl")))
    call_command("import", SLUG, given, stdout=sys.stderr)
    Project.objects.update(retrain_after=0)
    project = Project.objects.get()
    users = [User.objects.create_user(f"member{n}") for n in range(1 + ANNOTATORS)]
    members = []
    for user in users:
        membership_set(
            project=project, user=user, roles=Role.values if user is users[0] else [Role.ANNOTATOR]
        )
        client = Client()
        client.force_login(user)
        members.append({"key": str(user.key), "session": client.cookies[settings.SESSION_COOKIE_NAME].value})
    (folder / "members.json").write_text(json.dumps(members))

    services.work_set(project=project, answers_per_sentence=2, overlap_share=10, blind_share=0, user=users[0])
    for n, sentence in enumerate(project.sentences.filter(queued__answers_wanted=2)):
        shown = {"labels": sentence.suggestion.labels, "model": "w00", "version": 0, "confidence": 0.5}
        labels = Labels.from_json(sentence.suggestion.labels)
        for user, answer in ((users[-1], labels), (users[-2], labels if n % 5 else Labels())):
            save = services.Save(answer, seconds=5, suggestion=shown)
            services.answer_save(sentence=sentence, contributor=contributor_of(user), save=save)

    if times > 1:
        # Parsing the copies would take hours.
        project.jobs.all().delete()
        project_multiply(times)
    began = time.process_time()
    queue_rank(project=Project.objects.get())
    print(
        f"Ordered {project.queue.count():,} sentences in {time.process_time() - began:.1f} s", file=sys.stderr
    )
    connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("w00", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=1, help="copies of the 2,000 sentences")
    options = parser.parse_args()
    os.environ.update(
        _ON_ITS_OWN, DEFREVIEW_HOME=str(options.folder), DJANGO_SETTINGS_MODULE="defreview.settings"
    )
    django.setup()
    _build(options.w00, options.folder, options.times)


if __name__ == "__main__":
    main()
