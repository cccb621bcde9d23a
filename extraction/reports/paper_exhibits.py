"""A paper's tables, with a project's runs beside the published rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from statistics import StatisticsError, correlation

from defreview.accounts.models import Project
from defreview.charts import Bar
from defreview.exhibits import Exhibit, Linked
from extraction.reports.models import Run
from extraction.reports.papers import (
    ABLATION,
    LINKING,
    MERIT,
    SENTENCES,
    Conditions,
    Paper,
    Table,
    with_paper_settings,
)
from extraction.reports.published import PUBLISHED, Row
from extraction.reports.recipes import Recipe
from extraction.reports.run_exhibits import (
    FIRST_FIVE_NOTE,
    IDENTIFIER_COLUMNS,
    Cells,
    address_of,
    cells,
    fair_scores,
    score_chart,
)
from extraction.reports.summaries import RATIOS, dashed, looked_up


def _ratios(*levels: str) -> dict[str, str]:
    return {
        f"{level[0].upper()} {short}": f"{level}.{ratio}"
        for level in levels
        for short, ratio in zip(("P", "R", "F1"), RATIOS, strict=True)
    }


@dataclass(frozen=True)
class _Layout:
    """`measure` is the heading of the column that is charted."""

    columns: Mapping[str, str]
    measure: str
    note: str


_SPANS = {"Exact": "span.f1", "Overlap": "overlap.f1"}
_SPANS_NOTE = "Exact and Overlap are the strict and the lenient F1 of whole spans."
_LAYOUTS = {
    ABLATION.key: _Layout(
        _ratios("term", "definition")
        | {"Micro": "micro_f1", "Macro": "macro_f1", "95% interval": "macro_f1_interval"}
        | _SPANS,
        "Macro",
        f"T is term tokens and D definition tokens. The chart and the interval are of macro F1. "
        f"{_SPANS_NOTE} Every run also has the features rules, phrases and landmarks, which the paper lacks.",
    ),
    SENTENCES.key: _Layout(
        _ratios("term", "definition", "sentence") | {"95% interval": "f1_intervals.sentence"} | _SPANS,
        "S F1",
        "T is term tokens, D definition tokens and S sentences. "
        f"The chart and the interval are of sentence F1. {_SPANS_NOTE}",
    ),
    LINKING.key: _Layout(
        {name: path for name, path in IDENTIFIER_COLUMNS.items() if name not in ("ignored", "fn")},
        "F1",
        "The runs choose their settings on inner folds; the last column has strict F1 with the paper's. "
        "The rows “before” are of the paper's earlier preprocessing, "
        f"and its namespaces are from all of Wikipedia. {FIRST_FIVE_NOTE}",
    ),
}


@dataclass(frozen=True)
class Filled:
    """A paper's tables, as far as the runs fill them."""

    project: Project
    paper: Paper
    runs: Mapping[Recipe, Run]
    conditions: Conditions

    @property
    def current(self) -> int:
        return sum(map(self.conditions.hold_for, self.runs.values()))

    def exhibits(self) -> list[Exhibit]:
        tables = sorted(self.paper.tables, key=lambda table: (table.key == MERIT.key, table.number))
        return [self._merits() if table.key == MERIT.key else self._scores(table) for table in tables]

    def run_of(self, recipe: Recipe | None) -> Run | None:
        return self.runs.get(recipe) if recipe else None

    def _source(self, run: Run | None) -> str:
        if run is None:
            return "not run"
        return f"run {run.pk}" if self.conditions.hold_for(run) else f"run {run.pk}, outdated"

    def _named(self, row: Row, run: Run | None) -> Cells:
        return [Linked(row.name, address_of(self.project, run)) if run else row.name, self._source(run)]

    def _exhibit(
        self, table: Table, headings: list[str], rows: list[Cells], note: str, bars: list[Bar]
    ) -> Exhibit:
        runs = [run for row in table.rows if (run := self.run_of(row.recipe))]
        if runs:
            last = max(runs, key=lambda run: run.pk)
            note += f" {last.folding.capitalize()} of {last.folded}, seed {last.seed}, parser {last.parser}."
        if runs and all(run.corpus == table.corpus for run in runs):
            note += f" {PUBLISHED[table.corpus].caveat}"
        else:
            note += f" The paper's figures are from {table.corpus}, and do not hold for other text."
        if any(run.corrected_against for run in runs):
            note += " This gold was corrected against runs, which favours them."
        title = f"{self.paper.title}, Table {table.number}: {table.subject}"
        return Exhibit(table.key, title, headings, rows, note, score_chart(title, bars))

    def _scores(self, table: Table) -> Exhibit:
        layout = _LAYOUTS[table.key]
        measure, interval = layout.columns[layout.measure], layout.columns["95% interval"]
        bars = [
            Bar(row.name, value, looked_up(run.scores, interval), looked_up(row.scores, measure))
            for row in table.rows
            if (run := self.run_of(row.recipe))
            and (value := looked_up(fair_scores(run), measure)) is not None
        ]
        headings = [
            "System",
            "Source",
            *layout.columns,
            *(["Paper's settings"] if table.key == LINKING.key else []),
        ]
        rows = [
            [*line, *[None] * (len(headings) - len(line))]
            for row in table.rows
            for line in self._lines(row, layout)
        ]
        return self._exhibit(table, headings, rows, layout.note, bars)

    def _lines(self, row: Row, layout: _Layout) -> Iterator[Cells]:
        """Ours, and under it the paper's."""
        if row.recipe:
            run = self.run_of(row.recipe)
            line = self._named(row, run)
            if run:
                line += cells(fair_scores(run), layout.columns, address_of(self.project, run))
                if (untuned := self.run_of(with_paper_settings(row))) and untuned.position == run.position:
                    line.append(Linked(untuned.scores["f1"], address_of(self.project, untuned)))
            yield line
        if row.scores:
            yield [row.name, "paper", *cells(row.scores, layout.columns)]

    def _merits(self) -> Exhibit:
        everything, *features = MERIT.rows
        merits = {row.name: run.merit or 0.0 for row in MERIT.rows if (run := self.run_of(row.recipe))}
        features.sort(key=lambda row: (-merits.get(row.name, -1), row.scores["rank"]))
        measured = [row for row in features if row.name in merits]
        ranks = {
            row.name: 1 + sum(merits[other.name] > merits[row.name] for other in measured) for row in measured
        }
        rows: list[Cells] = []
        for row in (everything, *features):
            run, merit, whole = self.run_of(row.recipe), merits.get(row.name), merits.get(everything.name)
            scores = run.scores if run else {}
            share = merit / whole if merit is not None and whole else None
            printed = "<0.001" if row.scores.get("merit") == 0 else row.scores.get("merit")
            rows.append(
                [
                    *self._named(row, run),
                    *(ranks.get(row.name), row.scores.get("rank"), merit, printed, share),
                    *(scores.get("f1"), dashed(scores.get("f1_interval")), looked_up(scores, "lenient.f1")),
                ]
            )
        note = (
            "Each row is an SVM with the paper's settings and that feature alone; x is the identifier. "
            "The paper gives no formula for merit. Here it is balanced accuracy on held-out candidates, "
            "less the 0.5 of chance, so ranks compare better than values. F1 is that of the run's answers."
        )
        with suppress(StatisticsError):
            alike = correlation(
                [ranks[row.name] for row in measured], [row.scores["rank"] for row in measured]
            )
            note += f" The two rankings correlate at {alike:.2f}."
        headings = ["Feature", "Source", "Rank", "Paper's rank", "Merit", "Paper's merit", "Share of all"]
        bars = [Bar(row.name, max(merits[row.name], 0), reference=row.scores["merit"]) for row in measured]
        return self._exhibit(MERIT, [*headings, "F1", "95% interval", "Lenient F1"], rows, note, bars)
