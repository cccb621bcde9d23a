"""Scores and their intervals, from the counts that a run stores for each item. No Django."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from annotation.text.documents import Sentence
from annotation.text.labels import Labels, Span
from extraction.reports.summaries import LEVELS
from extraction.scoring.intervals import Triple, intervals_of
from extraction.scoring.tokens import Counts, TermScores, compare
from extraction.terms import Example

MACRO = ("term", "definition")
# Counts by names such as "term-fp".
Named = Mapping[str, int]


def _touch(first: Span, second: Span) -> bool:
    return first.label == second.label and any(
        start < other_end and other_start < end
        for start, end in first.ranges
        for other_start, other_end in second.ranges
    )


def overlap_counts(expected: Labels, predicted: Labels) -> dict[str, int]:
    """The lenient score: a span is found by one of its label that overlaps it and has found no other."""
    wanted, given = set(expected.spans), set(predicted.spans if predicted.has_pair else ())
    missed, spurious = (
        sorted(spans, key=lambda span: (span.end, span.start)) for spans in (wanted - given, given - wanted)
    )
    for span in list(missed):
        if partner := next((other for other in spurious if _touch(span, other)), None):
            missed.remove(span)
            spurious.remove(partner)
    counts = {"overlap-tp": len(wanted) - len(missed), "overlap-fp": len(spurious), "overlap-fn": len(missed)}
    return {name: count for name, count in counts.items() if count}


def sentence_counts(sentence: Sentence, expected: Labels, predicted: Labels) -> dict[str, int]:
    """Those that are not 0."""
    levels = asdict(compare(sentence, expected, predicted))
    named = {f"{level}-{kind}": n for level, counts in levels.items() for kind, n in counts.items() if n}
    return named | overlap_counts(expected, predicted)


def group_of(example: Example) -> str:
    """What the example is resampled with."""
    return example.document or example.sentence.text


def grouped(rows: Iterable[tuple[Hashable, Named]]) -> list[Counter[str]]:
    """The sums of each group's counts, in the order in which the groups first appear."""
    groups: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for group, counts in rows:
        groups[group].update(counts)
    return list(groups.values())


def triples(groups: Sequence[Counter[str]], level: str) -> list[Triple]:
    return [(group[f"{level}-tp"], group[f"{level}-fp"], group[f"{level}-fn"]) for group in groups]


def pooled(counts: Sequence[Triple]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def term_scores(rows: Iterable[tuple[Hashable, Named]], seed: int) -> dict[str, Any]:
    """From each sentence's counts, and the group that it is resampled with."""
    groups = grouped(rows)
    by_level = {level: triples(groups, level) for level in LEVELS}
    sums = {level: pooled(counts) for level, counts in by_level.items()}
    tokens = TermScores(sums["term"], sums["definition"])
    measures = [list(map(list(LEVELS).index, levels)) for levels in (MACRO, *((level,) for level in LEVELS))]
    macro, *single = intervals_of([list(by_level.values())], measures, seed)
    return {level: counts.to_json() for level, counts in sums.items()} | {
        "micro_f1": tokens.micro_f1,
        "macro_f1": tokens.macro_f1,
        "macro_f1_interval": macro,
        "f1_intervals": dict(zip(LEVELS, single, strict=True)),
        "counts": {f"{level}-{kind}": n for level in LEVELS for kind, n in asdict(sums[level]).items()},
    }
