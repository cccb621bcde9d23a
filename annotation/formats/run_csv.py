"""A system's answers as CSV: qId, title, identifier, definiens."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from annotation.formats.decoding import decode
from annotation.formats.problems import InputError, ignore
from annotation.text.meanings import RunRow

_COLUMNS = ("qid", "title", "identifier", "definiens")
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
# A spreadsheet runs a cell that begins so. An apostrophe in front keeps it text.
_RUNS = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")

Row = tuple[int, list[str]]


def read_run(data: bytes, source: str) -> list[RunRow]:
    """A header is optional; with one, the columns may stand in any order, among others."""
    text = decode(data, source, ignore)
    separator = max(_SEPARATORS, key=lambda separator: _full_rows(text, separator))
    rows = list(_rows(text, separator, source))
    first = next((index for index, (_, cells) in enumerate(rows) if not _is_title(cells)), 0)
    names = [_column(cell) for cell in rows[first][1]] if rows else []
    if all(names.count(column) == 1 for column in _COLUMNS):
        places, width = [names.index(column) for column in _COLUMNS], len(names)
        rows = [row for row in rows[first + 1 :] if list(map(_column, row[1])) != names]
    elif len(set(names) & set(_COLUMNS)) > 2:
        raise InputError(
            source, rows[first][0], "the header must name qId, title, identifier and definiens once"
        )
    else:
        places, width, rows = list(range(len(_COLUMNS))), len(_COLUMNS), rows[first:]
    return [_answer(row, places, width, source) for row in rows]


def write_run(rows: Iterable[RunRow]) -> str:
    """Without a header, as the evaluator of Schubotz et al. reads it."""
    output = io.StringIO()
    writer = csv.writer(output)
    for row in rows:
        cells = (row.qid, row.title, row.identifier, row.definiens)
        writer.writerow(map(kept_as_text, cells))
    return output.getvalue()


def kept_as_text(cell: str) -> str:
    return "'" + cell if _RUNS.match(cell) else cell


def _rows(text: str, separator: str, source: str) -> Iterator[Row]:
    """The rows that are not empty, each with its first line, and without its empty last cells."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, line, f"not valid CSV ({error}); check its quotation marks") from error


def _full_rows(text: str, separator: str) -> int:
    count = 0
    with suppress(InputError):
        for _, cells in islice(_rows(text, separator, ""), _SAMPLE_ROWS):
            count += len(cells) >= len(_COLUMNS)
    return count


def _is_title(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) < 3 and not filled[0].isdigit()


def _column(cell: str) -> str:
    name = re.sub(r"[\W_]", "", cell.lower())
    return "definiens" if name == "definition" else name


def _answer(row: Row, places: list[int], width: int, source: str) -> RunRow:
    line, cells = row
    if len(cells) > width:
        raise InputError(
            source,
            line,
            f"{len(cells)} cells, not {width}; put quotation marks round a cell with a separator",
        )
    cells += [""] * (width - len(cells))
    qid, title, identifier, definiens = (_unguarded(cells[place]) for place in places)
    if not (identifier.strip() and definiens.strip()):
        raise InputError(source, line, "a row needs a qId, a title, an identifier and a definiens")
    # A data frame with a gap in its column writes 12 as 12.0.
    qid = re.sub(r"^(\d+)\.0+$", r"\1", qid.strip())
    return RunRow(qid, title.strip(), identifier.strip(), definiens, line)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RUNS.match(cell, 1) else cell
