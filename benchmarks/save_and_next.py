"""Saves an answer and fetches the next sentence, again and again, in DefReview and in Label Studio.

python benchmarks/save_and_next.py VENV/bin/label-studio W00_dataset.zip FOLDER

Both have the same 2,000 sentences with the same suggestions, on SQLite. Each client has an account, and
never pauses. The processor time is that of all the server's processes, until the jobs that the saves caused
have ended.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

import httpx
from annotators import DefReviewAnnotator, EagerAnnotator, LabelStudioAnnotator
from label_studio_server import label_studio
from processor_time import processor_seconds
from team_site import ANNOTATORS, suggested_records, team_site

from annotation.formats import write_records
from annotation.formats.label_studio import LABELLING_CONFIG

Annotator = DefReviewAnnotator | LabelStudioAnnotator
WARM_UP_STEPS = 20


@dataclass
class Run:
    seconds: list[float] = field(default_factory=list)
    saved: list[int] = field(default_factory=list)
    errors: int = 0
    cpu_per_step: float = 0

    @property
    def p95(self) -> float:
        return quantiles(self.seconds, n=20, method="inclusive")[-1]


def label(team: Sequence[Annotator], steps: int) -> Run:
    run = Run()

    def work(annotator: Annotator) -> int:
        errors, must_fetch = 0, True
        for _ in range(steps // len(team)):
            try:
                if must_fetch:
                    annotator.fetch()
                must_fetch, began = True, time.perf_counter()
                run.saved.append(annotator.save())
                annotator.go_on()
                must_fetch = False
                run.seconds.append(time.perf_counter() - began)
            except httpx.HTTPError:
                errors += 1
        return errors

    with ThreadPoolExecutor(len(team)) as pool:
        run.errors = sum(pool.map(work, team))
    return run


def measured(title: str, team: Sequence[Annotator], steps: int, pid: int, settle: Callable[[], None]) -> Run:
    used = processor_seconds(pid)
    run = label(team, steps)
    settle()
    run.cpu_per_step = (processor_seconds(pid) - used) / steps
    milliseconds = "".join(
        f"{1000 * each:>10,.1f}" for each in (run.cpu_per_step, median(run.seconds), run.p95)
    )
    twice = len(run.saved) - len(set(run.saved))
    print(f"{title:<44}{len(team):>8}{milliseconds}{run.errors:>8}{twice:>13}", flush=True)
    return run


def in_defreview(w00: Path, folder: Path, steps: int) -> list[Run]:
    with team_site(w00, folder) as site:
        team = [DefReviewAnnotator(site, member) for member in site.members[1:]]
        label(team[:1], WARM_UP_STEPS)
        runs = [
            measured("DefReview", some, steps, site.pid, site.wait_until_idle) for some in (team[:1], team)
        ]
        eager = [EagerAnnotator(site, member) for member in site.members[1:]]
        for some in (eager[:1], eager):
            measured("DefReview, a fetch after every save", some, steps, site.pid, site.wait_until_idle)
        site.query("UPDATE accounts_project SET retrain_after = 20")
        measured("DefReview retraining (CPU: web process)", team, steps, site.web_pid, lambda: None)
        if extra := site.query("SELECT id FROM labels_annotation WHERE extra OR status <> 'current'"):
            raise SystemExit(f"{len(extra)} answers were not asked for.")
        return runs


def in_label_studio(program: Path, w00: Path, steps: int) -> list[Run]:
    with label_studio(program) as peer:
        project = peer.create_project("W00", LABELLING_CONFIG)
        peer.import_file(project, "w00.json", b"".join(write_records(suggested_records(w00), "label-studio")))
        peer.api.patch(f"/api/projects/{project}/", json={"model_version": "w00"}).raise_for_status()
        team = [LabelStudioAnnotator(peer.api.base_url, project) for _ in range(ANNOTATORS)]
        label(team[:1], WARM_UP_STEPS)
        title = f"Label Studio {peer.version()}"
        return [measured(title, some, steps, peer.pid, lambda: None) for some in (team[:1], team)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("w00", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=250, help="of each run, by all its clients together")
    options = parser.parse_args()
    print(f"{'':<44}{'clients':>8}{'CPU ms':>10}{'p50 ms':>10}{'p95 ms':>10}{'errors':>8}{'saved twice':>13}")
    ours = in_defreview(options.w00, options.folder / "2000", options.steps)
    theirs = in_label_studio(options.program, options.w00, options.steps)
    for clients, own, other in zip((1, ANNOTATORS), ours, theirs, strict=True):
        cpu, p95 = other.cpu_per_step / own.cpu_per_step, other.p95 / own.p95
        print(f"With {clients}: 1/{cpu:.1f} of Label Studio's processor time, and 1/{p95:.1f} of its p95")


if __name__ == "__main__":
    main()
