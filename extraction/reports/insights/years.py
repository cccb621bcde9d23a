"""Definitions by venue and over the years."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from django.utils.safestring import SafeString

from defreview.charts import LOOKS, Bar, Series, bar_chart, line_chart, ranking_chart
from defreview.exhibits import Exhibit
from extraction.reports.insights.selectors import trend_of
from extraction.reports.insights.showing import Report, percent

Key = TypeVar("Key")
Sums = tuple[int, int, int, float]

MOST_TRENDS = LOOKS
TRENDS_OFFERED = 3
VENUES_CHARTED = 15
FEWEST_CHARTED = 30
# A stray year must not stretch a chart over centuries.
LONGEST_AXIS = 100
UNKNOWN = "Unknown"

_SUMS = ("Documents", "Sentences", "Definitions", "Density")
_DENSITY = (
    "Density is definitions per sentence examined. "
    f"Beside larger ones, a row of under {FEWEST_CHARTED} sentences is not charted."
)
_NO_YEARS = "No document with such labels has a year. A paper's file, or a table's column, can give one."


def _axis(years: Collection[int]) -> list[int]:
    first, last = min(years), max(years)
    return list(range(first, last + 1)) if last - first <= LONGEST_AXIS else sorted(years)


def _sums(report: Report, key: Callable[[str, int | None], Key]) -> dict[Key, Sums]:
    """With most sentences first."""
    sums: dict[Key, Counter[str]] = defaultdict(Counter)
    for venue, year, documents, examined, definitions in report.figures.cells:
        sums[key(venue, year)].update(documents=documents, examined=examined, definitions=definitions)
    return {
        name: (
            each["documents"],
            each["examined"],
            each["definitions"],
            each["definitions"] / each["examined"],
        )
        for name, each in sorted(sums.items(), key=lambda item: -item[1]["examined"])
    }


def _charted(sums: Mapping[Key, Sums]) -> dict[Key, Sums]:
    """One definition in a year of one sentence would flatten the rest of the chart."""
    large = {key: each for key, each in sums.items() if each[1] >= FEWEST_CHARTED}
    return large or dict(sums)


def _densities(title: str, lines: Mapping[str, Mapping[int, Sums]]) -> SafeString:
    lines = {name: _charted(line) for name, line in lines.items()}
    axis = _axis({year for line in lines.values() for year in line})
    series = [
        Series(name, [line[year][3] if year in line else None for year in axis])
        for name, line in lines.items()
    ]
    return line_chart(title, list(map(str, axis)), series, wording=percent)


def _by_venue(report: Report) -> Exhibit:
    key, title = "density-by-venue", "Density by venue"
    sums = _sums(report, lambda venue, _: venue)
    rows = [(venue or UNKNOWN, *each) for venue, each in sums.items()]
    bars = [Bar(venue or UNKNOWN, each[3]) for venue, each in _charted(sums).items()][:VENUES_CHARTED]
    note = _DENSITY if any(sums) else f"No document with such labels names its venue. {_DENSITY}"
    chart = ranking_chart(title, bars, wording=percent) if any(sums) else SafeString()
    return report.exhibit(key, title, ("Venue", *_SUMS), rows, note, chart)


def _by_year(report: Report) -> Exhibit:
    key, title = "density-by-year", "Density by year"
    sums = _sums(report, lambda _, year: year)
    dated = {year: each for year, each in sums.items() if year is not None}
    if not dated:
        return report.lacking(key, title, _NO_YEARS)
    rows = [(str(year), *dated[year]) for year in sorted(dated)]
    rows += [(UNKNOWN, *sums[None])] if None in sums else []
    return report.exhibit(key, title, ("Year", *_SUMS), rows, _DENSITY, _densities(title, {"All": dated}))


def _by_both(report: Report) -> list[Exhibit]:
    key, title = "density-by-venue-and-year", "Density by venue and year"
    lines: dict[str, dict[int, Sums]] = defaultdict(dict)
    for (venue, year), each in _sums(report, lambda venue, year: (venue, year)).items():
        if venue and year is not None:
            lines[venue][year] = each
    if not lines:
        return []
    largest = [venue for venue in _sums(report, lambda venue, _: venue) if venue in lines]
    rows = [(venue, str(year), *lines[venue][year]) for venue in largest for year in sorted(lines[venue])]
    chart = _densities(title, {venue: lines[venue] for venue in largest[:LOOKS]})
    note = f"{_DENSITY} The chart has the largest venues."
    return [report.exhibit(key, title, ("Venue", "Year", *_SUMS), rows, note, chart)]


def density(report: Report) -> list[Exhibit]:
    return [_by_venue(report), _by_year(report), *_by_both(report)]


def _undated(report: Report) -> str:
    documents = sum(cell[2] for cell in report.figures.cells if cell[1] is None)
    return f" Documents left out for lack of a year: {documents:,}." if documents else ""


def _years(report: Report) -> set[int]:
    return {year for _, year, *_ in report.figures.cells if year is not None}


def novelty(report: Report) -> list[Exhibit]:
    key, title = "new-and-recurring", "New and recurring terms"
    counts = {year: (new, definitions - new) for year, definitions, new in report.figures.novelty}
    if not counts:
        why = "No document with a year defines a term." if _years(report) else _NO_YEARS
        return [report.lacking(key, title, why)]
    rows = [(str(year), new + old, new, old, new / (new + old)) for year, (new, old) in counts.items()]
    axis = _axis(counts)
    series = [
        Series(name, [counts[year][index] if year in counts else None for year in axis])
        for index, name in enumerate(("New", "Recurring"))
    ]
    note = (
        "A term is new once, in the first year that defines it; its other definitions recur. Terms are the "
        f"glossary's, without variables.{_undated(report)}"
    )
    headings = ("Year", "Definitions", "New", "Recurring", "Share new")
    return [report.exhibit(key, title, headings, rows, note, bar_chart(title, list(map(str, axis)), series))]


def terms_traced(report: Report) -> list[str]:
    """Those that were asked for, or else the most defined."""
    return list(report.terms) or [spelling for spelling, *_ in report.most_defined[:TRENDS_OFFERED]]


def _quoted(terms: Iterable[str]) -> str:
    return ", ".join(f"“{term}”" for term in terms)


def trends(report: Report) -> list[Exhibit]:
    key, title = "trends", "Trends of terms"
    if not (years := _years(report)):
        return [report.lacking(key, title, _NO_YEARS)]
    terms = terms_traced(report)
    asked = {
        term: trend_of(report.project, report.source, term, report.access) for term in terms[:MOST_TRENDS]
    }
    found = {trend.name: trend.years for trend in asked.values() if trend}
    unknown = [term for term, trend in asked.items() if trend is None]
    remarks = f" No definition of {_quoted(unknown)} was found." if unknown else ""
    if too_many := terms[MOST_TRENDS:]:
        remarks += f" A chart has {MOST_TRENDS} terms at most, so it lacks {_quoted(too_many)}."
    if not found:
        return [report.lacking(key, title, f"Name a term of the glossary.{remarks}")]
    documents = {year: sums[0] for year, sums in _sums(report, lambda _, year: year).items()}
    first = min((year for counts in found.values() for year in years if counts[year]), default=0)
    years = {year for year in years if year >= first}
    axis = _axis(years)
    rows: list[list[str | int]] = [
        [str(year), *(counts[year] for counts in found.values()), documents[year]] for year in sorted(years)
    ]
    series = [
        Series(name, [counts[year] if year in years else None for year in axis])
        for name, counts in found.items()
    ]
    note = f"Definitions in each year since the first, beside all its documents.{remarks}{_undated(report)}"
    chart = line_chart(title, list(map(str, axis)), series)
    return [report.exhibit(key, title, ("Year", *found, "All documents"), rows, note, chart)]
