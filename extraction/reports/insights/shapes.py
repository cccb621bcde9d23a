"""Where definitions stand, and what they and their terms are made of."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlencode

from django.urls import reverse

from defreview.charts import Bar, Series, bar_chart, ranking_chart
from defreview.exhibits import Exhibit, Linked
from extraction.reports.insights.counting import PARTS
from extraction.reports.insights.showing import Report, percent, share

LONGEST_TERM, LONGEST_DEFINITION = 10, 40
TERMS_CHARTED = 15
_NONE = "There are none yet."


def positions(report: Report) -> list[Exhibit]:
    key, title = "positions", "Where definitions fall in a document"
    counts = [definitions for _, definitions in report.figures.positions]
    if not (total := sum(counts)):
        return [report.lacking(key, title, "This needs whole documents, not collections of sentences.")]
    labels = [f"{100 * part // PARTS}–{100 * (part + 1) // PARTS}%" for part in range(PARTS)]
    rows = [
        (label, found, found / total, examined, share(found, examined))
        for label, (examined, found) in zip(labels, report.figures.positions, strict=True)
    ]
    note = (
        f"The first three tenths hold {percent(sum(counts[:3]) / total)} of the definitions, and the last "
        f"three {percent(sum(counts[-3:]) / total)}; Jin et al. (2013) found almost 40% and 17.8%. Density "
        "is definitions per sentence examined: go by it where documents are labelled only in part."
    )
    chart = bar_chart(title, labels, [Series("Share", [count / total for count in counts])], wording=percent)
    headings = ("Part of the document", "Definitions", "Share", "Sentences", "Density")
    return [report.exhibit(key, title, headings, rows, note, chart)]


def _quantile(lengths: Sequence[tuple[int, int]], fraction: float) -> int:
    left = fraction * sum(count for _, count in lengths)
    return next(length for length, count in lengths if (left := left - count) <= 0)


def _lengths(
    report: Report, noun: str, lengths: Sequence[tuple[int, int]], longest: int, paper: str
) -> Exhibit:
    key, title = f"{noun}-lengths", f"Lengths of {noun}s"
    if not lengths:
        return report.lacking(key, title, _NONE)
    counts: Counter[int] = Counter()
    for length, count in lengths:
        counts[min(length, longest)] += count
    rows = [
        (f"{length}+" if length == longest else str(length), counts[length], counts[length] / counts.total())
        for length in range(1, max(counts) + 1)
    ]
    commonest, count = max(lengths, key=lambda row: row[1])
    note = (
        f"The commonest length is {commonest}, with {percent(count / counts.total())}; the median is "
        f"{_quantile(lengths, 0.5)}, and the middle half lies from {_quantile(lengths, 0.25)} to "
        f"{_quantile(lengths, 0.75)}. Jin et al. (2013) found {paper}. Punctuation counts, and a formula is "
        "one token."
    )
    series = Series("Share", [row[2] for row in rows])
    chart = bar_chart(title, [row[0] for row in rows], [series], wording=percent)
    return report.exhibit(key, title, ("Tokens", f"{noun.capitalize()}s", "Share"), rows, note, chart)


def lengths(report: Report) -> list[Exhibit]:
    figures = report.figures
    return [
        _lengths(report, "term", figures.term_lengths, LONGEST_TERM, "over 54% to be one token"),
        _lengths(
            report, "definition", figures.definition_lengths, LONGEST_DEFINITION, "9 to be the commonest"
        ),
    ]


def _ranking(
    report: Report,
    key: str,
    title: str,
    heading: str,
    counts: Sequence[tuple[str, int]],
    total: int,
    note: str,
) -> Exhibit:
    rows = [(name, count, count / total) for name, count in counts]
    chart = ranking_chart(title, [Bar(name, part) for name, _, part in rows], wording=percent)
    return report.exhibit(key, title, (heading, "Count", "Share"), rows, note, chart)


def kinds(report: Report) -> list[Exhibit]:
    key, title = "kinds", "Variables, acronyms and words"
    if not (total := sum(count for _, count in report.figures.kinds)):
        return [report.lacking(key, title, "No term is a single token.")]
    note = (
        "Among the terms of one token. A variable is a formula, a sign, or one or two letters; an acronym "
        "has two or more capitals, and more of them than small letters. Jin et al. (2013) found 17.4%, "
        "34.9% and 47.7%, with one letter for a variable and any two capitals for an acronym."
    )
    return [_ranking(report, key, title, "Kind", report.figures.kinds, total, note)]


def bigrams(report: Report) -> list[Exhibit]:
    exhibits = []
    for noun, (counts, total) in (
        ("term", report.figures.term_bigrams),
        ("definition", report.figures.definition_bigrams),
    ):
        key, title = f"{noun}-bigrams", f"Part-of-speech bigrams in {noun}s"
        note = f"The commonest of {total:,} pairs of neighbouring Penn Treebank tags."
        exhibits.append(
            _ranking(report, key, title, "Tags", counts, total, note)
            if total
            else report.lacking(key, title, f"This needs a parser, and {noun}s of more than one token.")
        )
    return exhibits


def most_defined(report: Report) -> list[Exhibit]:
    key, title = "terms", "The most defined terms"
    if not (terms := report.most_defined):
        return [report.lacking(key, title, "The glossary has no terms yet, other than variables.")]
    glossary = reverse("glossary:terms", args=[report.project.slug])
    rows = [
        (Linked(name, f"{glossary}?{urlencode({'q': spelling})}"), definitions, documents)
        for spelling, name, definitions, documents in terms
    ]
    bars = [Bar(name, definitions) for _, name, definitions, _ in terms[:TERMS_CHARTED]]
    note = "Variants are merged as in the glossary. Variables, and what it sets aside or hides, are left out."
    headings = ("Term", "Definitions", "Documents")
    return [report.exhibit(key, title, headings, rows, note, ranking_chart(title, bars))]
