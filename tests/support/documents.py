"""Documents for tests, through the real import."""

import json

from annotation.corpora.selectors import documents_visible
from annotation.exchange.services import file_read, reading_store
from defreview.jobs.progress import Progress


def add_file(project, data, name, **options):
    """Return the documents that were new."""
    before = set(documents_visible(project))
    reading = file_read(data, name, progress=Progress(), **options)
    reading_store(project=project, reading=reading, source=None, progress=Progress())
    return [document for document in documents_visible(project) if document not in before]


def add_text(project, text, title="Rings"):
    return add_file(project, text.encode(), "text.txt", format="text", title=title)[0]


def add_lines(project, *rows):
    return add_file(project, "".join(json.dumps(row) + "\n" for row in rows).encode(), "rows.jsonl")
