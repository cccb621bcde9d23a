"""The one way to change the gold: append to the log, and keep the table of entries in step."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction

from annotation.corpora.models import Document
from annotation.gold.definientia import Stored
from annotation.gold.ledger import Ledger, ledger_of, ledger_part
from annotation.gold.models import MAX_IDENTIFIER, Change, Entry, LogHead, State
from annotation.gold.signals import gold_changed
from defreview.accounts.models import Contributor
from defreview.accounts.services import project_lock
from defreview.errors import Refusal


@dataclass(frozen=True)
class Step:
    """Who changes the gold, and why. `seen` is the log's head when their `page` read what it shows."""

    author: Contributor
    reason: str = ""
    action: uuid.UUID = field(default_factory=uuid.uuid4)
    page: uuid.UUID | None = None
    seen: int | None = None


class Conflict(Refusal):
    """Someone else has changed an entry since it was read."""


class Writer:
    """One step's changes to one document. Its ledger shows each at once; they are stored together."""

    def __init__(self, document: Document, step: Step, ledger: Ledger) -> None:
        self.document = document
        self.step = step
        self.head = LogHead.objects.get_or_create(project_id=document.project_id)[0]
        self.ledger = ledger
        self.changes: list[Change] = []
        self._entries: dict[tuple[int | None, str], Entry] = {}

    def _require_seen(self, formula_id: int | None, identifier: str) -> None:
        """Raise Conflict if another page has changed the entry since the step's page read it."""
        current = self.ledger.statement(formula_id, identifier)
        if self.step.seen is None or current is None or current.sequence <= self.step.seen:
            return
        unseen = Change.objects.filter(
            document=self.document, formula=formula_id, identifier=identifier, sequence__gt=self.step.seen
        )
        if self.step.page:
            unseen = unseen.exclude(page=self.step.page)
        if change := unseen.select_related("author").order_by("sequence").last():
            because = f" Their reason: “{change.reason}”" if change.reason else ""
            raise Conflict(f"{change.author} changed this while you had it open.{because}")

    def put(
        self,
        formula_id: int | None,
        identifier: str,
        state: str,
        definientia: Sequence[Stored] = (),
        *,
        reverts: int | None = None,
        overrules: bool = False,
    ) -> None:
        """Saying again what holds already changes nothing. Only a put that `overrules` meets no Conflict."""
        if len(identifier) > MAX_IDENTIFIER:
            raise Refusal(f"The identifier “{identifier[:30]}…” has over {MAX_IDENTIFIER} characters.")
        current = self.ledger.statement(formula_id, identifier)
        before = (current.state, current.definientia) if current else (State.ABSENT, [])
        if before == (state, list(definientia)):
            return
        if not overrules:
            self._require_seen(formula_id, identifier)
        self.head.sequence += 1
        fields = {
            "document": self.document,
            "formula_id": formula_id,
            "identifier": identifier,
            "state": state,
            "definientia": list(definientia),
            "sequence": self.head.sequence,
        }
        self.changes.append(
            Change(
                **fields,
                project_id=self.document.project_id,
                base=current.sequence if current else None,
                reverts=reverts,
                author=self.step.author,
                reason=self.step.reason,
                action=self.step.action,
                page=self.step.page,
            )
        )
        folded = "\n".join(f"{each['text']} {each['wikidata']}" for each in definientia).casefold()
        entry = Entry(**fields, pk=current.pk if current else None, folded=folded)
        self._entries[formula_id, identifier] = entry
        self.ledger.note(entry)

    def store(self) -> None:
        known = [entry for entry in self._entries.values() if entry.pk]
        Entry.objects.bulk_create([entry for entry in self._entries.values() if not entry.pk])
        Entry.objects.bulk_update(known, ["state", "definientia", "sequence", "folded"])
        Change.objects.bulk_create(self.changes)
        self.head.save()


@contextmanager
def writing(document: Document, step: Step, *, only: Collection[int] | None = None) -> Iterator[Writer]:
    """A step that touches `only` some formulae does not read the others' entries."""
    with transaction.atomic():
        project_lock(document.project_id)
        ledger = ledger_of(document.pk) if only is None else ledger_part(document.pk, only)
        writer = Writer(document, step, ledger)
        yield writer
        if writer.changes:
            writer.store()
            gold_changed.send(Change, project=document.project)
