"""The insights, in the order of their tabs."""

from collections.abc import Callable

from defreview.exhibits import Exhibit
from extraction.reports.insights import shapes, years
from extraction.reports.insights.showing import Report

INSIGHTS: dict[str, tuple[str, Callable[[Report], list[Exhibit]]]] = {
    "positions": ("Positions", shapes.positions),
    "lengths": ("Lengths", shapes.lengths),
    "kinds": ("Kinds of term", shapes.kinds),
    "bigrams": ("Parts of speech", shapes.bigrams),
    "density": ("Density", years.density),
    "novelty": ("New and recurring", years.novelty),
    "terms": ("Most defined", shapes.most_defined),
    "trends": ("Trends", years.trends),
}


def exhibits_of(report: Report, only: str = "") -> list[Exhibit]:
    if not report.figures.definitions:
        return []
    return [exhibit for name, (_, make) in INSIGHTS.items() if only in ("", name) for exhibit in make(report)]
