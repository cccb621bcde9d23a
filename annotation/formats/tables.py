"""Reads CSV, TSV and Excel files with one sentence or paragraph a row."""

import re
from collections.abc import Iterator
from itertools import pairwise

from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError
from annotation.formats.records import Record
from annotation.formats.sources import Format, Source
from annotation.formats.table_cells import csv_rows, excel_sheets
from annotation.formats.table_columns import (
    PARTS,
    SAMPLE_ROWS,
    ColumnError,
    Table,
    choose_columns,
    find_table,
    header_strength,
    part_named,
    width_of,
)
from annotation.formats.table_rows import TableReader

__all__ = ["CSV", "EXCEL", "PARTS"]

_HEADER_LINES = 5
_MARKUP = re.compile(r"[\\{<]")
_SPANS_AS_JSON = re.compile(r'\[\{.*"start"')


def read_csv(source: Source) -> Iterator[Record]:
    if not (rows := csv_rows(source)):
        raise InputError(source.name, None, "the table is empty")
    reader = TableReader(source, title_and_suffix(source.name)[0])
    table = find_table(rows, source.columns)
    chosen = _chosen(table, source, reader)
    _, first = table.header or table.rows[0]
    for line, cells in table.rows:
        if len(cells) > len(first) and width_of(cells) > width_of(first):
            raise reader.error(
                line,
                f"the row has {len(cells)} cells, but the first has {len(first)}; "
                "put quotation marks around a cell that holds the separator",
            )
    yield from reader.records(table, chosen)


def read_excel(source: Source) -> Iterator[Record]:
    """Every sheet that has a text column."""
    sheets = excel_sheets(source)
    if not sheets:
        raise InputError(source.name, None, "the workbook is empty")
    title = title_and_suffix(source.name)[0]
    tables = {name: find_table(rows, source.columns) for name, rows in sheets}
    wanted = [name for name, table in tables.items() if _names_its_text(table, source)]
    wanted = wanted or [n for n, t in tables.items() if any(map(t.holds_prose, range(len(t.columns))))]
    wanted = wanted or list(tables)[:1]
    settled = []
    for name, table in tables.items():
        place = f"in the sheet {name!r}, " if len(tables) > 1 else ""
        reader = TableReader(source, f"{title}, {name}" if len(wanted) > 1 else title, place)
        if name not in wanted:
            reader.note(None, "no column is the text, so the sheet is skipped")
            continue
        settled.append((reader, table, _chosen(table, source, reader)))
    for reader, table, chosen in settled:
        yield from reader.records(table, chosen)


def _names_its_text(table: Table, source: Source) -> bool:
    if name := source.columns.get("text"):
        return name.strip().casefold() in map(str.casefold, table.columns)
    return "text" in map(part_named, table.columns)


def _chosen(table: Table, source: Source, reader: TableReader) -> dict[str, str]:
    """The column of each part. The findings are filled first, so that a form can offer the choice."""
    findings = source.findings
    findings.columns[:] = dict.fromkeys([*findings.columns, *table.columns])
    chosen: dict[str, str] = {}
    try:
        choose_columns(table, source.columns, chosen)
    except ColumnError as error:
        raise reader.error(table.line, str(error)) from error
    finally:
        for part in filter(chosen.__contains__, PARTS):
            findings.chosen_columns.setdefault(part, chosen[part])
    for line, cells in table.above:
        reader.note(line, f"skipped {' '.join(cells).strip()[:60]!r}, which stands above the table")
    if "text" not in source.columns and not header_strength([chosen["text"]], {}):
        reader.note(table.line, f"no column is named as the text, so it is read from {chosen['text']!r}")
    for line, cells in table.rows[:SAMPLE_ROWS]:
        if any(map(_SPANS_AS_JSON.match, cells)):
            reader.note(line, "spans in a cell are not read as labels; export JSON from the tool instead")
            break
    return chosen


def _recognises(head: str) -> bool:
    """Excel saves a table with tabs as `.txt`. One of its first lines names the text and other columns."""
    lines = [line for line in head.split("\n") if line.strip()][:_HEADER_LINES]
    for header, below in pairwise(lines):
        if _MARKUP.search(header):
            return False
        for separator in filter(below.__contains__, "\t;,"):
            names = [name.strip('"') for name in header.split(separator)]
            # In prose a space follows a comma, and a line that is wrapped may end with one.
            is_prose = not names[-1] or any(name[:1] == " " or len(name.split()) > 3 for name in names)
            if len(names) > 1 and not is_prose and "text" in map(part_named, names):
                return True
    return False


CSV = Format("csv", "CSV or TSV", read_csv, (".csv", ".tsv"), _recognises)
EXCEL = Format("excel", "Excel", read_excel, (".xlsx", ".xlsm"))
