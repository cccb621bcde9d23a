import csv
from collections.abc import Iterable, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from annotation.formats.run_csv import kept_as_text

Cell = str | int | float | None


def _written(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return round(cell, 4)
    return kept_as_text(cell) if isinstance(cell, str) else cell


def attachment(name: str, content: str, content_type: str) -> HttpResponse:
    response = HttpResponse(content, content_type=f"{content_type}; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def csv_download(name: str, header: Sequence[str], rows: Iterable[Iterable[Cell]]) -> HttpResponse:
    """A table for a spreadsheet, in which text stays text and numbers stay numbers."""
    response = attachment(f"{name}.csv", "", "text/csv")
    # Without the mark, Excel takes the file for Windows-1252.
    response.write("\ufeff")
    csv.writer(response).writerows([header, *(map(_written, row) for row in rows)])
    return response
