"""What other apps write to the gold. An expert's own edits are in editing.py."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from django.db import transaction
from django.db.models import Q

from annotation.corpora.models import Document, Formula
from annotation.corpora.selectors import VISIBLE, DocumentText
from annotation.corpora.services import ROWS_PER_TRANSACTION, batches
from annotation.gold.definientia import Offer, Stored, stored_candidate, stored_definiens, wording
from annotation.gold.log import Step, Writer, writing
from annotation.gold.models import (
    COMPLETENESS,
    MAX_VERSION_NAME,
    CandidateList,
    GoldVersion,
    ImportedFormula,
    State,
)
from annotation.gold.selectors import OWN_QID, corrected_against, gold_sequence, version_find, versions_of
from annotation.text.meanings import Candidate, Definiens, GoldFormula, Meaning
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal

# Each change is a row of the log and a row of the entries.
CHANGES_PER_TRANSACTION = ROWS_PER_TRANSACTION // 2
MAX_EXTERNAL_ID = 100


def _whole_formulae(gold: Sequence[GoldFormula]) -> Iterator[list[GoldFormula]]:
    """Batches that never part a formula's changes, since a second try skips a formula that has any."""
    batch: list[GoldFormula] = []
    size = 0
    for formula in gold:
        batch.append(formula)
        size += len(formula.meanings) + 2
        if size >= CHANGES_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _put_meaning(writer: Writer, text: DocumentText, formula_id: int | None, meaning: Meaning) -> None:
    if meaning.identifier == COMPLETENESS:
        raise Refusal(f"The gold of “{text.row.title}” has a meaning without an identifier.")
    if writer.ledger.statement(formula_id, meaning.identifier) is None:
        definientia = [stored_definiens(text, definiens) for definiens in meaning.definientia]
        writer.put(formula_id, meaning.identifier, meaning.state, definientia)


def _qid_holders(document: Document, gold: Sequence[GoldFormula]) -> dict[str, int]:
    """The formulae of the project that have these ids already."""
    holders = Formula.objects.filter(
        Q(document__state__in=VISIBLE) | Q(document=document),
        document__project=document.project_id,
        external_id__in=[each.qid for each in gold if each.qid],
    )
    return dict(holders.values_list("external_id", "pk"))


def _keep_qid(formula: Formula, qid: str, holders: dict[str, int]) -> None:
    """A run names a formula by its id, so an id that another formula of the project has is not kept."""
    is_free = len(qid) <= MAX_EXTERNAL_ID and holders.setdefault(qid, formula.pk) == formula.pk
    formula.external_id = qid if is_free else ""
    formula.save(update_fields=["external_id"])


def _put_formula(
    writer: Writer, text: DocumentText, formula: Formula, gold: GoldFormula, holders: dict[str, int]
) -> None:
    if formula.pk in writer.ledger.scopes or not (gold.meanings or gold.complete):
        return
    if gold.qid and not OWN_QID.fullmatch(gold.qid):
        _keep_qid(formula, gold.qid, holders)
    ImportedFormula.objects.create(
        formula=formula,
        title=gold.title,
        tex=gold.tex,
        extra=list(gold.extra.items()),
        exhaustive=gold.complete,
    )
    for meaning in gold.meanings:
        _put_meaning(writer, text, formula.pk, meaning)
    if gold.complete:
        writer.put(formula.pk, COMPLETENESS, State.COMPLETE)


def gold_import(
    *,
    text: DocumentText,
    gold: Sequence[GoldFormula],
    meanings: Sequence[Meaning] = (),
    contributor: Contributor,
) -> int:
    """Store what is new, verbatim, and return how many changes that took.

    A formula, or a meaning of the whole document, that has any history is left as it is.
    """
    formulae = {formula.fid: formula for formula in text.formulae} if gold else {}
    for each in gold:
        if each.fid not in formulae:
            raise Refusal(f"The gold names formula {each.fid} of “{text.row.title}”, which has no such fid.")
    changes = 0
    for some_meanings in batches(meanings, CHANGES_PER_TRANSACTION):
        with writing(text.row, Step(contributor, "Imported"), only=()) as writer:
            for meaning in some_meanings:
                _put_meaning(writer, text, None, meaning)
        changes += len(writer.changes)
    for some_formulae in _whole_formulae(gold):
        touched = [formulae[each.fid].pk for each in some_formulae]
        with writing(text.row, Step(contributor, "Imported"), only=touched) as writer:
            holders = _qid_holders(text.row, some_formulae)
            for each in some_formulae:
                _put_formula(writer, text, formulae[each.fid], each, holders)
        changes += len(writer.changes)
    return changes


@transaction.atomic
def version_create(*, project: Project, name: str, author: Contributor) -> GoldVersion:
    """Name the gold as it stands. Giving it the same name again returns the same version."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_VERSION_NAME or not name.isprintable():
        raise Refusal(f"A version's name takes 1 to {MAX_VERSION_NAME} printable characters.")
    project_lock(project.pk)
    sequence = gold_sequence(project)
    if namesake := version_find(project, name):
        if namesake.sequence != sequence:
            raise Refusal(f"There is a version “{namesake.name}” already. Choose another name.")
        return namesake
    return GoldVersion.objects.create(
        project=project,
        name=name,
        sequence=sequence,
        author=author,
        corrected_against=corrected_against(project, sequence),
    )


def _synonym_version(project: Project, author: Contributor) -> GoldVersion:
    taken = {name.casefold() for name in versions_of(project).values_list("name", flat=True)}
    name = next(name for number in count(1) if (name := f"synonyms-{number}") not in taken)
    return version_create(project=project, name=name, author=author)


@transaction.atomic
def synonym_accept(
    *, project: Project, formula: Formula, identifier: str, definiens: str, author: Contributor, run: str
) -> GoldVersion:
    """Add a run's false positive to the identifier's definientia, and make a version that names the run.

    If the gold has the wording already, return the first version that holds it.
    """
    definiens = " ".join(definiens.split())
    if not definiens or identifier == COMPLETENESS:
        raise Refusal("A synonym needs an identifier and a wording.")
    with writing(formula.document, Step(author, f"Accepted as a synonym from {run}")) as writer:
        decision = writer.ledger.effective(formula.pk, identifier)
        known: list[Stored] = decision.definientia if decision else []
        if definiens.casefold() not in {wording(each).casefold() for each in known}:
            synonym = stored_definiens(DocumentText(formula.document), Definiens(definiens))
            writer.put(formula.pk, identifier, State.DEFINED, [*known, synonym])
    if decision and not writer.changes:
        earlier = versions_of(project).filter(sequence__gte=decision.sequence).first()
        return earlier or _synonym_version(project, author)
    version = _synonym_version(project, author)
    version.corrected_against = list(dict.fromkeys([*version.corrected_against, run]))
    version.save(update_fields=["corrected_against"])
    return version


def candidates_replace(
    *, text: DocumentText, candidates: Sequence[Candidate], model: str, version: int
) -> None:
    offers: dict[str, list[Offer]] = defaultdict(list)
    for position, candidate in enumerate(candidates):
        offers[candidate.identifier].append(stored_candidate(text, candidate, position))
    with transaction.atomic():
        # Two workers on one document would otherwise both delete, then both insert.
        project_lock(text.row.project_id)
        CandidateList.objects.filter(document=text.row).delete()
        CandidateList.objects.bulk_create(
            CandidateList(
                document=text.row, identifier=identifier, model=model, version=version, offers=listed
            )
            for identifier, listed in offers.items()
        )
