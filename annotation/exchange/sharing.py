"""The job that imports a batch. Workers read its files side by side, and store them in turn.

So documents get the ids, and duplicates the fate, that they would get from one worker.
"""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

from django.core.files.storage import default_storage

from annotation.exchange.batches import Importer, uploads_folder
from annotation.exchange.models import Batch
from annotation.exchange.plans import Plan
from annotation.exchange.readings import SENTENCES_KEPT, Notebook, Reading, reading_of, records_of
from annotation.formats.problems import InputError, Note, ignore
from annotation.formats.uploads import Readable, walk
from defreview.errors import Refusal
from defreview.jobs.outages import is_outage
from defreview.jobs.progress import Progress
from defreview.jobs.sharing import Share, Work

# Only reading such a file tells which others are its parts.
FORMATS_WITH_PARTS = ("brat", "latex", "w00")
# Chunks grow and shrink to take about this long, so that small files do not each wait for a turn.
SECONDS_PER_CHUNK = 1
MOST_FILES_PER_CHUNK = 64


class _Walk:
    """The batch's files, which every worker meets in the same order and so under the same numbers."""

    def __init__(self, batch: Batch) -> None:
        self.folder, self.plan = uploads_folder(batch), Plan.from_json(batch.plan)
        self._begin()

    def _begin(self) -> None:
        self.notebook, self.has_ended = Notebook(), False
        self.passed: list[str] = []
        self._files = self._chosen()

    def _chosen(self) -> Generator[Readable, None, None]:
        for readable in walk([self.folder], self.plan.choices_for, self.notebook.add):
            _raise_if_outage(readable.error)
            if readable.source.name in self.plan.left_out:
                _pass_over(readable)
                self.notebook.add(Note(readable.source.name, None, "left out, as chosen"))
            else:
                yield readable

    def close(self) -> None:
        self._files.close()

    def between(self, first: int, end: int) -> Iterator[tuple[int, Readable]]:
        if first < len(self.passed):
            self.close()
            self._begin()
        while (number := len(self.passed)) < end:
            if (readable := next(self._files, None)) is None:
                self.has_ended = True
                return
            self.passed.append(readable.source.name)
            if number >= first:
                yield number, readable
            else:
                _pass_over(readable)


def _raise_if_outage(error: InputError | None) -> None:
    """A file that could not be unpacked onto a full disk is not to blame."""
    if error and error.__cause__ and is_outage(error.__cause__):
        raise error.__cause__


def _pass_over(readable: Readable) -> None:
    """Its parts are passed over with it."""
    if readable.format and readable.format.name in FORMATS_WITH_PARTS:
        with suppress(InputError):
            next(records_of(readable, ignore), None)


def batch_import(*, batch: Batch, share: Share) -> bool:
    """One worker's part. False if it must begin again, to take over from one that died."""
    if batch.state != Batch.State.IMPORTING:
        return True
    if not batch.uploads.exists():
        raise Refusal("The uploaded files were removed after a day. Upload them again.")
    stored = batch.uploads.exclude(file="").values_list("file", flat=True).first()
    if stored and not default_storage.exists(stored):
        raise Refusal("The uploaded files are not in this worker's storage. All machines must share one.")
    importer, size = Importer(batch), 1
    with closing(_Walk(batch)) as files:

        def cut(last: Work | None, in_hand: list[Work]) -> Work | None:
            first = last["end"] if last else 0
            return (
                None
                if files.has_ended and first >= len(files.passed)
                else {"first": first, "end": first + size}
            )

        for work in share.chunks(cut):
            began = time.monotonic()
            if not _chunk_import(files, work, importer, share):
                return False
            share.finish()
            is_quick = time.monotonic() - began < SECONDS_PER_CHUNK
            size = min(2 * size, MOST_FILES_PER_CHUNK) if is_quick else max(size // 2, 1)
        if share.is_owner:
            # An archive that one worker failed to open would have shifted its numbers.
            if missed := set(files.passed).difference(batch.reports.values_list("name", flat=True)):
                raise Refusal(f"The workers did not all find {min(missed)}. Retry the import.")
            importer.finish(files.notebook)
    return True


def _chunk_import(files: _Walk, work: Work, importer: Importer, share: Share) -> bool:
    waiting: list[tuple[Reading, Progress]] = []

    def store() -> bool:
        if waiting and not share.wait_for_turn():
            return False
        while waiting:
            importer.store(*waiting.pop(0))
        return True

    for number, readable in files.between(work["first"], work["end"]):
        # How many files an archive holds is not known beforehand.
        count = max(len(files.folder.files), number + 1)
        part = share.part(number / count, (number + 1) / count)
        reading = reading_of(readable, files.plan.titles.get(readable.source.name, ""), part)
        _raise_if_outage(reading.error)
        waiting.append((reading, part))
        # A long file is read again to be stored, which must come before the next is asked for.
        if sum(each.sentences for each, _ in waiting) > SENTENCES_KEPT and not store():
            return False
    if not store():
        return False
    importer.sources_tidy()
    return True
