"""Time from asking for a retrain to the new CRF's first suggestions, with real workers.

    defreview export w00 --out w00.jsonl
    python benchmarks/retrain.py w00.jsonl

The first 2,000 lines stay curated and the rest lose their labels. The site is a temporary one.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import django

CURATED = 2000
DEFREVIEW = [sys.executable, "-m", "defreview"]


def wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("Nothing came of it in ten minutes.")
        time.sleep(0.1)


def measure() -> None:
    from annotation.labels.models import Suggestion
    from defreview.accounts.selectors import project_named
    from defreview.jobs.progress import Progress
    from defreview.jobs.services import ACTIVE
    from extraction.learning.examples import curations_of
    from extraction.learning.parsing import syntax_of
    from extraction.learning.services import training_enqueue

    project = project_named("bench")
    wait(lambda: not project.jobs.filter(status__in=ACTIVE).exists())
    syntax, sentences = syntax_of(project, Progress()), [row.sentence.pure() for row in curations_of(project)]
    start = time.monotonic()
    syntax.parse(sentences)
    parsing = time.monotonic() - start

    # The first version trained by itself, so this one has a live one to be compared with.
    start = time.monotonic()
    training_enqueue(project=project, task="terms", name="crf")
    wait(Suggestion.objects.filter(model="crf", version=2).exists)
    seconds = time.monotonic() - start
    print(f"{len(sentences):,} curated sentences: new suggestions after {seconds:.1f} s,", end=" ")
    print(f"{seconds / parsing:.1f} times as long as {syntax.key} takes to parse them")


def main(labels: Path) -> None:
    rows = [json.loads(line) for line in labels.read_text(encoding="utf-8").split("\n") if line]
    for row in rows[CURATED:]:
        for key in ("spans", "links", "origin", "author"):
            row.pop(key, None)
    with TemporaryDirectory() as home:
        os.environ.update(
            DEFREVIEW_HOME=home, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="defreview.settings"
        )
        path = Path(home) / "bench.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        subprocess.run([*DEFREVIEW, "import", "bench", path], check=True)
        django.setup()
        with subprocess.Popen([*DEFREVIEW, "worker"]) as worker:
            try:
                measure()
            finally:
                worker.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
