"""Scores in words and as plain-text tables."""

from collections.abc import Mapping, Sequence
from typing import Any

Scores = Mapping[str, Any]
LEVELS = {
    "term": "Term tokens",
    "definition": "Definition tokens",
    "sentence": "Sentences",
    "span": "Exact spans",
    "overlap": "Overlapping spans",
}
RATIOS = ("precision", "recall", "f1")


def main_score(scores: Scores) -> tuple[float, tuple[float, float]]:
    """Macro F1 or strict F1, and its interval."""
    key = "macro_f1" if "macro_f1" in scores else "f1"
    return scores[key], scores[f"{key}_interval"]


def headline(scores: Scores) -> str:
    score, (low, high) = main_score(scores)
    name = "Macro F1" if "macro_f1" in scores else "Strict F1"
    return f"{name} {score:.3f} (95% interval {low:.3f} to {high:.3f})."


def among_first_five(scores: Scores) -> str:
    if "first_five" not in scores:
        return ""
    share = scores["first_five"]
    return f"A right answer is among the first five candidates for {share:.1%} of the identifiers."


def dashed(interval: Sequence[float] | None) -> str:
    return "{:.3f}–{:.3f}".format(*interval) if interval else ""


def looked_up(scores: Scores, path: str) -> Any:
    """The figure at a path such as "term.f1", or None."""
    found: Any = scores
    for key in path.split("."):
        found = (found or {}).get(key)
    return found


def table(scores: Scores) -> str:
    if "macro_f1" in scores:
        columns: tuple[str, ...] = RATIOS
        rows = [(title, scores[level]) for level, title in LEVELS.items()]
        last = f"Micro F1 {scores['micro_f1']:.3f}. {headline(scores)}"
    else:
        columns = ("tp", "fp", "ignored", "fn", *RATIOS)
        rows = [("Strict", scores), ("Lenient", scores["lenient"])]
        last = f"{headline(scores)} {among_first_five(scores)}".strip()
    width = max(len(title) for title, _ in rows)
    lines = [" " * width + "".join(f"{column:>10}" for column in columns)]
    for title, row in rows:
        cells = (f"{row[column]:>10.3f}" if column in RATIOS else f"{row[column]:>10}" for column in columns)
        lines.append(f"{title:<{width}}{''.join(cells)}")
    return "\n".join([*lines, last])
