"""Bytes to text, the same way for every format."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

from annotation.formats.problems import InputError, Note, Notify

NUL_NOTE = "removed a NUL character"
FALLBACK_ENCODING = "Windows-1252"
HEAD_BYTES = 65_536
MAX_LINE_LENGTH = 20_000_000

Opener = Callable[[], BinaryIO]

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32LE"),
    (codecs.BOM_UTF32_BE, "UTF-32BE"),
    (codecs.BOM_UTF16_LE, "UTF-16LE"),
    (codecs.BOM_UTF16_BE, "UTF-16BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)
# Python's codecs of these names need a byte order mark, which would have settled the matter.
_WITHOUT_MARK = {"utf-16": "UTF-16LE", "utf-32": "UTF-32LE", "utf-8-sig": "UTF-8"}
_NO_FILE_ENCODINGS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_CHUNK_BYTES = 2**20


def encoding_named(name: str) -> str:
    """The name to decode with. Raises LookupError unless text files come in that encoding."""
    try:
        codec = codecs.lookup(name).name
        "".encode(codec)
    except (LookupError, ValueError):
        codec = "undefined"
    if codec in _NO_FILE_ENCODINGS:
        raise LookupError(f"there is no encoding {name!r}; try one such as utf-8, latin-1 or cp1251")
    return _WITHOUT_MARK.get(codec, name)


def encoding_of(open: Opener, source: str, notify: Notify, chosen: str = "") -> str:
    """That of the byte order mark, else the chosen one, else UTF-8, else Windows-1252. It fits every byte."""
    with open() as stream:
        head = stream.read(HEAD_BYTES)
    marked = _marked(head)
    encoding = marked or chosen or "UTF-8"
    _refuse_binary(head.decode(encoding, "replace"), source)
    if (line := _first_misfit(open, encoding)) is None:
        return encoding
    if marked:
        raise InputError(source, line, f"the file is marked as {marked}, but is not")
    if chosen:
        raise InputError(source, line, f"this is not {chosen}; choose another encoding")
    if _first_misfit(open, FALLBACK_ENCODING):
        raise InputError(
            source, line, "neither UTF-8 nor Windows-1252; name its encoding, or save it as UTF-8"
        )
    notify(Note(source, line, "not UTF-8, so the file was read as Windows-1252"))
    return FALLBACK_ENCODING


def decode_exactly(data: bytes, source: str, notify: Notify) -> str:
    return data.decode(encoding_of(lambda: io.BytesIO(data), source, notify)).removeprefix("\ufeff")


def decode(data: bytes, source: str, notify: Notify) -> str:
    """Text with LF line ends and no NUL."""
    return plain(decode_exactly(data, source, notify), source, notify)


def plain(text: str, source: str, notify: Notify) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        for number, content in enumerate(text.split("\n"), 1):
            if "\0" in content:
                notify(Note(source, number, NUL_NOTE))
    return text.replace("\0", "")


def decode_lines(open: Opener, encoding: str, source: str, notify: Notify) -> Iterator[tuple[int, str]]:
    """The plain text split at its line ends and numbered from 1, without holding more than a line."""
    with io.TextIOWrapper(open(), encoding) as stream:
        number, has_more = 0, True
        while has_more:
            number += 1
            line = stream.readline(MAX_LINE_LENGTH + 1)
            has_more = line.endswith("\n")
            if len(line) > MAX_LINE_LENGTH and not has_more:
                cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                raise InputError(source, number, cause)
            if "\0" in line:
                notify(Note(source, number, NUL_NOTE))
            line = line.removesuffix("\n").replace("\0", "")
            yield number, line.removeprefix("\ufeff") if number == 1 else line


def decode_head(head: bytes, chosen: str = "") -> str:
    """A file's beginning, well enough to tell its format."""
    text = head.decode(_marked(head) or chosen or "UTF-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def storable(text: str) -> str:
    """Text that did not come through `decode`, without the NULs and lone surrogates that databases refuse."""
    text = text.replace("\0", "")
    return text if text.isascii() else re.sub(r"[\ud800-\udfff]", "\ufffd", text)


def _marked(head: bytes) -> str:
    return next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), "")


def _first_misfit(open: Opener, encoding: str) -> int | None:
    """The first line that is not in that encoding."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        with open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].decode(encoding, "replace").count("\n")
    return None


def _refuse_binary(head: str, source: str) -> None:
    # One byte in ten of compressed data is a control code; text has a few strays at most.
    if len(_CONTROL.findall(head)) > max(3, len(head) // 20):
        raise InputError(
            source, None, "this is a binary file, or UTF-16 without a byte order mark; save it as UTF-8 text"
        )
