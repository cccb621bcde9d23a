"""What other apps read of the gold."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import cast

from django.db.models import Q, QuerySet

from annotation.corpora.models import Document, Formula
from annotation.corpora.selectors import DocumentText, documents_in_use
from annotation.corpora.services import batches
from annotation.gold.definientia import pure_definiens
from annotation.gold.ledger import Ledger, ledger_of
from annotation.gold.models import (
    COMPLETENESS,
    DECIDED,
    Change,
    Concept,
    Entry,
    GoldVersion,
    LogHead,
    State,
    Statement,
)
from annotation.text import meanings
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from defreview.accounts.models import Project
from defreview.errors import Refusal

# The name of a formula that came without one: derived from its document, and so never stored.
OWN_QID = re.compile(r"[0-9a-f]{16}-[0-9]+")


@dataclass(frozen=True)
class GoldCounts:
    """Of the documents in use: formulae with identifiers, the complete ones, and decisions on identifiers."""

    formulae: int
    complete: int
    decided: int


def gold_sequence(project: Project) -> int:
    return LogHead.objects.filter(project=project).values_list("sequence", flat=True).first() or 0


def decisions_since(project: Project, sequence: int) -> int:
    return (
        Change.objects.filter(project=project, sequence__gt=sequence).exclude(identifier=COMPLETENESS).count()
    )


def versions_of(project: Project) -> QuerySet[GoldVersion]:
    """The oldest first."""
    return GoldVersion.objects.filter(project=project).order_by("sequence", "pk")


def version_find(project: Project, name: str) -> GoldVersion | None:
    wanted = " ".join(name.split()).casefold()
    return next((version for version in versions_of(project) if version.name.casefold() == wanted), None)


def version_named(project: Project, name: str) -> GoldVersion:
    if version := version_find(project, name):
        return version
    names = ", ".join(f"“{version.name}”" for version in versions_of(project))
    known = f"There are: {names}." if names else "There are none yet."
    raise Refusal(f"“{project.name}” has no gold version “{name}”. {known}")


def corrected_against(project: Project, sequence: int) -> list[str]:
    """Accepting a synonym always makes a version, so the last version up to that point knows every run."""
    version = versions_of(project).filter(sequence__lte=sequence).last()
    return list(version.corrected_against) if version else []


def documents_with_gold(project: Project) -> QuerySet[Document]:
    return documents_in_use(project).filter(pk__in=Change.objects.filter(project=project).values("document"))


def entries_in_use(project: Project) -> QuerySet[Entry]:
    return Entry.objects.filter(document__project=project, document__state=Document.State.READY)


def formulae_to_judge(project: Project) -> QuerySet[Formula]:
    """Those of the documents in use that have an identifier or an entry, in reading order."""
    entered = entries_in_use(project).exclude(state=State.ABSENT).exclude(formula=None)
    return Formula.objects.filter(
        ~Q(identifiers=[]) | Q(pk__in=entered.values("formula")),
        document__project=project,
        document__state=Document.State.READY,
    ).order_by("document_id", "fid")


def gold_counts(project: Project) -> GoldCounts:
    return GoldCounts(
        formulae=formulae_to_judge(project).count(),
        complete=entries_in_use(project).filter(state=State.COMPLETE).count(),
        decided=entries_in_use(project).filter(state__in=DECIDED).count(),
    )


def concepts_cached(qids: Iterable[str]) -> dict[str, Concept]:
    wanted = sorted(set(qids) - {""})
    return {
        concept.qid: concept for batch in batches(wanted) for concept in Concept.objects.filter(pk__in=batch)
    }


def _meaning(text: DocumentText, identifier: str, decision: Statement | None) -> Meaning:
    if decision is None:
        return Meaning(identifier, "open")
    definientia = tuple(pure_definiens(text, stored) for stored in decision.definientia)
    return Meaning(identifier, cast(meanings.State, decision.state), definientia)


def _gold_formula(text: DocumentText, ledger: Ledger, formula: Formula, *, inherit: bool) -> GoldFormula:
    complete = ledger.is_complete(formula.pk)
    identifiers = ledger.identifiers(formula)
    if not inherit and not complete:
        # A complete formula names even the identifiers that only inherit: an import takes its list as final.
        entered = {entry.identifier for entry in ledger.entries(formula.pk)}
        identifiers = [identifier for identifier in identifiers if identifier in entered]
    decision = ledger.effective if inherit else ledger.decision
    imported = ledger.imported.get(formula.pk)
    return GoldFormula(
        qid=formula.external_id or f"{text.row.content_hash[:16]}-{formula.fid}",
        title=(imported and imported.title) or text.row.title,
        fid=formula.fid,
        tex=(imported and imported.tex) or formula.tex,
        meanings=tuple(_meaning(text, name, decision(formula.pk, name)) for name in identifiers),
        complete=complete,
        extra=dict(imported.extra) if imported else {},
    )


def gold_as_decided(text: DocumentText, ledger: Ledger, *, inherit: bool) -> tuple[GoldFormula, ...]:
    """Just what people said, with nothing added from the cache of concepts."""
    judged = set(ledger.judged())
    formulae = [formula for formula in text.formulae if formula.pk in judged] if judged else []
    return tuple(_gold_formula(text, ledger, formula, inherit=inherit) for formula in formulae)


def _with_aliases(meaning: Meaning, concepts: Mapping[str, Concept]) -> Meaning:
    def widened(definiens: Definiens) -> Definiens:
        concept = concepts.get(definiens.wikidata)
        names = [concept.label, *concept.aliases] if concept else []
        others = (name for name in names if name not in ("", definiens.text))
        return replace(definiens, aliases=tuple(dict.fromkeys([*definiens.aliases, *others])))

    return replace(meaning, definientia=tuple(map(widened, meaning.definientia)))


def document_gold(
    text: DocumentText, *, sequence: int | None = None, inherit: bool = True
) -> tuple[GoldFormula, ...]:
    """The formulae that are complete or have an entry of their own, today or after change `sequence`.

    With `inherit`, for scoring and training: every identifier, with the document's meaning where it has none
    of its own, and with its items' cached names as aliases. Without, for export: only what an import needs.
    """
    gold = gold_as_decided(text, ledger_of(text.row.pk, sequence), inherit=inherit)
    if not inherit:
        return gold
    concepts = concepts_cached(
        definiens.wikidata for formula in gold for each in formula.meanings for definiens in each.definientia
    )
    return tuple(
        replace(formula, meanings=tuple(_with_aliases(meaning, concepts) for meaning in formula.meanings))
        for formula in gold
    )


def document_meanings(text: DocumentText) -> tuple[Meaning, ...]:
    """The decisions that hold for the whole document."""
    entries = Entry.objects.filter(document=text.row, formula=None, state__in=DECIDED).order_by("pk")
    return tuple(_meaning(text, entry.identifier, entry) for entry in entries)
