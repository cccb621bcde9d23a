"""What the exhibits of all insights share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.safestring import SafeString

from defreview.accounts.access import Access
from defreview.accounts.models import Project
from defreview.downloads import Cell
from defreview.exhibits import Exhibit, Linked
from defreview.wording import counted
from extraction.reports.insights.counting import Figures
from extraction.reports.insights.models import Source
from extraction.reports.insights.selectors import spellings_shown


def percent(value: float) -> str:
    return f"{100 * value:.1f}".removesuffix(".0") + "%"


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Report:
    """One source's figures. `terms` are those whose trends were asked for, and `access` is the reader's."""

    project: Project
    source: str
    figures: Figures
    terms: Sequence[str] = ()
    access: Access | None = None

    @cached_property
    def most_defined(self) -> list[tuple[str, str, int, int]]:
        """Without the terms that would tell an annotator what to mark."""
        terms = self.figures.terms
        if not (self.access and self.access.is_annotator):
            return terms
        shown = spellings_shown(self.access, self.source, [spelling for spelling, *_ in terms])
        return [term for term in terms if term[0] in shown]

    @property
    def origin(self) -> str:
        if self.source == Source.CURATED:
            return "curated labels"
        models = f" by {', '.join(self.figures.models)}" if self.figures.models else ""
        return f"suggestions{models}"

    @property
    def summary(self) -> str:
        figures = self.figures
        unchecked = "" if self.source == Source.CURATED else " Nobody has checked them."
        return (
            f"Of {self.origin}: {counted(figures.definitions, 'definition')} in {figures.examined:,} of the "
            f"project's {counted(figures.sentences, 'sentence')}.{unchecked}"
        )

    def exhibit(
        self,
        key: str,
        title: str,
        headings: Sequence[str],
        rows: Sequence[Sequence[Cell | Linked]],
        note: str,
        chart: SafeString,
    ) -> Exhibit:
        """Its note names the source, and so does its key, which is the name of its files."""
        return Exhibit(f"{key}-{self.source}", title, headings, rows, f"Of {self.origin}. {note}", chart)

    def lacking(self, key: str, title: str, why: str) -> Exhibit:
        return self.exhibit(key, title, (), (), why, SafeString())
