"""A small line chart as SVG, which follows the reader's light or dark scheme."""

import math
from collections.abc import Mapping, Sequence
from html import escape

WIDTH, HEIGHT = 720, 380
LEFT, RIGHT, TOP, BOTTOM = 60, 700, 20, 325
DASHES = ("none", "9 4", "2 4", "12 4 2 4")
STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1d2129 } rect { fill: #fff } .grid { stroke: #e2dfd6 }
.line { fill: none; stroke: currentColor; stroke-width: 2.5 } circle { fill: currentColor }
.s0 { color: #1f5fa8 } .s1 { color: #865700 } .s2 { color: #1a7238 } .s3 { color: #5d6472 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6e7ea } rect { fill: #16181c } .grid { stroke: #353a43 }
  .s0 { color: #86b7f2 } .s1 { color: #e2b65a } .s2 { color: #6fcf8f } .s3 { color: #a2a9b6 }
}
"""


def _text(x: float, y: float, words: str, anchor: str = "middle", turn: int = 0) -> str:
    place = f"translate({x:.0f} {y:.0f}) rotate({turn})"
    return f'<text transform="{place}" text-anchor="{anchor}">{escape(words)}</text>'


def line_chart(steps: Sequence[int], series: Mapping[str, Sequence[float]], *, across: str, up: str) -> str:
    """Up to four series of scores from 0 to 1, with one score for each step."""
    lowest = math.floor(20 * min(map(min, series.values())))
    highest = math.floor(20 * max(map(max, series.values()))) + 1

    def x(step: int) -> float:
        return LEFT + (RIGHT - LEFT) * step / steps[-1]

    def y(score: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (20 * score - lowest) / (highest - lowest)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img">',
        f"<title>{escape(up)} against {escape(across.lower())}</title><style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{HEIGHT}"/>',
        _text((LEFT + RIGHT) / 2, HEIGHT - 10, across),
        _text(16, (TOP + BOTTOM) / 2, up, turn=-90),
        *(_text(x(step), BOTTOM + 22, str(step)) for step in steps),
    ]
    for level in (twentieths / 20 for twentieths in range(lowest, highest + 1)):
        parts.append(f'<path class="grid" d="M{LEFT} {y(level):.0f}H{RIGHT}"/>')
        parts.append(_text(LEFT - 6, y(level) + 5, f"{level:.2f}", "end"))
    for number, (name, scores) in enumerate(series.items()):
        points = [(round(x(step)), round(y(score))) for step, score in zip(steps, scores, strict=True)]
        key = BOTTOM - 22 * (len(series) - number) + 6
        path = "M" + "L".join(f"{a} {b}" for a, b in points) + f"M{RIGHT - 230} {key}h40"
        dots = "".join(f'<circle cx="{a}" cy="{b}" r="3"/>' for a, b in points)
        line = f'<path class="line" stroke-dasharray="{DASHES[number]}" d="{path}"/>'
        parts.append(f'<g class="s{number}">{line}{dots}</g>{_text(RIGHT - 180, key + 5, name, "start")}')
    return "\n".join([*parts, "</svg>\n"])
