"""Every format that is read, and how a file's format is told."""

import re

from annotation.formats import (
    brat,
    conll,
    conllu,
    doccano,
    html_page,
    jats,
    jsonl,
    label_studio,
    latex,
    markdown,
    mediawiki,
    papers,
    pdf,
    plain_text,
    prodigy,
    tables,
    tei,
    w00,
    webanno,
    wikitext,
    word,
)
from annotation.formats.archives import Entry, is_zip, zip_names
from annotation.formats.decoding import decode_head
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.sources import Format

# Content is tried in this order, so a format comes before those that would take its files too.
_FORMATS = (
    pdf.FORMAT,
    word.FORMAT,
    tables.EXCEL,
    mediawiki.FORMAT,
    jats.FORMAT,
    tei.FORMAT,
    html_page.FORMAT,
    brat.FORMAT,
    w00.FORMAT,
    webanno.FORMAT,
    doccano.FORMAT,
    label_studio.FORMAT,
    prodigy.FORMAT,
    papers.FORMAT,
    jsonl.FORMAT,
    conllu.FORMAT,
    conll.FORMAT,
    tables.CSV,
    latex.FORMAT,
    markdown.FORMAT,
    wikitext.FORMAT,
    plain_text.FORMAT,
)
READERS = {format.name: format for format in _FORMATS}
# These hold one document in memory at a time, so their files may be of any size that can be unpacked.
STREAMED = ("jsonl", "mediawiki", "papers")

# Several formats share these suffixes. Each names the one that is left when the content speaks for none.
_SHARED_SUFFIXES = {
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".conll": "conll",
    ".tsv": "csv",
    ".txt": "",
    ".xml": "",
}
_PROSE = ("latex", "markdown", "wikitext")
_ZIPPED_DOCUMENTS = {"word/document.xml": word.FORMAT, "xl/workbook.xml": tables.EXCEL}
_SAVE_AS = {
    suffix: remedy
    for remedy, suffixes in {
        ".docx": ".doc .odt .rtf .pages",
        ".xlsx or CSV": ".xls .ods .numbers",
        "PDF": ".ppt .pptx .odp .ps .dvi .djvu .epub",
        ".ann": ".a1 .a2",
        "zip or tar": ".7z .rar .zst",
    }.items()
    for suffix in suffixes.split()
}


def format_named(name: str, source: str) -> Format:
    if name not in READERS:
        raise InputError(
            source, None, f"there is no format {name!r}; choose from {', '.join(sorted(READERS))}"
        )
    return READERS[name]


def format_by_suffix(name: str) -> Format | None:
    suffix = title_and_suffix(name)[1]
    if suffix in _SHARED_SUFFIXES:
        return None
    return next((format for format in _FORMATS if suffix in format.suffixes), None)


def is_zipped_document(entry: Entry) -> bool:
    """Whether a zip file is one document, as those of office programs are, and no archive."""
    if title_and_suffix(entry.name)[1] in {*word.FORMAT.suffixes, *tables.EXCEL.suffixes, *_SAVE_AS}:
        return True
    return not _ZIPPED_DOCUMENTS.keys().isdisjoint(zip_names(entry))


def detect(entry: Entry, encoding: str, notify: Notify) -> Format:
    """By a binary format's signature, else by a suffix that only one format has, else by the text."""
    start, suffix = entry.head(), title_and_suffix(entry.name)[1]
    if start.startswith(b"%PDF-"):
        return pdf.FORMAT
    if is_zip(start) and (parts := _ZIPPED_DOCUMENTS.keys() & zip_names(entry)):
        return _ZIPPED_DOCUMENTS[min(parts)]
    if format := format_by_suffix(entry.name):
        return format
    if kind := ".rtf" if start.startswith(rb"{\rtf") else suffix in _SAVE_AS and suffix:
        raise InputError(entry.name, None, f"{kind} files are not read; save it as {_SAVE_AS[kind]}")
    head = decode_head(start, encoding)
    if not head.strip():
        return plain_text.FORMAT
    is_xml = suffix == ".xml" or re.match(r"\s*<\?xml", head)
    left = READERS.get(_SHARED_SUFFIXES.get(suffix, ""))
    for format in _FORMATS:
        # Markup inside the text of XML, JSON or a table says nothing of the file.
        if format.name in _PROSE and (is_xml or left):
            continue
        if format.recognises(head):
            if format.name in _PROSE or suffix == ".txt":
                message = (
                    f"read as {format.name} because of its content; if it is not, choose the format text"
                )
                notify(Note(entry.name, None, message))
            return format
    if is_xml:
        raise InputError(entry.name, None, "this XML is none of JATS, TEI, XHTML and a MediaWiki export")
    return left or (jsonl.FORMAT if re.match(r'\s*\[\s*\{\s*"', head) else plain_text.FORMAT)
