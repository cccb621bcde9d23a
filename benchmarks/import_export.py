"""Imports and exports ten copies of W00, 21,840 labelled sentences, in DefReview and in Label Studio.

python benchmarks/import_export.py VENV/bin/label-studio W00_dataset.zip

Each gets its own format, on a new SQLite site: Label Studio through its API, DefReview through its commands.
Neither's start is counted.
"""

import argparse
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command
from label_studio_server import label_studio
from processor_time import processor_seconds

from annotation.formats import Record, read_records, write_records
from annotation.formats.label_studio import LABELLING_CONFIG
from annotation.text import Sentence
from defreview.cli import collect_garbage_seldom

COPIES = 10


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float


@contextmanager
def timed(costs: dict[str, Cost], step: str, cpu: Callable[[], float]) -> Iterator[None]:
    began, used = time.perf_counter(), cpu()
    yield
    costs[step] = Cost(time.perf_counter() - began, cpu() - used)


def copy_of(record: Record, number: int) -> Record:
    """With a last word of its own in each sentence, since equal documents are stored once."""

    def marked(sentence: Sentence) -> Sentence:
        text = f"{sentence.text} c{number}"
        return replace(
            sentence, text=text, tokens=(*sentence.tokens, (len(sentence.text) + 1, len(text))), id=""
        )

    sentences = tuple(map(marked, record.document.sentences))
    return replace(record, document=replace(record.document, title=f"Copy {number}", sentences=sentences))


def in_defreview(records: list[Record]) -> tuple[dict[str, Cost], int]:
    costs: dict[str, Cost] = {}
    with TemporaryDirectory() as folder:
        given, back = Path(folder, "given.jsonl"), Path(folder, "back.jsonl")
        given.write_bytes(b"".join(write_records(records, "jsonl")))
        os.environ.update(DEFREVIEW_HOME=folder, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "defreview.settings"
        collect_garbage_seldom()
        django.setup()
        call_command("migrate", verbosity=0)
        # What this script holds is no work for the commands' garbage collector.
        gc.freeze()
        with timed(costs, "import", time.process_time):
            call_command("import", "w00", given)
        with timed(costs, "export", time.process_time):
            call_command("export", "w00", out=back)
        return costs, sum("spans" in json.loads(line) for line in back.read_bytes().splitlines())


def in_label_studio(program: Path, records: list[Record]) -> tuple[dict[str, Cost], int]:
    costs: dict[str, Cost] = {}
    given = b"".join(write_records(records, "label-studio"))
    with label_studio(program) as peer:
        cpu = partial(processor_seconds, peer.pid)
        print(f"Label Studio {peer.version()}")
        project = peer.create_project("W00", LABELLING_CONFIG)
        with timed(costs, "import", cpu):
            peer.import_file(project, "given.json", given)
        with timed(costs, "export", cpu):
            back = peer.export(project, "JSON")
    return costs, sum(bool(task["annotations"]) for task in json.loads(back))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("label_studio", type=Path)
    parser.add_argument("w00", type=Path)
    arguments = parser.parse_args()
    (original,) = read_records(arguments.w00.read_bytes(), arguments.w00.name)
    records = [copy_of(original, number) for number in range(COPIES)]
    theirs, theirs_back = in_label_studio(arguments.label_studio, records)
    ours, ours_back = in_defreview(records)
    if not ours_back == theirs_back == COPIES * len(original.labellings):
        sys.exit(
            f"{ours_back:,} labelled sentences came back from DefReview, {theirs_back:,} from Label Studio."
        )
    print(f"{ours_back:,} labelled sentences")
    for step, own in ours.items():
        for unit in ("seconds", "cpu_seconds"):
            mine, other = getattr(own, unit), getattr(theirs[step], unit)
            print(f"{step}, {unit}: {mine:.1f} against {other:.1f}, {other / mine:.1f} times as fast")


if __name__ == "__main__":
    main()
