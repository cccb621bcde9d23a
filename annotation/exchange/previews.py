"""A look at each file of a batch before it is imported. A job takes it, so the web process reads no file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from typing import Any, TypedDict

from annotation.exchange.batches import uploads_folder
from annotation.exchange.models import Batch
from annotation.exchange.plans import Plan
from annotation.exchange.readings import Notebook, records_of
from annotation.formats.decoding import FALLBACK_ENCODING, storable
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.uploads import Readable, walk
from annotation.text.labels import Labels
from defreview.jobs.progress import Progress

FILES_SHOWN = 50
SENTENCES_SHOWN = 5
NOTES_SHOWN = 5
LABELS_SHOWN = 200
COLUMNS_SHOWN = 200
ENCODINGS_OFFERED = 5
_SAMPLE_BYTES = 2**20


class FilePreview(TypedDict):
    """`encodings` are a detector's offers. A sentence has `text`, `tokens`, `marks` and `labels`."""

    name: str
    format: str
    error: str
    title: str
    sentences: list[dict[str, Any]]
    is_labelled: bool
    encoding: str
    encodings: list[str]
    columns: list[str]
    chosen_columns: list[tuple[str, str]]
    labels: list[str]
    notes: list[str]


class Preview(TypedDict):
    """`labels` count spans by the labels that need mapping. `is_whole` if every file was looked at."""

    files: list[FilePreview]
    more_files: int
    is_whole: bool
    labels: list[tuple[str, int]]
    notes: list[str]


def preview_make(*, batch: Batch, progress: Progress) -> None:
    plan, notebook = Plan.from_json(batch.plan), Notebook(FILES_SHOWN)
    # Labels that are not mapped yet must not hide the text.
    lenient = replace(
        plan, choices=replace(plan.choices, label_map={"*": "ignore", **plan.choices.label_map})
    )
    preview = Preview(files=[], more_files=0, is_whole=True, labels=[], notes=[])
    labels: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for readable in walk([uploads_folder(batch)], lenient.choices_for, notebook.add):
        progress.update(None, f"Looking at {readable.source.name}")
        file = _file_preview(readable)
        found = _foreign_labels(readable, spellings)
        file["labels"] = list(found)[:LABELS_SHOWN]
        labels.update(found)
        if len(preview["files"]) < FILES_SHOWN:
            preview["files"].append(file)
            continue
        preview["more_files"] += 1
        if progress.should_make_way:
            preview["is_whole"] = False
            break
    preview["labels"] = labels.most_common(LABELS_SHOWN)
    preview["notes"] = [storable(str(note)) for note in notebook.notes(batch.name)]
    Batch.objects.filter(pk=batch.pk, revision=batch.revision).update(preview=preview)


def _foreign_labels(readable: Readable, spellings: dict[str, str]) -> Counter[str]:
    """A map ignores letter case, so each label goes by the spelling that the batch met first."""
    labels: Counter[str] = Counter()
    for name, count in readable.source.findings.labels.items():
        if (folded := name.strip().casefold()) not in ("term", "definition"):
            labels[spellings.setdefault(folded, storable(name))] += count
    return labels


def _file_preview(readable: Readable) -> FilePreview:
    notebook, findings = Notebook(NOTES_SHOWN), readable.source.findings
    records: list[Record] = []
    error = ""
    try:
        for record in records_of(readable, notebook.add):
            records.append(record)
            if sum(len(record.document.sentences) for record in records) >= SENTENCES_SHOWN:
                break
    except InputError as refusal:
        error = storable(str(refusal))
    return FilePreview(
        name=readable.source.name,
        format=readable.format.name if readable.format else "",
        error=error,
        title=records[0].document.title if records else "",
        sentences=list(islice(_sentences(records), SENTENCES_SHOWN)),
        is_labelled=any(record.labellings for record in records),
        encoding=findings.encoding,
        encodings=_other_encodings(readable, bool(error)),
        columns=[storable(column) for column in findings.columns[:COLUMNS_SHOWN]],
        chosen_columns=[(part, storable(column)) for part, column in findings.chosen_columns.items()],
        labels=[],
        notes=[storable(str(note)) for note in notebook.notes(readable.source.name)],
    )


def _sentences(records: list[Record]) -> Iterator[dict[str, Any]]:
    for record in records:
        for index, sentence in enumerate(record.document.sentences):
            labelling = record.labellings.get(index)
            yield {
                "text": sentence.text,
                "tokens": sentence.tokens,
                "marks": [asdict(mark) for mark in sentence.marks],
                "labels": (labelling.labels if labelling else Labels()).to_json(),
            }


def _other_encodings(readable: Readable, has_failed: bool) -> list[str]:
    """A detector misreads short files, so it only makes offers, and none for plain Unicode."""
    from charset_normalizer import from_bytes

    source, found = readable.source, readable.source.findings.encoding
    if not readable.format or not (
        source.encoding or found == FALLBACK_ENCODING or (has_failed and not found)
    ):
        return []
    with source.open() as stream:
        matches = from_bytes(stream.read(_SAMPLE_BYTES))
    return [match.encoding.replace("_", "-") for match in islice(matches, ENCODINGS_OFFERED)]
