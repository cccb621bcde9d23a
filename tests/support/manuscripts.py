from functools import cache

from annotation.formats import latex, markdown, pdf
from tests.support.needs import shared_path
from tests.support.sources import source_of


def read_with(module, content, name, **options):
    """The one document of a file, and the notes on it as text."""
    notes = []
    [record] = module.FORMAT.read(source_of(content, name, notify=notes.append, **options))
    return record.document, [str(note) for note in notes]


@cache
def real_paper(name):
    """One of the public documents, among the LaTeX files of its folder."""
    folder = shared_path("data/documents")
    siblings = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.tex")}
    module = {"tex": latex, "md": markdown, "pdf": pdf}[name.rpartition(".")[2]]
    return read_with(module, (folder / name).read_bytes(), name, siblings=siblings)


def texts_of(document):
    return [sentence.text for sentence in document.sentences]


def marks_of(document):
    return [(s.text[mark.start : mark.end], mark.kind) for s in document.sentences for mark in s.marks]


def sections_of(document):
    return [None if s.section is None else document.sections[s.section] for s in document.sentences]
