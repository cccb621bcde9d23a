import csv
import re
from collections.abc import Iterable, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

Cell = str | int | float | None
# A spreadsheet runs a cell that begins so. An apostrophe in front keeps it text.
_RUNS = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def _written(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, 4)
    return f"'{cell}" if isinstance(cell, str) and _RUNS.match(cell) else cell


def csv_download(name: str, header: Sequence[str], rows: Iterable[Iterable[Cell]]) -> HttpResponse:
    """A table for a spreadsheet, in which text stays text and numbers stay numbers."""
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.csv"))
    # Without the mark, Excel takes the file for Windows-1252.
    response.write("\ufeff")
    csv.writer(response).writerows([header, *(map(_written, row) for row in rows)])
    return response
