"""The rows of a JSON file: reading them, and telling which tool wrote them."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from annotation.formats.archives import check_size
from annotation.formats.decoding import HEAD_BYTES, decode_head
from annotation.formats.foreign import Where
from annotation.formats.json_fields import Fields
from annotation.formats.problems import InputError
from annotation.formats.sources import Source

MAX_NAME_LENGTH = 180

# Files that were joined keep their byte order marks.
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff]*")
_STRING_OR_BRACKET = re.compile(r'"((?:[^"\\]++|\\.)*+)(?:"(\s*:)?|\\?\Z)|[][{}]', re.DOTALL)
_OPENING = re.compile(r'\s*(\[\s*[][{]?|"(?:accept|reject|ignore)"|\S?)')


def streamed_rows(source: Source) -> Iterator[tuple[Fields, str]]:
    """Each object, also as one line of JSON. Only an array, or indented JSON, is held in memory whole."""
    with source.open() as stream:
        head, size = decode_head(stream.read(HEAD_BYTES), source.encoding), stream.seek(0, io.SEEK_END)
    if re.match(r"\s*(?:\[|\{ *\n)", head):
        check_size(source.name, size)
        yield from ((fields, json.dumps(fields.data)) for fields in json_rows(source))
        return
    for number, line in source.lines():
        if line := line.lstrip("\ufeff").strip():
            yield Fields.parse(line, source.name, number, source.notify), line


def json_rows(source: Source) -> Iterator[Fields]:
    """The objects of a file that has one on each line, or all in an array."""
    text = source.exact_text()
    decoder = json.JSONDecoder(strict=False)
    position, line, counted, number, in_array = 0, 1, 0, 0, False
    while (position := _skip(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        try:
            row, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            cause = f"not whole JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
            # A row that is cut short shows only on the next line.
            is_spread = in_array or text.startswith(("{\n", "{\r"), position)
            raise InputError(source.name, error.lineno if is_spread else line, cause) from error
        except (RecursionError, ValueError) as error:
            raise InputError(source.name, line, "the JSON is too deep, or a number too long") from error
        if not isinstance(row, dict):
            raise InputError(source.name, line, "expected a JSON object, in braces")
        yield Fields(row, source.name, line, source.notify, f"[{number}]" if in_array else "")
        number += 1
    if in_array:
        raise InputError(source.name, line, "the array is never closed, so the file was cut short")


def _skip(text: str, position: int) -> int:
    match = _BETWEEN_ROWS.match(text, position)
    return match.end() if match else position


def where(fields: Fields) -> Where:
    return Where(fields.line, fields.path)


def offset(fields: Fields, value: object) -> int:
    """A negative one is let through, to be reported like any other that lies outside its text."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,9}", value.strip()):
        value = int(value)
    return value if type(value) is int and -(2**31) < value < 0 else fields.as_count(value, "an offset")


def identity(fields: Fields, key: str) -> str:
    """An id or a label, or nothing. pandas writes the number 7 as 7.0."""
    if isinstance(fields.data.get(key), float) and key in fields:
        return str(fields.count(key))
    return fields.name(key, MAX_NAME_LENGTH)


def tool_of(head: str) -> str | None:
    """The format of a JSON file that begins so, or None for ours and for any other."""
    head = head.lstrip()
    if not re.match(r"(?:\[\s*)?\{", head):
        return None
    keys, rows = _keys(head)
    if keys["document_start"] or "[[" in keys["tokens"] or (keys["sections"] and not keys["text"]):
        return None
    if "{" in keys["data"] or keys["completions"] or (keys["annotation_id"] and keys["annotator"]):
        return "label-studio"
    if keys["text"] and (
        keys["_input_hash"]
        or keys["_view_id"]
        or "[{" in keys["tokens"]
        or keys["answer"] & {'"accept"', '"reject"', '"ignore"'}
    ):
        return "prodigy"
    lists = (keys["label"] | keys["labels"]) & {"[[", "[]"} or (keys["entities"] & {"[{", "[[", "[]"})
    signs = lists or keys["Comments"] or (keys["annotations"] and '"start_offset"' in head)
    if signs and (keys["text"] or keys["data"]) and not keys["spans"]:
        return "doccano"
    # Of the three, only Label Studio writes an array, and one long text may hide its other keys.
    return "label-studio" if head[0] == "[" and (not rows or "[{" in keys["label"]) else None


def _keys(head: str) -> tuple[defaultdict[str, set[str]], int]:
    """How the value of each key of the rows begins, and the number of whole rows."""
    keys: defaultdict[str, set[str]] = defaultdict(set)
    depth, rows = -(head[0] == "["), 0
    for match in _STRING_OR_BRACKET.finditer(head):
        if match[1] is None:
            depth += 1 if match[0] in "[{" else -1
            rows += depth == 0 and match[0] == "}"
        elif match[2] and depth == 1 and (opening := _OPENING.match(head, match.end())):
            keys[match[1]].add("".join(opening[1].split()))
    return keys, rows
