"""Which formulae a list shows, and so which one comes next on the Gold screen."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import Q, QuerySet

from annotation.corpora.models import Document, Flag, Formula
from annotation.gold.models import Entry, State
from annotation.gold.selectors import entries_in_use, formulae_to_judge
from defreview.accounts.models import Project

SHOWS = {"": "All", "open": "To do", "complete": "Complete", "flagged": "Flagged"}


@dataclass(frozen=True)
class Selection:
    project: Project
    document: Document | None = None
    show: str = ""
    words: str = ""

    @property
    def query(self) -> str:
        """The part of an address that makes this selection again."""
        parts = {"document": self.document and self.document.pk, "show": self.show, "q": self.words}
        return urlencode({name: value for name, value in parts.items() if value})

    @property
    def _complete(self) -> Q:
        return Q(pk__in=entries_in_use(self.project).filter(state=State.COMPLETE).values("formula"))

    def formulae(self) -> QuerySet[Formula]:
        formulae = formulae_to_judge(self.project).select_related("document")
        if self.document:
            formulae = formulae.filter(document=self.document)
        if self.words:
            formulae = formulae.filter(self._matching())
        if self.show == "flagged":
            flags = Flag.objects.filter(formula__document__project=self.project, resolved_at=None)
            return formulae.filter(pk__in=flags.values("formula"))
        return formulae.filter({"open": ~self._complete, "complete": self._complete}.get(self.show, Q()))

    def _matching(self) -> Q:
        """Formulae with the words in their TeX, or in a meaning of theirs."""
        entries: QuerySet[Entry] = entries_in_use(self.project).filter(folded__contains=self.words.casefold())
        return Q(tex__icontains=self.words) | Q(pk__in=entries.exclude(formula=None).values("formula"))

    def to_do(self) -> QuerySet[Formula]:
        """What to work through: the selection itself where it was narrowed to look at finished work."""
        return self.formulae() if self.show or self.words else self.formulae().exclude(self._complete)

    def resumed(self, last: Formula | None) -> Formula | None:
        """Where to go on: at or after the formula last worked on, or else at the beginning."""
        to_do = self.to_do()
        return (last and to_do.filter(Q(pk=last.pk) | after(last)).first()) or to_do.first()


def after(formula: Formula) -> Q:
    return Q(document__gt=formula.document_id) | Q(document=formula.document_id, fid__gt=formula.fid)


def before(formula: Formula) -> Q:
    return Q(document__lt=formula.document_id) | Q(document=formula.document_id, fid__lt=formula.fid)
