"""Differences: of one change, and between two points of the log."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotation.corpora.models import Document, Formula
from annotation.corpora.selectors import VISIBLE
from annotation.corpora.services import batches
from annotation.gold.definientia import Stored
from annotation.gold.ledger import Ledger, ledgers
from annotation.gold.models import COMPLETENESS, Change, State, Statement
from defreview.accounts.models import Project

EVIDENCE_NOTES = {"located": "in text", "inferred": "inferred", "unrecorded": ""}


@dataclass(frozen=True)
class Line:
    """A definiens, or a state, as people read it."""

    text: str
    notes: str = ""
    is_state: bool = False


@dataclass(frozen=True)
class Difference:
    document: Document
    formula: Formula | None
    identifier: str
    removed: list[Line]
    kept: list[Line]
    added: list[Line]


def _line(definiens: Stored) -> Line:
    notes = (definiens["wikidata"], EVIDENCE_NOTES[definiens["evidence"]])
    return Line(definiens["text"], ", ".join(filter(None, notes)))


def lines_of(statement: Statement | None) -> list[Line]:
    if statement is None or statement.state == State.ABSENT:
        return []
    if statement.state == State.DEFINED:
        return [_line(definiens) for definiens in statement.definientia]
    is_reopened = statement.identifier == COMPLETENESS and statement.state == State.OPEN
    return [Line("not complete" if is_reopened else State(statement.state).label, is_state=True)]


def _difference(where: Statement, old: Statement | None, new: Statement | None) -> Difference:
    before, after = lines_of(old), lines_of(new)
    return Difference(
        where.document,
        where.formula,
        where.identifier,
        removed=[line for line in before if line not in after],
        kept=[line for line in after if line in before],
        added=[line for line in after if line not in before],
    )


def changes_of(project: Project) -> QuerySet[Change]:
    """The newest first."""
    changes = Change.objects.filter(project=project, document__state__in=VISIBLE)
    return changes.select_related("author", "document", "formula").order_by("-sequence")


def changes_to(formula: Formula, identifiers: Sequence[str]) -> QuerySet[Change]:
    """The formula's own, and those to the document's meanings of its identifiers."""
    shared = Q(formula=None, identifier__in=identifiers)
    return changes_of(formula.document.project).filter(Q(formula=formula) | shared, document=formula.document)


def with_differences(project: Project, changes: Sequence[Change]) -> list[tuple[Change, Difference]]:
    numbers = [change.base for change in changes if change.base]
    bases = {base.sequence: base for base in Change.objects.filter(project=project, sequence__in=numbers)}
    return [(change, _difference(change, bases.get(change.base or 0), change)) for change in changes]


def _net_differences(changes: Sequence[Change], old: Ledger, new: Ledger) -> Iterator[Difference]:
    for key, change in {(change.formula_id, change.identifier): change for change in changes}.items():
        difference = _difference(change, old.statement(*key), new.statement(*key))
        if difference.removed or difference.added:
            yield difference


def differences_between(project: Project, old: int, new: int) -> list[Difference]:
    """What differs between two points of the log, in reading order. `old` may be the later one."""
    between = changes_of(project).filter(sequence__gt=min(old, new), sequence__lte=max(old, new))
    by_document: dict[int, list[Change]] = {}
    for change in between.order_by("sequence"):
        by_document.setdefault(change.document_id, []).append(change)
    found: list[Difference] = []
    for documents in batches(sorted(by_document)):
        before, after = ledgers(documents, old), ledgers(documents, new)
        for pk in documents:
            differences = _net_differences(by_document[pk], before[pk], after[pk])
            found += sorted(differences, key=lambda each: each.formula.fid if each.formula else -1)
    return found
