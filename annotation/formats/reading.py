"""One way in for every file: unpack it, tell its format, and read it."""

import bz2
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Mapping

from annotation.formats import jsonl, mediawiki, plain_text, wikitext
from annotation.formats.decoding import decode
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError, Note, Notify, ignore
from annotation.formats.records import Record
from annotation.text.tokenising import find_formulae

FORMATS = ("text", "jsonl", "wikitext", "mediawiki")
# Holds for a file as it arrives, and again once it is unpacked.
MAX_FILE_BYTES = 200 * 1024 * 1024

_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".wiki": "wikitext",
    ".wikitext": "wikitext",
    ".mediawiki": "wikitext",
}
_UNREAD_SUFFIXES = {
    suffix: kind
    for kind, suffixes in {
        "PDF": ".pdf",
        "Word": ".doc .docx .odt .rtf",
        "LaTeX": ".tex .ltx",
        "CSV": ".csv .tsv",
        "spreadsheet": ".xls .xlsx .ods",
        "Markdown": ".md .markdown",
        "HTML": ".html .htm",
        "CoNLL": ".conll .conllu",
        "brat": ".ann",
        "archive": ".zip .tar .tgz",
    }.items()
    for suffix in suffixes.split()
}
_UNREAD_OPENINGS = {
    "Word": r"\{\\rtf",
    "LaTeX": r"(?:%.*\s+)*+\\documentclass",
    "HTML": r"(?i:<!doctype html|<html)",
    "JSON array": r'\[\s*\{\s*"',
}
_WIKI_MARKUP = re.compile(r"\[\[[^\W\d][^][\n]*\]\]|'''\w[^'\n]*'''|\{\{\w+\||^==[^=\n]+==+$", re.MULTILINE)


def read_records(
    data: bytes,
    source: str,
    *,
    format: str | None = None,
    label_map: Mapping[str, str] | None = None,
    notify: Notify = ignore,
) -> Iterator[Record]:
    """The documents of the file named `source`, each with at least one sentence.

    An InputError may come after some records, so store nothing for good until the last one is read.
    """
    if format is not None and format not in FORMATS:
        raise InputError(source, None, f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    data = unpack(data, source)
    format = format or _detect(data, source, notify)
    if format == "jsonl":
        records = jsonl.read(data, source, notify, label_map)
    else:
        reader = {"text": plain_text, "wikitext": wikitext, "mediawiki": mediawiki}[format]
        records = reader.read(data, source, notify)
    found = False
    for record in records:
        if record.document.sentences:
            found = True
            yield record
    if not found:
        raise InputError(source, None, "the file has no sentences")


def unpack(data: bytes, source: str) -> bytes:
    """The file's content, out of its gzip or bzip2 wrapping if it has one."""
    limit = f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB; split it into smaller files"
    if len(data) > MAX_FILE_BYTES:
        raise InputError(source, None, f"the file is {limit}")
    if not re.match(rb"\x1f\x8b|BZh[1-9](?:1AY&SY|\x17rE8P)", data):
        return data
    try:
        with (bz2.open if data.startswith(b"BZh") else gzip.open)(io.BytesIO(data)) as stream:
            content: bytes = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(source, None, f"the compressed file is damaged: {error}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(source, None, f"once unpacked, the file is {limit}")
    return content


def _detect(data: bytes, source: str, notify: Notify) -> str:
    _, suffix = title_and_suffix(source)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _UNREAD_SUFFIXES:
        raise _not_read(_UNREAD_SUFFIXES[suffix], source)
    if data.startswith((b"%PDF-", b"PK\x03\x04")):
        raise _not_read("PDF" if data.startswith(b"%") else "Word and other zipped", source)
    head = decode(data, source, ignore)[:65_536].lstrip()
    if not head:
        return "text"
    for kind, opening in _UNREAD_OPENINGS.items():
        if re.match(opening, head):
            raise _not_read(kind, source)
    if suffix in (".xml", ".nxml") or head.startswith(("<?xml", "<mediawiki")):
        if "<mediawiki" not in head:
            raise _not_read("JATS, TEI and other XML", source)
        return "mediawiki"
    if suffix == ".json" or re.match(r'\{\s*"', head):
        return "jsonl"
    # TeX has double brackets and braces too, so beside $…$ formulae they do not speak for a wiki.
    if "</math>" in head or "</ref>" in head or (_WIKI_MARKUP.search(head) and not any(find_formulae(head))):
        notify(
            Note(source, None, "read as wikitext because of its markup; choose the format text to keep that")
        )
        return "wikitext"
    return "text"


def _not_read(kind: str, source: str) -> InputError:
    return InputError(
        source,
        None,
        f"{kind} files are not read yet; DefReview reads plain text, JSON Lines, wikitext and MediaWiki XML",
    )
