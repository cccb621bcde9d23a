"""Bar and line charts as SVG, for pages that load static/css/charts.css.

They use no script and no style attribute. Widths are percentages, so a chart fits any screen while its
text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

# In pixels, from the top.
TOP, BASE, HEIGHT = 10, 160, 184
MOST_STEPS = 4
MOST_LABELS = 5
LOOKS = 4
BAR_SHARE = 0.76

Wording = Callable[[float], str]


@dataclass(frozen=True)
class Series:
    """A value of 0 or more for each of the chart's labels, or None where there is none."""

    name: str
    values: Sequence[float | None]


def plain(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class _Frame:
    labels: Sequence[str]
    ticks: list[float]
    wording: Wording

    def x(self, index: float) -> str:
        return f"{100 * (index + 0.5) / len(self.labels):.2f}%"

    def y(self, value: float) -> float:
        return round(BASE - (BASE - TOP) * value / self.ticks[-1], 1)

    def tip(self, series: Series, index: int, value: float) -> SafeString:
        return format_html("<title>{}, {}: {}</title>", self.labels[index], series.name, self.wording(value))

    def axes(self) -> Iterator[SafeString]:
        for tick in self.ticks:
            yield format_html(
                '<line class="rule" x1="0" x2="100%" y1="{0}" y2="{0}"/>'
                '<text x="-6" y="{0}" dy="0.32em" text-anchor="end">{1}</text>',
                self.y(tick),
                self.wording(tick),
            )
        every = max(1, math.ceil(len(self.labels) / MOST_LABELS))
        for index in range(every // 2, len(self.labels), every):
            yield format_html(
                '<text x="{}" y="{}" text-anchor="middle">{}</text>',
                self.x(index),
                HEIGHT - 6,
                self.labels[index],
            )


def _ticks(values: Sequence[float]) -> list[float]:
    """Round steps from 0 to the largest value or beyond; whole steps for whole numbers."""
    largest = max(values, default=0) or 1
    unit = 10.0 ** math.floor(math.log10(largest / MOST_STEPS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * MOST_STEPS >= largest)
    if all(value == int(value) for value in values):
        step = max(step, 1)
    return [step * number for number in range(math.ceil(round(largest / step, 9)) + 1)]


def _points(series: Series) -> list[tuple[int, float]]:
    return [(index, value) for index, value in enumerate(series.values) if value is not None]


def _chart(
    title: str, frame: _Frame, series: Sequence[Series], drawings: Iterable[Iterable[SafeString]]
) -> SafeString:
    def joined(parts: Iterable[SafeString]) -> SafeString:
        return format_html_join("", "{}", ((part,) for part in parts))

    groups = ((number % LOOKS, joined(parts)) for number, parts in enumerate(drawings))
    names = ((number % LOOKS, each.name) for number, each in enumerate(series))
    legend = format_html_join("", '<span class="series-{}">{}</span>', names)
    return format_html(
        '<figure class="chart"><svg role="img" aria-label="{}" width="100%" height="{}">'
        "{}{}</svg>{}</figure>",
        title,
        HEIGHT,
        joined(frame.axes()),
        format_html_join("", '<g class="series-{}">{}</g>', groups),
        format_html("<figcaption>{}</figcaption>", legend) if len(series) > 1 else "",
    )


def bar_chart(
    title: str, labels: Sequence[str], series: Sequence[Series], *, wording: Wording = plain
) -> SafeString:
    """Several series are stacked. `title` is for those who cannot see the chart."""
    totals = [sum(value or 0 for value in column) for column in zip(*(s.values for s in series), strict=True)]
    frame = _Frame(labels, _ticks(totals), wording)
    heights = [0.0] * len(labels)

    def bars(each: Series) -> Iterator[SafeString]:
        for index, value in _points(each):
            foot = frame.y(heights[index])
            heights[index] += value
            head = frame.y(heights[index])
            yield format_html(
                '<rect x="{}" y="{}" width="{}%" height="{}">{}</rect>',
                frame.x(index - BAR_SHARE / 2),
                head,
                round(100 * BAR_SHARE / len(labels), 2),
                round(foot - head, 1),
                frame.tip(each, index, value),
            )

    return _chart(title, frame, series, map(bars, series))


def line_chart(
    title: str, labels: Sequence[str], series: Sequence[Series], *, wording: Wording = plain
) -> SafeString:
    """The labels stand at equal distances. A line passes over those that have no value."""
    frame = _Frame(labels, _ticks([value for each in series for _, value in _points(each)]), wording)

    def line(each: Series) -> Iterator[SafeString]:
        for (left, first), (right, second) in pairwise(_points(each)):
            ends = frame.x(left), frame.y(first), frame.x(right), frame.y(second)
            yield format_html('<line x1="{}" y1="{}" x2="{}" y2="{}"/>', *ends)
        for index, value in _points(each):
            place = frame.x(index), frame.y(value)
            yield format_html(
                '<circle cx="{}" cy="{}" r="3">{}</circle>', *place, frame.tip(each, index, value)
            )

    return _chart(title, frame, series, map(line, series))
