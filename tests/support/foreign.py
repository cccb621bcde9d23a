"""Reading and writing other tools' files in tests."""

import json

from annotation.formats import read_records
from annotation.formats.records import Labelling, Record
from annotation.formats.writing import WRITERS, write_records
from annotation.text.documents import Document
from tests.support.marked import labelled, marked
from tests.support.sources import source_of

FOREIGN = [name for name in WRITERS if name != "jsonl"]
WITH_LINKS = [name for name in FOREIGN if not name.startswith("conll")]


def read(module, content, name="file", **options):
    """The records, and the notes as text. Rows are written as JSON Lines."""
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    notes = []
    records = list(module.FORMAT.read(source_of(content, name, notify=notes.append, **options)))
    return records, [str(note) for note in notes]


def shown(record):
    """Each sentence with its spans marked, or after a question mark if it is not labelled."""
    return [
        marked(sentence, record.labellings[n].labels) if n in record.labellings else f"? {sentence.text}"
        for n, sentence in enumerate(record.document.sentences)
    ]


def record_from(*texts, title="Rings"):
    """The other direction of `shown`."""
    rows = [labelled(text.removeprefix("? ")) for text in texts]
    labellings = {n: Labelling(labels) for n, (_, labels) in enumerate(rows) if not texts[n].startswith("? ")}
    return Record(Document(title, tuple(sentence for sentence, _ in rows)), labellings)


def written(records, format, **options):
    return b"".join(write_records(records, format, **options))


def read_back(data, format, **options):
    """Without naming the format, as when a person drops the file on the import page."""
    return list(read_records(data, "export" + WRITERS[format].ending, **options))
