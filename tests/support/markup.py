"""Reading one file in one format, and the real articles that the markup readers are checked on."""

from functools import cache

from annotation.formats import jats, tei, word
from tests.support.needs import shared_path
from tests.support.sources import source_of

ARTICLES = {
    "PMC7417471.nxml": jats.FORMAT,
    "journal.pcbi.1004082.xml": jats.FORMAT,
    "journal.pone.0118238.xml": jats.FORMAT,
    "2020.acl-main.207.tei.xml": tei.FORMAT,
    "docling-equations.docx": word.FORMAT,
}


def read_one(format, content, name="file"):
    """The only document, and the notes as (line, message)."""
    notes = []
    (record,) = format.read(source_of(content, name, notify=notes.append))
    return record.document, [(note.line, note.message) for note in notes]


@cache
def article(name):
    return read_one(ARTICLES[name], shared_path(f"data/documents/{name}").read_bytes(), name)[0]


def texts(document):
    return [sentence.text for sentence in document.sentences]


def marked(sentence):
    return [(sentence.text[mark.start : mark.end], mark.kind, mark.target) for mark in sentence.marks]
