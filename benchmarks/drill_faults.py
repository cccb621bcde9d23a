"""The drill's course: people work all the time, and one thing after another breaks."""

import errno
import itertools
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.test import Client
from drill_checks import Witness
from drill_clients import SLUG, Annotator, Lead
from drill_servers import DEFREVIEW, Server, free_port, wait_for

from annotation.exchange.services import file_read, reading_store
from defreview.accounts.models import Role, User
from defreview.accounts.services import membership_set, project_create
from defreview.accounts.tokens import token_create
from defreview.jobs.models import Chunk, Job
from defreview.jobs.progress import Progress
from defreview.jobs.services import ACTIVE, job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.selectors import live_version
from extraction.learning.services import stand_ins, training_enqueue

CLIENTS, WORKERS, SENTENCES = 20, 2, 3000
SECONDS_DOWN, SECONDS_FULL = 3, 10
SECONDS_TO_THINK, PATIENCE_SECONDS = 1, 120
OPENINGS = ("Here", "Below", "Throughout", "Today")
KINDS = ("closed set", "finite family", "linear map", "ordered pair", "small category")


def _corpus(size: int) -> bytes:
    """Every other sentence is a definition, in a wording that only a trained model knows."""
    shapes = itertools.cycle(
        itertools.product(OPENINGS, KINDS, ("{} {} ~ any {}.", "{} we study {} and one {}."))
    )
    rows = (
        {"document": f"Notes {number // 20}", "text": shape.format(opening, f"ring{number}", kind)}
        for number, (opening, kind, shape) in zip(range(size), shapes, strict=False)
    )
    return "\n".join(map(json.dumps, rows)).encode()


class Drill:
    def __init__(self, disk: Path, logs: Path, servers: list[Server], slowness: int) -> None:
        self.slowness = slowness
        self.disk, self.servers, self.ended = disk, servers, threading.Event()
        self.began, port = time.monotonic(), free_port()
        self.project = project_create(name="Drill", slug=SLUG)
        self.seen = Witness(self.project)
        reading = file_read(_corpus(SENTENCES // slowness), "notes.jsonl", progress=Progress())
        reading_store(project=self.project, reading=reading, source=None, progress=Progress())
        definitions = set(self.project.sentences.filter(text__contains="~").values_list("pk", flat=True))

        address, self.annotators = f"http://127.0.0.1:{port}", []
        for number in range(CLIENTS):
            user, browser = self._member(f"annotator{number}", Role.ANNOTATOR), Client()
            browser.force_login(user)
            session = browser.cookies[settings.SESSION_COOKIE_NAME].value
            self.annotators.append(Annotator(address, session, user, definitions, self.ended))
        self.lead = Lead(
            address, token_create(user=self._member("lead", Role.LEAD), name="Drill"), self.ended
        )

        serve = [*DEFREVIEW, "serve", "--port", str(port), "--no-browser", "--no-workers"]
        work = [*DEFREVIEW, "worker", "--lane", "quick"]
        self.workers = [Server(f"worker {number + 1}", work, logs) for number in range(WORKERS)]
        servers += [Server("web", serve, logs), *self.workers]

    def _member(self, name: str, role: Role) -> User:
        user = User.objects.create(username=name)
        membership_set(project=self.project, user=user, roles=[role])
        return user

    def say(self, text: str) -> None:
        saves = sum(len(each.acknowledged) for each in self.annotators)
        print(f"{time.monotonic() - self.began:5.0f} s {saves:6,} saves  {text}", flush=True)

    def until(self, condition: Callable[[], object], what: str) -> None:
        """Meanwhile, start whatever is not running, as a service manager would."""

        def look() -> bool:
            for server in self.servers:
                if not server.is_running:
                    server.start()
            time.sleep(0.1 * (self.slowness - 1))
            try:
                self.seen.watch_models()
                return bool(condition())
            except Error:
                connection.close()
                return False

        wait_for(look, what, PATIENCE_SECONDS * self.slowness)

    def until_all_label(self) -> None:
        before = {each: len(each.acknowledged) for each in self.annotators}
        self.until(lambda: all(len(each.acknowledged) > count for each, count in before.items()), "new saves")

    @contextmanager
    def amid_work(self, fault: str) -> Iterator[None]:
        """A fault comes when an import has begun, and is over when it has ended and everybody has saved."""
        # One that nobody asked for would wait for the import.
        training_enqueue(project=self.project, task="terms", name="crf")
        self.lead.upload()
        job = self.project.jobs.filter(kind="import").order_by("-pk").values("pk")[:1]
        ended = Job.objects.filter(pk__in=job).exclude(status__in=ACTIVE)
        self.until(
            lambda: Chunk.objects.filter(job__in=job).exists() or ended.exists(), "the import to begin"
        )
        running = sorted(Job.objects.filter(status=Job.Status.RUNNING).values_list("kind", flat=True))
        self.say(f"{fault}, amid {', '.join(running) or 'no job'}")
        yield
        self.until_all_label()
        self.until(ended.exists, "the import to end")

    def kill(self, *names: str) -> None:
        with self.amid_work(f"kill {' and '.join(names)}"):
            for server in self.servers:
                if server.name in names:
                    server.kill()
            time.sleep(SECONDS_DOWN)

    def fill_disk(self) -> None:
        ballast, upload = self.disk / "ballast", threading.Thread(target=self.lead.upload, daemon=True)
        with self.amid_work("fill the disk"):
            with ballast.open("wb", buffering=0) as file:
                _fill(file.write)
                upload.start()
                deadline = time.monotonic() + SECONDS_FULL
                while time.monotonic() < deadline:
                    # Whatever the site frees is taken too.
                    _fill(file.write)
                    time.sleep(0.02)
            ballast.unlink()
            self.until(lambda: not upload.is_alive(), "the upload")

    def damage_model(self) -> None:
        """With the people gone, so that no newer version comes between."""
        live, last_good = live_version(self.project, "terms"), stand_ins(self.project, "terms").first()
        if not (live and last_good):
            raise TimeoutError("Fewer than two versions went live.")
        self.say(f"cut the file of {live} short")
        with Path(live.file.path).open("r+b") as file:
            file.truncate(live.file.size // 2)
        before = last_good.live_since
        job_enqueue(PRELABEL, project=self.project)
        stepped_in = self.project.model_versions.filter(pk=last_good.pk).exclude(live_since=before)
        self.until(stepped_in.exists, f"{last_good} to step in")

    def until_idle(self) -> None:
        self.until(lambda: not Job.objects.filter(status__in=ACTIVE).exists(), "every job to end")

    def run(self) -> None:
        threads = [annotator.start(SECONDS_TO_THINK * self.slowness) for annotator in self.annotators]
        self.until(lambda: live_version(self.project, "terms"), "the first model")
        self.kill("web")
        self.kill(self.workers[0].name)
        self.kill(*(worker.name for worker in self.workers))
        for name in ("redis", "postgresql"):
            if any(server.name == name for server in self.servers):
                self.kill(name)
        self.fill_disk()
        self.ended.set()
        self.until(lambda: not any(thread.is_alive() for thread in threads), "the last saves")
        self.until_idle()
        self.damage_model()
        self.until_idle()

    def testimony(self) -> Witness:
        self.seen.saves = [save for each in self.annotators for save in each.acknowledged]
        self.seen.imports = self.lead.imports
        for person in (*self.annotators, self.lead):
            self.seen.replies += person.replies
        return self.seen


def _fill(write: Callable[[bytes], object]) -> None:
    block = bytes(2**20)
    try:
        while write(block):
            pass
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
