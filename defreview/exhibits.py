"""A report's tables and charts, on a page and as files: CSV, LaTeX, or one HTML file with all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

from defreview.downloads import Cell, attachment, csv_download
from defreview.latex import escaped

STYLES = ("site", "parts", "charts")
# A LaTeX column with a longer text than this is wrapped.
WIDEST_UNWRAPPED = 40
MOST_FLOATED_ROWS, MOST_FLOATED_SIGNS = 40, 2500


@dataclass(frozen=True)
class Linked:
    """A cell that leads somewhere on the page, and is its bare value in a file."""

    value: Cell
    address: str


@dataclass(frozen=True)
class Shown:
    text: str
    is_number: bool
    address: str = ""


def _value(cell: Cell | Linked) -> Cell:
    return cell.value if isinstance(cell, Linked) else cell


def _text(value: Cell) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.3f}" if isinstance(value, float) else f"{value:,}"


@dataclass(frozen=True)
class Exhibit:
    """A table, and maybe a chart of it. Each row has a cell for each heading, and the first names it."""

    key: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell | Linked]]
    note: str = ""
    chart: SafeString = field(default_factory=SafeString)

    @cached_property
    def columns(self) -> list[Shown]:
        return [
            Shown(heading, any(isinstance(_value(row[index]), int | float) for row in self.rows))
            for index, heading in enumerate(self.headings)
        ]

    @cached_property
    def shown_rows(self) -> list[list[Shown]]:
        return [
            [
                Shown(_text(_value(cell)), column.is_number, cell.address if isinstance(cell, Linked) else "")
                for cell, column in zip(row, self.columns, strict=True)
            ]
            for row in self.rows
        ]

    @property
    def file_names(self) -> dict[str, str]:
        return {"CSV": f"{self.key}.csv", "LaTeX": f"{self.key}.tex"}


def latex_table(exhibit: Exhibit) -> str:
    """A `table`, which needs no package, or a `longtable` if it would not fit a page."""
    lines = [exhibit.columns, *exhibit.shown_rows]
    is_long = [max(len(cell.text) for cell in cells) > WIDEST_UNWRAPPED for cells in zip(*lines, strict=True)]
    layout = "".join(
        f"p{{{0.5 / sum(is_long):.2f}\\linewidth}}" if wraps else "r" if column.is_number else "l"
        for column, wraps in zip(exhibit.columns, is_long, strict=True)
    )
    heading, *rows = (" & ".join(escaped(cell.text) for cell in line) + r" \\" for line in lines)
    title = escaped(exhibit.title)
    caption = rf"\caption[{{{title}}}]{{{title}. {escaped(exhibit.note)}}}"
    head = [r"\hline", heading, r"\hline"]
    if len(rows) > MOST_FLOATED_ROWS or sum(map(len, rows)) > MOST_FLOATED_SIGNS:
        opening = ["% Needs the package longtable.", rf"{{\small\begin{{longtable}}{{{layout}}}"]
        heads = [rf"{caption} \\", *head, r"\endfirsthead", *head, r"\endhead"]
        return "\n".join([*opening, *heads, *rows, r"\hline", r"\end{longtable}}", ""])
    opening = [r"\begin{table}", r"\centering\small", rf"\begin{{tabular}}{{{layout}}}"]
    return "\n".join([*opening, *head, *rows, r"\hline", r"\end{tabular}", caption, r"\end{table}", ""])


def _standalone(request: HttpRequest, title: str, exhibits: Sequence[Exhibit]) -> str:
    folder = settings.ASSETS / "static" / "css"
    styles = "".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in STYLES)
    context = {"title": title, "exhibits": exhibits, "styles": mark_safe(styles), "is_saved": True}
    return render_to_string("reports/saved.html", context, request)


def report_response(
    request: HttpRequest,
    template: str,
    context: Mapping[str, Any],
    *,
    title: str,
    exhibits: Sequence[Exhibit],
) -> HttpResponse:
    """The page, or the file that `?download=` names: KEY.csv, KEY.tex or report.html."""
    by_key = {exhibit.key: exhibit for exhibit in exhibits}
    wanted = request.GET.get("download")
    if wanted is None:
        return render(request, template, {**context, "exhibits": by_key})
    if wanted == "report.html":
        name = f"{slugify(title)[:80] or 'report'}.html"
        return attachment(name, _standalone(request, title, exhibits), "text/html")
    key, _, suffix = wanted.rpartition(".")
    if key not in by_key or suffix not in ("csv", "tex"):
        raise Http404("This report has no such table.")
    exhibit = by_key[key]
    if suffix == "tex":
        return attachment(wanted, latex_table(exhibit), "application/x-tex")
    return csv_download(key, exhibit.headings, (map(_value, row) for row in exhibit.rows))
