"""Formulae as the API shows them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from annotation.corpora import models
from annotation.gold.definientia import Offer
from annotation.gold.ledger import Ledger, ledgers
from annotation.gold.models import DECIDED, CandidateList, State
from annotation.gold.offers import Offers
from annotation.gold.selectors import gold_sequence
from annotation.gold.sheet import MOST_CANDIDATES
from annotation.gold.wire import MAX_DEFINIENTIA, MAX_TEXT
from annotation.text.meanings import Evidence
from defreview.accounts.models import Project
from defreview.api_shapes import Given, Shown, Stretch, one_of

MeaningState = Annotated[str, one_of(state.value for state in (State.OPEN, *DECIDED))]
PLACE = "Its start and end in the document: a sentence's `start` plus offsets in that sentence."


class Definiens(Given):
    """What an identifier stands for: words, a Wikidata item or both."""

    text: str = Field("", max_length=MAX_TEXT)
    wikidata: str = Field("", description="A QID, such as `Q11423`.")
    evidence: Evidence = "unrecorded"
    place: Stretch | None = Field(None, description=PLACE)
    aliases: list[Annotated[str, Field(max_length=MAX_TEXT)]] = Field([], max_length=MAX_DEFINIENTIA)


class Candidate(Shown):
    """A meaning that the live model offers."""

    text: str
    wikidata: str
    place: Stretch | None = Field(description=PLACE)
    score: float
    answer: bool = Field(description="The model stands by it. The others only fill the list.")
    inferred_from: str = Field(
        "", description="Where it comes from, in words. Empty if it was read in the text."
    )


class Identifier(Shown):
    identifier: str = Field(description="In TeX, such as `x_{i}`.")
    state: MeaningState
    shared: bool = Field(description="The decision is the whole document's, and not the formula's own.")
    definientia: list[Definiens]
    candidates: list[Candidate] = Field(description="The best first.")


class Formula(Shown):
    id: int
    document: int
    fid: int = Field(description="Its position among the document's formulae, from 0.")
    sentence: str
    tex: str
    complete: bool = Field(description="Only complete formulae are scored.")
    identifiers: list[Identifier]
    revision: int = Field(description="How far the gold's log had come. An edit gives it as its `base`.")


def definiens_shown(stored: dict[str, object]) -> Definiens:
    # Unchecked, since an imported one may be longer than an edit's.
    return Definiens.model_construct(None, **{name: stored[name] for name in Definiens.model_fields})


def _candidate(offer: Offer) -> Candidate:
    return Candidate.model_validate({**offer, "text": offer["definiens"]})


def _identifier(name: str, formula: models.Formula, ledger: Ledger, offers: Offers) -> Identifier:
    decision = ledger.effective(formula.pk, name)
    return Identifier(
        identifier=name,
        state=str(decision.state if decision else State.OPEN),
        shared=decision is not None and decision.formula_id is None,
        definientia=[definiens_shown(each) for each in decision.definientia] if decision else [],
        candidates=[_candidate(offer) for offer in offers.ranked(name, formula.fid)[:MOST_CANDIDATES]],
    )


def formulae_shown(project: Project, formulae: Sequence[models.Formula]) -> list[Formula]:
    """In four queries."""
    # Read first: a change that slips in afterwards then counts as not seen.
    revision = gold_sequence(project)
    documents = {formula.document_id for formula in formulae}
    gold, lists = ledgers(documents), defaultdict(list)
    for each in CandidateList.objects.filter(document__in=documents).order_by("pk"):
        lists[each.document_id].append(each)
    offers = {document: Offers(lists[document]) for document in documents}
    return [
        Formula(
            id=row.pk,
            document=row.document_id,
            fid=row.fid,
            sentence=row.sentence.public_id,
            tex=row.tex,
            complete=gold[row.document_id].is_complete(row.pk),
            identifiers=[
                _identifier(name, row, gold[row.document_id], offers[row.document_id])
                for name in gold[row.document_id].identifiers(row)
            ],
            revision=revision,
        )
        for row in formulae
    ]
