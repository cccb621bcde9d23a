"""Bars, lines, curves and rankings as SVG, for pages that load static/css/charts.css.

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
MOST_DOTS = 30

Pair = tuple[float, float]
Wording = Callable[[float], str]


@dataclass(frozen=True)
class Series:
    """A value of 0 or more for each of the chart's labels, or None where there is none."""

    name: str
    values: Sequence[float | None]


@dataclass(frozen=True)
class Curve:
    """Points (x, y) of 0 or more, joined in their order. `intervals` has the range of each y, or nothing."""

    name: str
    points: Sequence[Pair]
    intervals: Sequence[Pair] = ()


@dataclass(frozen=True)
class Mark:
    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Bar:
    """A value of 0 or more. `reference` is one to compare it with, such as a published one."""

    label: str
    value: float
    interval: Pair | None = None
    reference: float | None = None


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
        return _height(value, self.ticks)

    def tip(self, series: Series, index: int, value: float) -> SafeString:
        return format_html("<title>{}, {}: {}</title>", self.labels[index], series.name, self.wording(value))

    def axes(self) -> Iterator[SafeString]:
        yield from _rules(self.ticks, self.wording)
        every = max(1, math.ceil(len(self.labels) / MOST_LABELS))
        for index in range(every // 2, len(self.labels), every):
            yield _label(self.x(index), self.labels[index])


def _height(value: float, ticks: Sequence[float]) -> float:
    return round(BASE - (BASE - TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)


def _rules(ticks: Sequence[float], wording: Wording) -> Iterator[SafeString]:
    for tick in ticks:
        yield format_html(
            '<line class="rule" x1="0" x2="100%" y1="{0}" y2="{0}"/>'
            '<text x="-6" y="{0}" dy="0.32em" text-anchor="end">{1}</text>',
            _height(tick, ticks),
            wording(tick),
        )


def _label(x: str, words: str) -> SafeString:
    return format_html('<text x="{}" y="{}" text-anchor="middle">{}</text>', x, HEIGHT - 6, words)


def _ticks(values: Sequence[float], lowest: float = 0) -> list[float]:
    """Round steps from `lowest` or below to the largest value or beyond; whole steps for whole numbers."""
    largest = max(values, default=0) or 1
    lowest = lowest if largest - lowest > largest / 20 else 0
    spread = largest - lowest
    unit = 10.0 ** math.floor(math.log10(spread / MOST_STEPS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * MOST_STEPS >= spread)
    if all(value == int(value) for value in values):
        step = max(step, 1)
    first, last = math.floor(round(lowest / step, 9)), math.ceil(round(largest / step, 9))
    return [step * number for number in range(first, last + 1)]


def _points(series: Series) -> list[tuple[int, float]]:
    return [(index, value) for index, value in enumerate(series.values) if value is not None]


def _joined(parts: Iterable[SafeString]) -> SafeString:
    return format_html_join("", "{}", ((part,) for part in parts))


def _chart(
    title: str,
    axes: Iterable[SafeString],
    series: Sequence[Series | Curve],
    drawings: Iterable[Iterable[SafeString]],
    *,
    across: str = "",
    up: str = "",
) -> SafeString:
    groups = ((number % LOOKS, _joined(parts)) for number, parts in enumerate(drawings))
    names = ((number % LOOKS, each.name) for number, each in enumerate(series))
    legend = format_html_join("", '<span class="series-{}">{}</span>', names)
    return format_html(
        '<figure class="chart">{}<svg role="img" aria-label="{}" width="100%" height="{}">'
        "{}{}</svg>{}{}</figure>",
        up and format_html('<p class="up">{}</p>', up),
        title,
        HEIGHT,
        _joined(axes),
        format_html_join("", '<g class="series-{}">{}</g>', groups),
        across and format_html('<p class="across">{}</p>', across),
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

    return _chart(title, frame.axes(), series, map(bars, series))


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

    return _chart(title, frame.axes(), series, map(line, series))


def curve_chart(
    title: str,
    curves: Sequence[Curve],
    *,
    across: str,
    up: str,
    mark: Mark | None = None,
    wording: Wording = plain,
) -> SafeString:
    """Both axes are numbers, named by `across` and `up`. The upright one starts near its lowest value."""
    points = [point for curve in curves for point in curve.points] + ([(mark.x, mark.y)] if mark else [])
    heights = [y for _, y in points] + [end for curve in curves for ends in curve.intervals for end in ends]
    columns, rows = _ticks([x for x, _ in points]), _ticks(heights, min(heights, default=0))

    def place(x: float, y: float) -> Pair:
        return round(100 * x / columns[-1], 2), _height(y, rows)

    def path(corners: Iterable[Pair]) -> str:
        return " ".join("{},{}".format(*place(x, y)) for x, y in corners)

    def dot(name: str, x: float, y: float, radius: int = 3) -> SafeString:
        tip = f"{name}. {across}: {plain(x)}. {up}: {wording(y)}"
        return format_html(
            '<circle cx="{}%" cy="{}" r="{}"><title>{}</title></circle>', *place(x, y), radius, tip
        )

    def drawing(curve: Curve) -> Iterator[SafeString]:
        bands = [(x, *ends) for (x, _), ends in zip(curve.points, curve.intervals, strict=False)]
        # A path takes no percentages, so it is drawn in a box that stretches.
        yield format_html(
            '<svg viewBox="0 0 100 {}" preserveAspectRatio="none">'
            '<polygon points="{}"/><polyline points="{}"/></svg>',
            HEIGHT,
            path([(x, low) for x, low, _ in bands] + [(x, high) for x, _, high in reversed(bands)]),
            path(curve.points),
        )
        if len(curve.points) <= MOST_DOTS:
            yield from (dot(curve.name, x, y) for x, y in curve.points)

    def marked(mark: Mark) -> SafeString:
        x, y = place(mark.x, mark.y)
        shift, anchor = (-9, "end") if x > 50 else (9, "start")
        return format_html(
            '<g class="mark">{}<text x="{}%" y="{}" dx="{}" dy="-0.7em" text-anchor="{}">{}</text></g>',
            *(dot(mark.label, mark.x, mark.y, 5), x, y, shift, anchor, mark.label),
        )

    axes = [*_rules(rows, wording), *(_label(f"{place(x, 0)[0]}%", plain(x)) for x in columns)]
    drawings: list[Iterable[SafeString]] = [*map(drawing, curves), [marked(mark)] if mark else []]
    return _chart(title, axes, curves, drawings, across=across, up=up)


def ranking_chart(
    title: str, bars: Sequence[Bar], *, wording: Wording = plain, reference: str = "Reference"
) -> SafeString:
    """A horizontal bar for each, in the order given. `reference` names the bars' reference values."""
    ends = [end or 0 for bar in bars for end in (bar.value, bar.reference, *(bar.interval or ()))]
    scale = 100 / (max(ends, default=0) or 1)

    def share(value: float) -> str:
        return f"{value * scale:.2f}%"

    def drawing(bar: Bar) -> Iterator[SafeString]:
        yield format_html('<rect y="2" width="{}" height="12"/>', share(bar.value))
        if bar.interval:
            yield format_html('<line x1="{}" x2="{}" y1="8" y2="8"/>', *map(share, bar.interval))
        if bar.reference is not None:
            tip = f"{reference}: {wording(bar.reference)}"
            yield format_html(
                '<circle cx="{}" cy="8" r="4"><title>{}</title></circle>', share(bar.reference), tip
            )

    keys = [("interval", "95% interval")] * any(bar.interval for bar in bars)
    keys += [("reference", reference)] * any(bar.reference is not None for bar in bars)
    legend = format_html_join("", '<span class="{}">{}</span>', keys)
    return format_html(
        '<figure class="chart ranking"><div role="img" aria-label="{}">{}</div>{}</figure>',
        title,
        format_html_join(
            "",
            '<span>{}</span><svg width="100%" height="16">{}</svg><span>{}</span>',
            ((bar.label, _joined(drawing(bar)), wording(bar.value)) for bar in bars),
        ),
        legend and format_html("<figcaption>{}</figcaption>", legend),
    )
