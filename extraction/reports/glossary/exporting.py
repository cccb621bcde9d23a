"""The formats, for the pages and for `defreview export`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from annotation.exchange.exports import Report, ReportFormat, export_register
from annotation.formats.problems import Note
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from defreview.wording import counted
from extraction.reports.glossary import writing
from extraction.reports.glossary.building import glossary_refresh
from extraction.reports.glossary.notation import CONFIRMED, documents_with_notation, notation_of
from extraction.reports.glossary.selectors import Article, Listing

Writer = TypeVar("Writer")
GlossaryWriter = Callable[[Project, Iterable[Article]], str]
NotationWriter = Callable[[Sequence[writing.Table]], str]


@dataclass(frozen=True)
class Format(Generic[Writer]):
    title: str
    ending: str
    content_type: str
    write: Writer


GLOSSARY_FORMATS: dict[str, Format[GlossaryWriter]] = {
    "glossary": Format("CSV", "-glossary.csv", "text/csv", writing.glossary_csv),
    "glossary-markdown": Format("Markdown", "-glossary.md", "text/markdown", writing.glossary_markdown),
    "glossary-skos": Format("SKOS", "-glossary.ttl", "text/turtle", writing.glossary_skos),
    "glossary-latex": Format(
        "LaTeX: glossaries", "-glossary.tex", "application/x-tex", writing.glossary_latex
    ),
    "glossary-nomencl": Format("LaTeX: nomencl", "-terms.tex", "application/x-tex", writing.glossary_nomencl),
}
NOTATION_FORMATS: dict[str, Format[NotationWriter]] = {
    "notation": Format("CSV", "-notation.csv", "text/csv", writing.notation_csv),
    "notation-markdown": Format("Markdown", "-notation.md", "text/markdown", writing.notation_markdown),
    "notation-nomencl": Format(
        "LaTeX: nomencl", "-notation.tex", "application/x-tex", writing.notation_nomencl
    ),
}


def _say_left_out(report: Report, count: int, what: str) -> None:
    if count:
        message = f"left out {counted(count, what)} that nobody has confirmed; --suggestions adds them"
        report.notify(Note(report.project.slug, None, message))


def _glossary(write: GlossaryWriter, report: Report) -> str:
    project = report.project
    glossary_refresh(project=project, progress=Progress())
    everything = Listing(project, report.access, is_alphabetical=True)
    if report.with_suggestions:
        return write(project, everything.articles())
    confirmed = replace(everything, show="confirmed")
    _say_left_out(report, everything.pairs.count() - confirmed.pairs.count(), "definition")
    return write(project, confirmed.articles())


def _notation(write: NotationWriter, report: Report) -> str:
    glossary_refresh(project=report.project, progress=Progress())
    documents = documents_with_notation(report.project, report.access).select_related("project")
    tables, left_out = [], 0
    for document in documents:
        symbols = [symbol for symbol in notation_of(document, report.access) if symbol.meanings]
        kept = [each for each in symbols if report.with_suggestions or each.meanings[0].status == CONFIRMED]
        left_out += len(symbols) - len(kept)
        tables += [(document, kept)] if kept else []
    _say_left_out(report, left_out, "identifier")
    return write(tables)


def _register(
    group: str, formats: Mapping[str, Format[Writer]], write: Callable[[Writer, Report], str]
) -> None:
    for name, each in formats.items():
        written = partial(write, each.write)
        export_register(name, ReportFormat(group, each.title, each.ending, each.content_type, written))


def formats_register() -> None:
    _register("Glossary", GLOSSARY_FORMATS, _glossary)
    _register("Notation", NOTATION_FORMATS, _notation)
