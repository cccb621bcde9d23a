"""One way out for records, in every format that is written."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from annotation.formats import brat, conll, conllu, doccano, label_studio, prodigy, webanno, webanno_writing
from annotation.formats.jsonl import write_record
from annotation.formats.losses import Loss, count_losses
from annotation.formats.problems import Note, Notify, ignore
from annotation.formats.records import Record

Write = Callable[[Iterable[Record]], Iterator[bytes]]
WriteRows = Callable[[Iterable[Record]], Iterator[dict[str, Any]]]

MAX_STEM_LENGTH = 60
# JSON lets these stand in a string, but many programs take them for line ends.
_LINE_SEPARATORS = str.maketrans({sign: f"\\u{ord(sign):04x}" for sign in "\x85\u2028\u2029"})
# Windows has devices of these names, and an import takes the others for no documents.
_RESERVED = re.compile(
    r"con|prn|aux|nul|(?:com|lpt)\d|(?:00)?readme|licen[cs]e|copying|makefile", re.IGNORECASE
)


@dataclass(frozen=True)
class Writer:
    """`ending` follows a project's name in the name of the file."""

    title: str
    ending: str
    content_type: str
    write: Write
    loses: frozenset[Loss] = frozenset()

    def losses(self, counts: Mapping[Loss, int]) -> list[str]:
        return [f"{loss.value}: {counts[loss]:,}" for loss in Loss if loss in self.loses and counts.get(loss)]


def _text(write: Callable[[Iterable[Record]], Iterable[str]], records: Iterable[Record]) -> Iterator[bytes]:
    return (part.encode() for part in write(records))


def _our_lines(records: Iterable[Record]) -> Iterator[bytes]:
    return ("".join(write_record(record)).encode() for record in records)


def _json(row: dict[str, Any]) -> bytes:
    line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
    return (line if line.isascii() else line.translate(_LINE_SEPARATORS)).encode()


def _json_lines(write: WriteRows, records: Iterable[Record]) -> Iterator[bytes]:
    return (_json(row) + b"\n" for row in write(records))


def _json_array(write: WriteRows, records: Iterable[Record]) -> Iterator[bytes]:
    yield b"["
    for number, row in enumerate(write(records)):
        yield (b",\n" if number else b"\n") + _json(row)
    yield b"\n]\n"


class _Spout(io.RawIOBase):
    """Takes what is written and hands it on. As it cannot seek, zipfile never goes back."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self._parts = b"".join(self._parts), []
        return data


def _zipped(
    write: Callable[[Record], Mapping[str, str]], common: Mapping[str, str], records: Iterable[Record]
) -> Iterator[bytes]:
    spout, stems = _Spout(), _Stems()
    with zipfile.ZipFile(spout, "w") as archive:
        for record in records:
            stem = stems.new(record.document.title)
            _add(archive, {stem + suffix: content for suffix, content in write(record).items()})
            yield spout.drain()
        _add(archive, common)
    yield spout.drain()


def _add(archive: zipfile.ZipFile, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        # With no date, the same labels give the same bytes.
        member = zipfile.ZipInfo(name)
        member.external_attr = 0o100644 << 16
        archive.writestr(member, content, zipfile.ZIP_DEFLATED)


class _Stems:
    """Names that any file system takes, and that differ even where letter case does not count."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = {}

    def new(self, title: str) -> str:
        words = re.sub(r"[^\w()+,=-]+", " ", title).lstrip(" _=+-")[:MAX_STEM_LENGTH].strip()
        stem = base = f"{words} text" if _RESERVED.fullmatch(words) else words or "Untitled"
        while stem.casefold() in self._taken:
            stem = f"{base} ({next(self._numbers.setdefault(base.casefold(), count(2)))})"
        self._taken.add(stem.casefold())
        return stem


_ALWAYS = frozenset({Loss.LOOSE_LINKS, Loss.EXCLUDED, Loss.GOLD, Loss.MARKUP})
_IN_JSON = _ALWAYS | {Loss.GAPS}
_ON_LINES = _ALWAYS | {Loss.AUTHORS, Loss.SUGGESTED, Loss.LINE_ENDS}
_AS_TAGS = _ON_LINES | {Loss.LINKS, Loss.OVERLAPS, Loss.GAPS}
_AS_FILES = _ON_LINES | {Loss.UNLABELLED_AMONG_LABELLED, Loss.ALL_EMPTY}
_LINES, _TEXT, _ZIP = "application/jsonl; charset=utf-8", "text/plain; charset=utf-8", "application/zip"

WRITERS = {
    "jsonl": Writer("JSON Lines", ".jsonl", _LINES, _our_lines),
    "label-studio": Writer(
        label_studio.FORMAT.title,
        "-label-studio.json",
        "application/json",
        partial(_json_array, label_studio.write),
        _IN_JSON | {Loss.AUTHORS},
    ),
    "webanno": Writer(
        webanno.FORMAT.title,
        "-webanno.zip",
        _ZIP,
        partial(_zipped, webanno_writing.write, {}),
        _AS_FILES | {Loss.GAPS},
    ),
    "brat": Writer(
        brat.FORMAT.title,
        "-brat.zip",
        _ZIP,
        partial(_zipped, brat.write, brat.CONFIGURATION),
        _AS_FILES | {Loss.TOKENS},
    ),
    "doccano": Writer(
        doccano.FORMAT.title,
        "-doccano.jsonl",
        _LINES,
        partial(_json_lines, doccano.write),
        _IN_JSON | {Loss.AUTHORS, Loss.SUGGESTED},
    ),
    "prodigy": Writer(
        prodigy.FORMAT.title, "-prodigy.jsonl", _LINES, partial(_json_lines, prodigy.write), _IN_JSON
    ),
    "conll": Writer(
        conll.FORMAT.title,
        ".conll",
        _TEXT,
        partial(_text, conll.write),
        _AS_TAGS | {Loss.UNLABELLED, Loss.SPACING, Loss.TITLES},
    ),
    "conllu": Writer(conllu.FORMAT.title, ".conllu", _TEXT, partial(_text, conllu.write), _AS_TAGS),
}


def write_records(records: Iterable[Record], format: str, *, notify: Notify = ignore) -> Iterator[bytes]:
    """A file of that format, piece by piece. After the last, `notify` hears what it could not hold."""
    if format not in WRITERS:
        raise ValueError(f"there is no format {format!r}; choose from {', '.join(WRITERS)}")
    return _written(records, WRITERS[format], notify)


def _written(records: Iterable[Record], writer: Writer, notify: Notify) -> Iterator[bytes]:
    counts: Counter[Loss] = Counter()

    def counted() -> Iterator[Record]:
        for record in records:
            if writer.loses and notify is not ignore:
                counts.update(count_losses(record))
            if record.document.sentences:
                yield record

    yield from writer.write(counted())
    for loss in writer.losses(counts):
        notify(Note(writer.title, None, f"cannot hold {loss}"))
