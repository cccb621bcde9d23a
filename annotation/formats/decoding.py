"""Bytes to text, the same way for every format."""

import codecs
import re

from annotation.formats.problems import InputError, Note, Notify

NUL_NOTE = "removed a NUL character"

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SAMPLE_LENGTH = 65_536


def decode_exactly(data: bytes, source: str, notify: Notify) -> str:
    """By the byte order mark, else UTF-8, else Windows-1252."""
    marked = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    try:
        text = data.decode(marked or "UTF-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(marked or "UTF-8", "replace").count("\n") + 1
        if marked:
            raise InputError(source, line, f"the file is marked as {marked}, but is not") from error
        text = data.decode("Windows-1252", "replace")
        _refuse_binary(text, source)
        if "\ufffd" in text:
            raise InputError(source, line, "neither UTF-8 nor Windows-1252; save it as UTF-8") from error
        notify(Note(source, line, "not UTF-8, so the file was read as Windows-1252"))
    else:
        _refuse_binary(text, source)
    return text


def decode(data: bytes, source: str, notify: Notify) -> str:
    """Text with LF line ends and no NUL."""
    text = decode_exactly(data, source, notify).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        for number, content in enumerate(text.split("\n"), 1):
            if "\0" in content:
                notify(Note(source, number, NUL_NOTE))
    return text.replace("\0", "")


def storable(text: str) -> str:
    """Text that did not come through `decode`, without the NULs and lone surrogates that databases refuse."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\0", ""))


def _refuse_binary(text: str, source: str) -> None:
    # One byte in ten of compressed data is a control code; text has a few strays at most.
    sample = text[:_SAMPLE_LENGTH]
    if len(_CONTROL.findall(sample)) > max(3, len(sample) // 20):
        raise InputError(
            source, None, "this is a binary file, or UTF-16 without a byte order mark; save it as UTF-8 text"
        )
