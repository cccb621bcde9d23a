"""Reading each file to its end before any of it is stored."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from annotation.exchange.plans import Plan
from annotation.formats.archives import Entry
from annotation.formats.problems import InputError, Note, Notify, as_input_error, ignore
from annotation.formats.records import Record
from annotation.formats.uploads import Folder, Readable, walk
from defreview.jobs.progress import Progress

MAX_NOTES = 10_000
LABELS_IN_A_NOTE = 200
# A file with more is read a second time to be stored, so that a dump takes no more memory than this.
SENTENCES_KEPT = 25_000


@dataclass
class Reading:
    """A file that was read to its end, or the `error` that stopped it.

    The records of a long one are not kept. `again` reads them, until the next file is asked for.
    """

    name: str
    records: list[Record] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    format: str = ""
    origin: Entry | None = None
    error: InputError | None = None
    again: Callable[[], Iterator[Record]] | None = None
    sentences: int = 0

    def each(self) -> Iterator[Record]:
        return self.again() if self.again else iter(self.records)


class Notebook:
    """Collects notes, each once, and only counts those past the limit."""

    def __init__(self, limit: int = MAX_NOTES) -> None:
        self._limit = limit
        self._notes: dict[Note, None] = {}
        self._more = 0

    def add(self, note: Note) -> None:
        if len(self._notes) < self._limit:
            self._notes[note] = None
        elif note not in self._notes:
            self._more += 1

    def notes(self, name: str) -> list[Note]:
        return [*self._notes, *([Note(name, None, f"… and {self._more:,} more")] if self._more else [])]


def records_of(readable: Readable, notify: Notify) -> Iterator[Record]:
    """Whatever goes wrong in a reader is the failure of this one file."""
    name = readable.source.name
    try:
        yield from readable.records(notify)
    except InputError:
        raise
    except Exception as error:
        raise as_input_error(name, error) from error


def files_read(
    folders: Sequence[Folder], plan: Plan, notify: Notify, progress: Progress
) -> Iterator[tuple[Reading, Progress]]:
    """Each file's reading, with the share of the progress that is left for storing it."""
    given = sum(len(folder.files) for folder in folders)
    for number, readable in enumerate(walk(folders, plan.choices_for, notify)):
        name = readable.source.name
        if name in plan.left_out:
            # Its parts are left out with it.
            with suppress(InputError):
                next(records_of(readable, ignore), None)
            notify(Note(name, None, "left out, as chosen"))
            continue
        # How many files an archive holds is not known beforehand.
        share = progress.part(number / max(given, number + 1), (number + 1) / max(given, number + 1))
        yield reading_of(readable, plan.titles.get(name, ""), share), share


def reading_of(readable: Readable, title: str, progress: Progress) -> Reading:
    name, notebook = readable.source.name, Notebook()
    reading = Reading(name, format=readable.format.name if readable.format else "", origin=readable.origin)
    progress.update(None, f"Reading {name}")
    try:
        for number, record in enumerate(records_of(readable, notebook.add)):
            reading.sentences += len(record.document.sentences)
            if number and reading.sentences > SENTENCES_KEPT:
                reading.records, reading.again = [], lambda: records_of(readable, ignore)
            else:
                reading.records.append(record)
            progress.update(None, f"Reading {name}: {record.document.title}")
    except InputError as error:
        return replace(reading, records=[], again=None, error=error)
    if title and len(reading.records) == 1:
        record = reading.records[0]
        reading.records = [replace(record, document=replace(record.document, title=title))]
    findings = readable.source.findings
    reading.notes = notebook.notes(name)
    if ignored := [f"{label[:60]!r} ({findings.labels[label]:,})" for label in findings.ignored]:
        more = f" and {len(ignored) - LABELS_IN_A_NOTE:,} more" if len(ignored) > LABELS_IN_A_NOTE else ""
        labels = ", ".join(ignored[:LABELS_IN_A_NOTE]) + more
        reading.notes.insert(0, Note(name, None, f"ignored the spans labelled {labels}, as mapped"))
    return reading


def read_whole(folders: Sequence[Folder], plan: Plan, name: str, progress: Progress) -> Reading:
    """All the records as one reading in memory. The first bad file raises its InputError."""
    whole = Reading(name)
    for reading, _ in files_read(folders, plan, whole.notes.append, progress):
        if reading.error:
            raise reading.error
        whole.records += reading.each()
        whole.notes += reading.notes
        whole.format = reading.format
    return whole
