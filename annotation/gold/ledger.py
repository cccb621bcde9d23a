"""A document's gold at one point of the log, and the rules by which its entries combine."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from annotation.corpora.models import Formula
from annotation.gold.models import COMPLETENESS, DECIDED, Change, Entry, ImportedFormula, State, Statement


class Ledger:
    def __init__(self) -> None:
        # By formula (None for the whole document), then by identifier in the order of their first changes.
        self.scopes: dict[int | None, dict[str, Statement]] = defaultdict(dict)
        self.imported: dict[int, ImportedFormula] = {}

    def note(self, statement: Statement) -> None:
        self.scopes[statement.formula_id][statement.identifier] = statement

    def statement(self, formula_id: int | None, identifier: str) -> Statement | None:
        return self.scopes.get(formula_id, {}).get(identifier)

    def decision(self, formula_id: int | None, identifier: str) -> Statement | None:
        """What was decided in just this formula, or for the whole document."""
        statement = self.statement(formula_id, identifier)
        return statement if statement and statement.state in DECIDED else None

    def effective(self, formula_id: int, identifier: str) -> Statement | None:
        """The formula's own decision overrides the document's."""
        return self.decision(formula_id, identifier) or self.decision(None, identifier)

    def entries(self, formula_id: int | None) -> list[Statement]:
        return [
            statement
            for statement in self.scopes.get(formula_id, {}).values()
            if statement.identifier != COMPLETENESS and statement.state != State.ABSENT
        ]

    def identifiers(self, formula: Formula) -> list[str]:
        imported = self.imported.get(formula.pk)
        detected = [] if imported and imported.exhaustive else formula.identifiers
        return list(dict.fromkeys([*detected, *(entry.identifier for entry in self.entries(formula.pk))]))

    def undecided(self, formula: Formula) -> list[str]:
        return [name for name in self.identifiers(formula) if not self.effective(formula.pk, name)]

    def is_complete(self, formula_id: int) -> bool:
        statement = self.statement(formula_id, COMPLETENESS)
        return statement is not None and statement.state == State.COMPLETE

    def judged(self) -> list[int]:
        """The formulae that are complete, or have an entry of their own."""
        return [pk for pk in self.scopes if pk is not None and (self.is_complete(pk) or self.entries(pk))]


def ledgers(documents: Collection[int], sequence: int | None = None) -> dict[int, Ledger]:
    """Today's gold of a few hundred documents at most, or the gold as it was after change `sequence`."""
    statements: Iterable[Statement]
    if sequence is None:
        statements = Entry.objects.filter(document__in=documents).order_by("pk")
    else:
        statements = Change.objects.filter(document__in=documents, sequence__lte=sequence).order_by(
            "sequence"
        )
    found = {document: Ledger() for document in documents}
    for statement in statements:
        found[statement.document_id].note(statement)
    for imported in ImportedFormula.objects.filter(formula__document__in=documents).select_related("formula"):
        found[imported.formula.document_id].imported[imported.pk] = imported
    return found


def ledger_part(document: int, formulae: Collection[int]) -> Ledger:
    """Today's entries of just these formulae and of the whole document, without what was imported."""
    ledger = Ledger()
    for rows in (
        Entry.objects.filter(document=document, formula=None),
        Entry.objects.filter(formula__in=formulae),
    ):
        for entry in rows.order_by("pk"):
            ledger.note(entry)
    return ledger


def ledger_of(document: int, sequence: int | None = None) -> Ledger:
    return ledgers([document], sequence)[document]
