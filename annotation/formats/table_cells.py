"""The cells of CSV and Excel files, all as text."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any

from annotation.formats.decoding import storable
from annotation.formats.office import xml_parts
from annotation.formats.problems import InputError, Note
from annotation.formats.sources import Source
from annotation.formats.table_columns import HEADER_ROWS, SAMPLE_ROWS, Row, header_strength, width_of

MAX_ROWS = 2**20
MAX_CHARACTERS = 200_000_000
# An empty cell takes memory too.
_CHARACTERS_PER_CELL = 10
MAX_COLUMNS = 1_000

_SEPARATORS = "\t;,|"
# For a file of one column, whose commas are its sentences' own. No text holds this character.
_NO_SEPARATOR = "\0"
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?[\t;,]*\s*', re.IGNORECASE)


def csv_rows(source: Source) -> list[Row]:
    lines = [line.lstrip("\ufeff") + "\n" for _, line in islice(source.lines(), MAX_ROWS + 1)]
    if len(lines) > MAX_ROWS:
        raise _too_large(source, MAX_ROWS + 1)
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines and (named := _NAMED_SEPARATOR.fullmatch(lines[first])) and named[1] != '"':
        separator, lines[first] = named[1], "\n"
    else:
        separator = _separator(lines[first : first + SAMPLE_ROWS], source)
    try:
        return _bounded(_parsed(lines, separator, source, strict=True), source, MAX_CHARACTERS)[0]
    except _QuoteError as error:
        # Files with tabs, or with one column, are often written with no thought of quoting.
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        source.notify(
            Note(source.name, error.note.line, "quotation marks do not pair, so all are read as text")
        )
        return _bounded(enumerate((line.split(separator) for line in lines), 1), source, MAX_CHARACTERS)[0]


def excel_sheets(source: Source) -> list[tuple[str, list[Row]]]:
    """The visible sheets that hold anything. A cell with a formula gives the value that Excel last showed."""
    import openpyxl

    parts = xml_parts(source, ".xlsx")
    if any(re.search(rb"<!DOCTYPE|<\0!\0D\0", content) for content in parts.values()):
        raise InputError(source.name, None, "a workbook has no DOCTYPE, and entities are not expanded")
    # openpyxl unpacks without a limit, so it gets the parts that were checked.
    checked = io.BytesIO()
    with zipfile.ZipFile(checked, "w") as archive:
        while parts:
            archive.writestr(*parts.popitem())
    sheets = []
    room = MAX_CHARACTERS
    try:
        with warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(checked, read_only=True, data_only=True, keep_links=False):
                if sheet.sheet_state != "visible":
                    source.notify(Note(source.name, None, f"skipped the hidden sheet {sheet.title!r}"))
                    continue
                # Many programs state a wrong size.
                sheet.reset_dimensions()
                values = ([_shown(value) for value in row] for row in sheet.iter_rows(values_only=True))
                rows, room = _bounded(enumerate(values, 1), source, room)
                if rows:
                    sheets.append((sheet.title, rows))
    except InputError:
        raise
    except Exception as error:
        # openpyxl has no error of its own for a damaged part.
        raise InputError(source.name, None, f"not a .xlsx file that can be read ({error})") from error
    return sheets


class _QuoteError(InputError):
    pass


def _separator(sample: Sequence[str], source: Source) -> str:
    """The one that gives the best header, or else the same number of cells in most rows."""

    def merit(separator: str) -> tuple[int, float]:
        rows = [cells for _, cells in _parsed(sample, separator, source, strict=False) if any(cells)]
        head = [(header_strength(cells, source.columns), len(cells) > 1) for cells in rows[:HEADER_ROWS]]
        if any(strength for strength, _ in head):
            return max(head)
        # A sign that always has a space after it is punctuation.
        if separator != "\t" and not any(re.search(rf'[{separator}](?! [^"])', line) for line in sample):
            return 0, 0.5 if separator == _NO_SEPARATOR else 0
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return 0, max(widths.values(), default=0) / max(len(rows), 1)

    return max((_NO_SEPARATOR, *_SEPARATORS), key=merit)


def _parsed(lines: Iterable[str], separator: str, source: Source, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if not strict:
            return
        if "limit" in str(error):
            cause = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
            raise InputError(source.name, start, f"{cause}, or its quotation marks do not pair") from error
        cause = 'quotation marks do not pair; inside a quoted cell, write each one twice ("")'
        raise _QuoteError(source.name, start, cause) from error


def _bounded(rows: Iterable[Row], source: Source, room: int) -> tuple[list[Row], int]:
    """Without empty rows, and white space around cells. `room` is the number of characters left."""
    kept = []
    for line, cells in rows:
        room -= _CHARACTERS_PER_CELL * max(len(cells), 1) + sum(map(len, cells))
        cells = [cell.strip() for cell in cells]
        if line > MAX_ROWS or room < 0 or width_of(cells) > MAX_COLUMNS:
            raise _too_large(source, line)
        if any(cells):
            kept.append((line, cells))
    return kept, room


def _too_large(source: Source, line: int) -> InputError:
    limit = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CHARACTERS:,} characters"
    return InputError(source.name, line, f"the table is over the limit of {limit}; split it")


def _shown(value: Any) -> str:
    if isinstance(value, str):
        if len(value) > csv.field_size_limit():
            raise ValueError(f"a cell is longer than the limit of {csv.field_size_limit():,} characters")
        # Excel writes a control character, such as a carriage return, as _x000D_.
        return storable(re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
