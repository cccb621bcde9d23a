"""An expert's edits. Each is one step of the log, and sending a step again changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Document, Flag, Formula
from annotation.corpora.selectors import VISIBLE
from annotation.gold.definientia import Stored
from annotation.gold.health import Finding
from annotation.gold.log import Step, Writer, writing
from annotation.gold.models import COMPLETENESS, Change, Dismissal, State
from annotation.text.tex import identifier_key, normalise_identifier
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal


class AlreadySaved(Exception):
    """The step was sent before, and its answer was lost."""


def _reopen_unfinished(writer: Writer) -> None:
    """A complete formula is scored, so it must not be left with an identifier that is open again."""
    ledger = writer.ledger
    opened = {change.identifier for change in writer.changes if change.state in (State.OPEN, State.ABSENT)}
    complete = {pk for pk in ledger.judged() if ledger.is_complete(pk)}
    for formula in writer.document.formulae.order_by("fid") if opened and complete else ():
        if formula.pk in complete and opened.intersection(ledger.undecided(formula)):
            writer.put(formula.pk, COMPLETENESS, State.OPEN, overrules=True)


def _state_now(document: Document) -> str:
    """Call it under the project's lock, since the document may have been deleted since it was read."""
    state = Document.objects.filter(pk=document.pk, state__in=VISIBLE).values_list("state", flat=True).first()
    if state is None:
        raise Refusal(f"“{document.title}” has been deleted.")
    return state


@contextmanager
def _editing(document: Document, step: Step) -> Iterator[Writer]:
    with writing(document, step) as writer:
        if _state_now(document) != Document.State.READY:
            raise Refusal(f"“{document.title}” is archived. A lead can restore it under Documents.")
        if Change.objects.filter(action=step.action, document=document).exists():
            raise AlreadySaved
        yield writer
        _reopen_unfinished(writer)


def _require_decided(writer: Writer, formula: Formula) -> None:
    if undecided := writer.ledger.undecided(formula):
        raise Refusal(f"The formula cannot be complete yet. Still open: {', '.join(undecided)}.")


def meaning_set(
    *, formula: Formula, identifier: str, state: str, definientia: Sequence[Stored] = (), step: Step
) -> None:
    """Decide for this formula alone. Once `open` again, the identifier has the document's meaning, if any."""
    with _editing(formula.document, step) as writer:
        writer.put(formula.pk, identifier, state, definientia)


def meaning_share(
    *, formula: Formula, identifier: str, state: str, definientia: Sequence[Stored] = (), step: Step
) -> None:
    """Decide for the whole document. This formula then follows it; other formulae's own decisions stay."""
    with _editing(formula.document, step) as writer:
        writer.put(None, identifier, state, definientia)
        writer.put(formula.pk, identifier, State.OPEN)


def meaning_unshare(*, formula: Formula, identifier: str, step: Step) -> None:
    """Withdraw the document's meaning. This formula keeps it as its own, if it has no other."""
    with _editing(formula.document, step) as writer:
        if kept := writer.ledger.effective(formula.pk, identifier):
            writer.put(formula.pk, identifier, kept.state, kept.definientia)
        writer.put(None, identifier, State.ABSENT)


def _spelt(formula: Formula, known: Sequence[str], typed: str) -> str:
    """As the formula has it already, if it does; else in the gold's form."""
    identifier = normalise_identifier(typed)
    names = [*known, *formula.identifiers]
    alike = (name for name in names if identifier_key(name) == identifier_key(identifier))
    return identifier if identifier in names else next(alike, identifier)


def identifier_add(*, formula: Formula, typed: str, step: Step) -> None:
    """Add an identifier that detection missed."""
    with _editing(formula.document, step) as writer:
        known = writer.ledger.identifiers(formula)
        if not (identifier := _spelt(formula, known, typed)):
            raise Refusal(r"Type the identifier in TeX, such as x_i or \alpha.")
        if identifier not in known:
            writer.put(formula.pk, identifier, State.OPEN)


def formula_complete(*, formula: Formula, complete: bool, step: Step) -> None:
    with _editing(formula.document, step) as writer:
        if complete:
            _require_decided(writer, formula)
        if complete != writer.ledger.is_complete(formula.pk):
            writer.put(formula.pk, COMPLETENESS, State.COMPLETE if complete else State.OPEN)


def changes_revert(*, changes: Sequence[Change], step: Step) -> None:
    """Put back what stood before some changes to one document, unless that would undo a later change too."""
    if not changes:
        return
    document = changes[0].document
    with _editing(document, step) as writer:
        bases = Change.objects.filter(
            document=document, sequence__in=[change.base or 0 for change in changes]
        )
        before = {base.sequence: (base.state, base.definientia) for base in bases}
        for change in sorted(changes, key=lambda change: -change.sequence):
            state, definientia = before.get(change.base or 0, (State.ABSENT, []))
            current = writer.ledger.statement(change.formula_id, change.identifier)
            held = current and (current.state, current.definientia)
            if held not in ((change.state, change.definientia), (state, definientia)):
                raise Refusal("This has been changed again since. Revert the later change first.")
            writer.put(
                change.formula_id,
                change.identifier,
                state,
                definientia,
                reverts=change.sequence,
                overrules=True,
            )
        for change in writer.changes:
            if change.state == State.COMPLETE and change.formula:
                _require_decided(writer, change.formula)


def action_undo(*, document: Document, action: UUID, step: Step) -> None:
    changes = Change.objects.filter(document=document, action=action, author=step.author)
    changes_revert(changes=list(changes), step=step)


@transaction.atomic
def formula_flag(*, formula: Formula, note: str, step: Step) -> None:
    # A split that is under way may give the formula another sentence.
    project_lock(formula.document.project_id)
    _state_now(formula.document)
    formula.refresh_from_db(fields=["sentence"])
    Flag.objects.get_or_create(
        client_id=step.action,
        defaults={
            "sentence_id": formula.sentence_id,
            "formula": formula,
            "author": step.author,
            "note": note,
        },
    )


def flag_resolve(*, formula: Formula, flag: int) -> None:
    formula.flags.filter(pk=flag, resolved_at=None).update(resolved_at=timezone.now())


def finding_mend(*, finding: Finding, step: Step) -> None:
    if finding.remedy is None:
        raise Refusal("This finding has no remedy in one step. Open its formula.")
    formula_id = finding.formula.pk if finding.formula else None
    with _editing(finding.document, step) as writer:
        writer.put(formula_id, finding.identifier, finding.remedy.state, finding.remedy.definientia)


def finding_dismiss(*, finding: Finding, author: Contributor) -> None:
    Dismissal.objects.get_or_create(
        document=finding.document, finding=finding.key, defaults={"author": author}
    )


def dismissals_forget(*, project: Project) -> None:
    Dismissal.objects.filter(document__project=project).delete()
