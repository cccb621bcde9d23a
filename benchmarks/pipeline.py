"""Parsing and pre-labelling with real workers: against the bare parser, two against one, and memory.

    python benchmarks/pipeline.py prelabel CORPORA PAPERS.jsonl.gz [--postgresql]
    python benchmarks/pipeline.py import   CORPORA PAPERS.jsonl.gz [--postgresql]
    python benchmarks/pipeline.py memory   CORPORA PAPERS.jsonl.gz [--postgresql]

The CRF is trained on W00, from the folder CORPORA as for `defreview corpora add --from`. PAPERS has a paper
on each line. The site is a temporary one, and --postgresql starts PostgreSQL and Redis for it. Linux only.
"""

import argparse
import gzip
import io
import json
import multiprocessing
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.db import transaction
from drill_servers import DEFREVIEW, Server, own_site, wait_for

from annotation.text import Sentence
from defreview.cli import collect_garbage_seldom
from extraction.syntax import load_parser

if TYPE_CHECKING:
    from defreview.accounts.models import Project
    from defreview.jobs.models import Job

WARM_UP = 2500
MEMORY_SIZES = (18_000, 180_000)
HOURS = 6 * 3600


def papers_of(path: Path, sentences: int, *, backwards: bool = False) -> list[bytes]:
    """The first lines that hold so many sentences."""
    papers = []
    for line in gzip.decompress(path.read_bytes()).splitlines(keepends=True)[:: -1 if backwards else 1]:
        papers.append(line)
        sentences -= sum(len(section["sentences"]) for section in json.loads(line)["sections"])
        if sentences <= 0:
            break
    return papers


def parser_seconds(sentences: Sequence[Sentence], start: Any) -> float:
    collect_garbage_seldom()
    parser = load_parser("spacy")
    parser.parse(sentences[:100])
    start.wait()
    began = time.monotonic()
    for first in range(0, len(sentences), 200):
        parser.parse(sentences[first : first + 200])
    return time.monotonic() - began


def bare_seconds(sentences: Sequence[Sentence], processes: int) -> float:
    """With no database and no queue. Two processes show what the machine's second core can add."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(processes) as pool:
        start = manager.Barrier(processes)
        return max(pool.starmap(parser_seconds, [(sentences[n::processes], start) for n in range(processes)]))


class Bench:
    def __init__(self, folder: Path, corpora: Path, papers: Path) -> None:
        self.folder, self.corpora, self.papers = folder, corpora, papers

    def command(self, *arguments: str | Path) -> None:
        subprocess.run(
            [*DEFREVIEW, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def project(self, name: str, sentences: int, *, backwards: bool = False) -> "Project":
        """With that many sentences of the papers, and W00's CRF live."""
        from defreview.accounts.selectors import project_find, project_named

        if not project_find("w00"):
            self.command("corpora", "add", "w00", "--from", self.corpora)
            self.command("train", "w00", "--model", "crf")
        if not project_find(name):
            path = self.folder / "papers.jsonl"
            path.write_bytes(b"".join(papers_of(self.papers, sentences, backwards=backwards)))
            self.command("import", name, path)
            self.command("train", name, "--start-from", "w00")
        return project_named(name)

    @contextmanager
    def workers(self, count: int) -> Iterator[list[int]]:
        """New processes, with nothing to do and nothing cached. The list holds their ids."""
        from annotation.labels.models import Phrases, Suggestion
        from defreview.jobs.models import Job, Worker
        from extraction.learning.models import Linked, StoredParse

        for model in (Job, Worker, Suggestion, Phrases, StoredParse, Linked):
            model.objects.all().delete()
        with ExitStack() as stack:
            for number in range(count):
                worker = Server(f"worker-{number}", [*DEFREVIEW, "worker", "--lane", "quick"], self.folder)
                worker.start()
                stack.callback(worker.stop)
            wait_for(lambda: Worker.objects.count() == count, "the workers")
            yield [int(worker.name.rpartition(":")[2]) for worker in Worker.objects.all()]

    def seconds(self, job: "Job") -> float:
        """From its being asked for to its end."""
        ended = wait_for(
            type(job).objects.filter(pk=job.pk).exclude(finished_at=None).first, job.title, HOURS
        )
        if ended.status != "done" or ended.finished_at is None:
            raise SystemExit(f"{job.title}: {ended.message}\n{ended.traceback}")
        return (ended.finished_at - job.created_at).total_seconds()

    def prelabel_seconds(self, project: "Project") -> float:
        from annotation.labels.selectors import queue_open
        from defreview.jobs.services import job_enqueue
        from extraction.learning.kinds import PRELABEL

        seconds = self.seconds(job_enqueue(PRELABEL, project=project))
        if queue_open(project).exclude(sentence__suggestion__model="crf").exists():
            raise SystemExit("Some sentences have no suggestion of the CRF.")
        return seconds

    def until_idle(self, project: "Project") -> None:
        wait_for(lambda: not project.jobs.filter(finished_at=None).exists(), "the jobs", HOURS)

    def prelabel(self, size: int) -> None:
        project, other = (
            self.project(f"papers-{size}", size),
            self.project("warm-up", WARM_UP, backwards=True),
        )
        sentences = [row.pure() for row in project.sentences.order_by("pk")]
        bare, shared = {}, {}
        for count in (1, 2):
            bare[count] = bare_seconds(sentences, count)
            with self.workers(count):
                # The bare parser's loading is not timed either.
                self.prelabel_seconds(other)
                self.until_idle(other)
                shared[count] = self.prelabel_seconds(project)
            print(f"{count} at a time: parser {bare[count]:.1f} s, workers {shared[count]:.1f} s", flush=True)
        print(f"{len(sentences):,} sentences")
        print(f"bare parser: {one_and_two(bare)}")
        print(f"workers: {one_and_two(shared)}")
        print(f"one worker takes {shared[1] / bare[1]:.2f} times as long as the bare parser")

    def upload(self, size: int) -> None:
        """Each paper is a file. Pre-labelling would begin beside the import, so it is kept waiting."""
        from annotation.exchange.batches import Given, batch_start, batch_upload
        from defreview.accounts.services import project_create
        from defreview.jobs.services import job_enqueue
        from extraction.learning.kinds import PRELABEL

        papers, seconds, orders = papers_of(self.papers, size), {}, []
        for count in (1, 2):
            with self.workers(count):
                project = project_create(name=f"Upload {time.time()}")
                with transaction.atomic():
                    # A job never runs beside its twin, and this one has no worker and no lease to run out.
                    job_enqueue(PRELABEL, project=project)
                    project.jobs.update(status="running")
                files = [Given(f"{n}.jsonl", io.BytesIO(data), len(data)) for n, data in enumerate(papers)]
                batch = batch_upload(project=project, files=files, user=None)
                seconds[count] = self.seconds(batch_start(batch=batch, user=None))
                orders.append(list(project.documents.order_by("pk").values_list("content_hash")))
        if orders[0] != orders[1]:
            raise SystemExit("Two workers stored other documents than one, or in another order.")
        print(f"{len(papers):,} files, {project.sentences.count():,} sentences")
        print(f"workers: {one_and_two(seconds)}")

    def memory(self) -> None:
        for size in MEMORY_SIZES:
            project = self.project(f"papers-{size}", size)
            with self.workers(1) as [pid]:
                self.prelabel_seconds(project)
                print(f"{project.sentences.count():,} sentences, pre-labelled: {peak_of(pid)}", flush=True)
                self.until_idle(project)
                print(f"and then ranked and linked: {peak_of(pid)}", flush=True)


def one_and_two(seconds: dict[int, float]) -> str:
    return f"one {seconds[1]:.1f} s, two {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f} times as fast"


def peak_of(pid: int) -> str:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return f"a peak of {int(kilobytes) // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("prelabel", "import", "memory"))
    parser.add_argument("corpora", type=Path)
    parser.add_argument("papers", type=Path)
    parser.add_argument("--sentences", type=int, default=10_000, help="for prelabel and import")
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the site there for the next run")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        with own_site(folder, folder, on_postgresql=options.postgresql, DEFREVIEW_PARSER="spacy"):
            bench = Bench(folder, options.corpora, options.papers)
            if options.measure == "memory":
                bench.memory()
            else:
                (bench.prelabel if options.measure == "prelabel" else bench.upload)(options.sentences)


if __name__ == "__main__":
    main()
