"""The tables and charts of the list of runs, and of one run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.safestring import SafeString

from annotation.text.labels import Labels
from defreview.accounts.models import Project
from defreview.charts import Bar, ranking_chart
from defreview.downloads import Cell
from defreview.exhibits import Exhibit, Linked
from extraction.learning.models import Task
from extraction.reports.models import IdentifierOutcome, Run, SentenceOutcome
from extraction.reports.selectors import Sample, published_beside
from extraction.reports.summaries import (
    LEVELS,
    RATIOS,
    Scores,
    among_first_five,
    dashed,
    headline,
    looked_up,
    main_score,
)
from extraction.reports.tallies import grouped, triples
from extraction.scoring.intervals import f1_interval
from extraction.terms.crf import ORACLE

Cells = list[Cell | Linked]
# Headings, and the paths of their figures in a run's scores.
TERM_COLUMNS = {
    "Term": "term.f1",
    "Definition": "definition.f1",
    "Sentence": "sentence.f1",
    "Macro": "macro_f1",
    "95% interval": "macro_f1_interval",
    "Exact spans": "span.f1",
    "Overlapping spans": "overlap.f1",
}
IDENTIFIER_COUNTS = ("tp", "fp", "ignored", "fn")
IDENTIFIER_COLUMNS = {name: name for name in IDENTIFIER_COUNTS} | {
    "Precision": "precision",
    "Recall": "recall",
    "F1": "f1",
    "95% interval": "f1_interval",
    "Lenient F1": "lenient.f1",
    "First five": "first_five",
}
TERM_NOTE = (
    "Term and definition are scored by token, and macro F1 is their mean. "
    "Exact spans are the strict score of whole spans, and overlapping ones the lenient."
)
FIRST_FIVE_NOTE = (
    "First five is the share of identifiers with a right answer among the first five candidates."
)
IDENTIFIER_NOTE = (
    "An identifier's first right answer is a tp, and further right ones are ignored. "
    "Each wrong answer is a fp, and an identifier with no right answer a fn. "
    "The lenient policy also accepts plurals and Wikidata aliases."
)


def address_of(project: Project, run: Run) -> str:
    return reverse("reports:run", args=[project.slug, run.pk])


def fair_scores(run: Run) -> Scores:
    """The oracle is told the terms, so only its definitions are scored."""
    return {"definition": run.scores["definition"]} if run.model == ORACLE else run.scores


def cells(scores: Scores, columns: Mapping[str, str], address: str = "") -> Cells:
    """With a run's address, its counts lead to their items."""
    row: Cells = []
    for path in columns.values():
        value = looked_up(scores, path)
        if "interval" in path:
            value = dashed(value)
        row.append(
            Linked(value, f"{address}?show={path}#items") if address and path in IDENTIFIER_COUNTS else value
        )
    return row


def score_chart(title: str, bars: Sequence[Bar]) -> SafeString:
    if not bars:
        return SafeString("")
    return ranking_chart(title, bars, wording="{:.3f}".format, reference="In the paper")


def _scored_on(run: Run) -> str:
    how = run.folding if run.folds else "uploaded"
    if run.task == Task.TERMS:
        return f"{how}, {run.size:,} sentences"
    corrected = ", corrected against runs" if run.corrected_against else ""
    return f"{how}, {run.gold_version or 'unnamed gold'}{corrected}"


def runs_exhibits(project: Project, listed: Sequence[Run]) -> Iterator[Exhibit]:
    for task, title, measure, columns, note in (
        (Task.TERMS, "Terms and definitions, F1", "Macro F1", TERM_COLUMNS, TERM_NOTE),
        (
            Task.IDENTIFIERS,
            "Identifiers",
            "Strict F1",
            IDENTIFIER_COLUMNS,
            f"{IDENTIFIER_NOTE} {FIRST_FIVE_NOTE}",
        ),
    ):
        if not (runs := [run for run in listed if run.task == task]):
            continue
        rows: list[Cells] = []
        for run in runs:
            address = address_of(project, run)
            name = Linked(f"{run.pk}: {run.title}", address)
            rows.append([name, _scored_on(run), *cells(fair_scores(run), columns, address)])
        if published := published_beside(runs):
            rows += ([name, "published", *cells(scores, columns)] for name, scores in published.rows)
            note = f"{note} {published.caveat}"
        bars = [Bar(f"{run.pk}: {run.title}", *main_score(run.scores)) for run in runs if run.model != ORACLE]
        chart = score_chart(f"{measure} of each run", bars if len(bars) > 1 else [])
        yield Exhibit(task.value, title, ["Run", "Scored on", *columns], rows, note, chart)


@dataclass(frozen=True)
class CountRow:
    """A level or a policy. `counts` are by the names that `?show=` takes."""

    title: str
    counts: Mapping[str, int]
    scores: Scores
    interval: tuple[float, float] | None


def count_rows(run: Run) -> list[CountRow]:
    scores = run.scores
    if run.task == Task.TERMS:
        return [
            CountRow(
                title,
                {f"{level}-{kind}": scores["counts"][f"{level}-{kind}"] for kind in ("tp", "fp", "fn")},
                scores[level],
                looked_up(scores, f"f1_intervals.{level}"),
            )
            for level, title in LEVELS.items()
            if level in scores
        ]
    verdicts = (
        run.identifier_outcomes.filter(lenient=True).order_by("pk").values_list("formula__document", "kind")
    )
    documents = grouped((document, {f"lenient-{kind}": 1}) for document, kind in verdicts)
    return [
        CountRow(title, {prefix + name: own[name] for name in IDENTIFIER_COUNTS}, own, interval)
        for title, prefix, own, interval in (
            ("Strict", "", scores, scores["f1_interval"]),
            ("Lenient", "lenient-", scores["lenient"], f1_interval(triples(documents, "lenient"), run.seed)),
        )
    ]


def provenance(run: Run) -> str:
    if not run.folds:
        return "An uploaded file."
    return (
        f"{run.folding.capitalize()} of {run.folded}, seed {run.seed}, parser {run.parser}, "
        f"feature version {run.feature_version}."
    )


def scores_exhibit(run: Run, rows: Sequence[CountRow]) -> Exhibit:
    is_terms = run.task == Task.TERMS
    counts = ("Found", "Wrong", "Missed") if is_terms else IDENTIFIER_COUNTS
    return Exhibit(
        "scores",
        f"Scores of run {run.pk}",
        ["Scored by", *counts, "Precision", "Recall", "F1", "95% interval"],
        [
            [row.title, *row.counts.values(), *(row.scores[name] for name in RATIOS), dashed(row.interval)]
            for row in rows
        ],
        f"{headline(run.scores)} {TERM_NOTE if is_terms else IDENTIFIER_NOTE} "
        f"Scored on: {_scored_on(run)}. {provenance(run)} {among_first_five(run.scores)}",
        score_chart(
            "F1 by each way of scoring", [Bar(row.title, row.scores["f1"], row.interval) for row in rows]
        ),
    )


def sample_exhibit(run: Run, sample: Sample) -> Exhibit:
    return Exhibit(
        "sample",
        "The share drawn at random, F1",
        ["Scored on", "Sentences", *TERM_COLUMNS],
        [
            ["All curated", run.size, *cells(run.scores, TERM_COLUMNS)],
            ["Drawn at random", sample.size, *cells(sample.scores, TERM_COLUMNS)],
        ],
        "The queue picks most sentences because they are hard, look like definitions or come early, "
        "so the first row need not hold for the rest of your text. The drawn ones are a fair sample of "
        "the text that was waiting. Expect the second row on new text, within its interval.",
    )


def spans_in(text: str, labels: Mapping[str, Any]) -> str:
    return "; ".join(f"{span.label}: {span.text_in(text)}" for span in Labels.from_json(labels).spans)


def sentence_items(title: str, outcomes: Iterable[SentenceOutcome]) -> Exhibit:
    rows: list[Cells] = [
        [text, spans_in(text, outcome.expected), spans_in(text, outcome.predicted), outcome.confidence]
        for outcome in outcomes
        for text in [outcome.sentence.text]
    ]
    return Exhibit("listed", title, ["Sentence", "Curated", "Model", "Confidence"], rows)


def identifier_items(title: str, outcomes: Iterable[IdentifierOutcome]) -> Exhibit:
    rows = [
        [outcome.formula.document.title, outcome.identifier, outcome.definiens, "; ".join(outcome.expected)]
        for outcome in outcomes
    ]
    return Exhibit("listed", title, ["Document", "Identifier", "Answer", "Gold"], rows)
