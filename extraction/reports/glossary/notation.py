"""A document's identifiers with their meanings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotation.corpora.folding import fold
from annotation.corpora.models import Document, Formula
from annotation.corpora.selectors import DocumentText, documents_in_use, read_steadily
from annotation.gold.definientia import Offer, wording
from annotation.gold.ledger import Ledger, ledger_of
from annotation.gold.models import CandidateList, State, Statement
from annotation.gold.models import Entry as GoldEntry
from annotation.gold.notation import MOST_SUGGESTIONS
from annotation.text.documents import is_formula
from annotation.text.tex import identifier_key, normalise_identifier
from defreview.accounts.access import Access
from defreview.accounts.models import Project
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.visibility import pairs_in_use

CONFIRMED, SUGGESTED, INFERRED = "confirmed", "suggested", "inferred"


@dataclass(frozen=True)
class Meaning:
    """An inferred one is a model's answer that the text does not state; `source` says where it is from."""

    text: str
    status: str
    wikidata: str = ""
    source: str = ""
    sentence: int | None = None


@dataclass
class Symbol:
    """`name` is TeX, except for a symbol that the text does not set as a formula."""

    name: str
    is_tex: bool
    formulae: list[Formula]
    meanings: list[Meaning]
    is_meaningless: bool = False


def _symbol_pairs(project: Project, access: Access | None) -> QuerySet[Pair]:
    return pairs_in_use(project, access).filter(is_symbol=True)


def documents_with_notation(project: Project, access: Access | None = None) -> QuerySet[Document]:
    here = {"document": OuterRef("pk")}
    return documents_in_use(project).filter(
        Exists(Formula.objects.filter(**here).exclude(identifiers=[]))
        | Exists(GoldEntry.objects.filter(**here, state=State.DEFINED))
        | Q(pk__in=_symbol_pairs(project, access).values("document"))
    )


def _sentence_at(text: DocumentText, place: Sequence[int] | None) -> int | None:
    return text.sentences[text.place(*place).sentence].pk if place else None


def _confirmed(text: DocumentText, decisions: Iterable[Statement]) -> Iterator[Meaning]:
    for decision in decisions:
        for each in decision.definientia if decision.state == State.DEFINED else ():
            words = wording(each) or each["wikidata"]
            yield Meaning(words, CONFIRMED, each["wikidata"], sentence=_sentence_at(text, each["place"]))


def _answers(text: DocumentText, offers: Iterable[Offer]) -> Iterator[Meaning]:
    for offer in sorted((offer for offer in offers if offer["answer"]), key=lambda offer: -offer["score"]):
        source = offer.get("inferred_from", "")
        status = INFERRED if source else SUGGESTED
        yield Meaning(
            offer["definiens"], status, offer["wikidata"], source, _sentence_at(text, offer["place"])
        )


def _settled(meanings: Sequence[Meaning]) -> list[Meaning]:
    """Each wording once: the confirmed ones, or else the first few."""
    confirmed = [meaning for meaning in meanings if meaning.status == CONFIRMED]
    distinct: dict[str, Meaning] = {}
    for meaning in confirmed or meanings:
        distinct.setdefault(fold(meaning.text), meaning)
    return list(distinct.values())[: None if confirmed else MOST_SUGGESTIONS]


def _uses(text: DocumentText, ledger: Ledger) -> Iterator[tuple[str, Formula | None, Statement | None]]:
    for formula in text.formulae:
        for identifier in ledger.identifiers(formula):
            yield identifier, formula, ledger.effective(formula.pk, identifier)
    for statement in ledger.entries(None):
        yield statement.identifier, None, ledger.decision(None, statement.identifier)


def _table(text: DocumentText, pairs: Sequence[Pair]) -> list[Symbol]:
    symbols: dict[str, Symbol] = {}
    decided: dict[str, list[Statement | None]] = defaultdict(list)
    struck = set()
    for identifier, formula, decision in _uses(text, ledger_of(text.row.pk)):
        key = identifier_key(identifier)
        if decision and decision.state == State.STRUCK:
            struck.add(key)
            continue
        symbol = symbols.setdefault(key, Symbol(identifier, True, [], []))
        symbol.formulae += [formula] if formula and formula not in symbol.formulae[-1:] else []
        decided[key].append(decision)

    offers: dict[str, list[Offer]] = defaultdict(list)
    for each in CandidateList.objects.filter(document=text.row):
        offers[identifier_key(each.identifier)] += each.offers
    for key, symbol in symbols.items():
        symbol.meanings = list(_confirmed(text, filter(None, decided[key])))
        # Where every use is decided, the model has nothing to add.
        symbol.is_meaningless = all(decided[key]) and not symbol.meanings
        symbol.meanings += _answers(text, offers[key])
    # Prose may have lost the lowering of an index: "ui" is u_{i}.
    flattened = {key.replace("_", ""): key for key in symbols}
    for pair in pairs:
        key = identifier_key(normalise_identifier(pair.spelling))
        key = key if key in symbols else flattened.get(key, key)
        if key in symbols or key not in struck:
            is_tex = is_formula(pair.spelling)
            new = Symbol(pair.spelling[1:-1] if is_tex else pair.spelling, is_tex, [], [])
            status = CONFIRMED if pair.is_confirmed else SUGGESTED
            symbols.setdefault(key, new).meanings.append(
                Meaning(pair.text, status, sentence=pair.sentence_id)
            )
    for symbol in symbols.values():
        symbol.meanings = [] if symbol.is_meaningless else _settled(symbol.meanings)
    return list(symbols.values())


def notation_of(document: Document, access: Access | None = None) -> list[Symbol]:
    """The identifiers of its formulae as they first appear, then the symbols that only its prose defines."""
    pairs = (
        _symbol_pairs(document.project, access).filter(document=document).order_by("sentence__start", "rank")
    )
    return read_steadily(document, lambda text: _table(text, list(pairs)))


def notation_counts(access: Access, ids: Sequence[int]) -> list[tuple[Document, int, int, int]]:
    """Each document with the number of its formulae, confirmed identifiers and symbols defined in prose."""

    def per_document(rows: QuerySet[Any], field: str) -> dict[int, int]:
        counted = rows.filter(document__in=ids).values_list("document").annotate(Count(field, distinct=True))
        return defaultdict(int, counted)

    documents = documents_in_use(access.project).defer("sections").in_bulk(ids)
    formulae = per_document(Formula.objects.all(), "pk")
    confirmed = per_document(GoldEntry.objects.filter(state=State.DEFINED), "identifier")
    in_prose = per_document(_symbol_pairs(access.project, access), "spelling")
    return [(documents[pk], formulae[pk], confirmed[pk], in_prose[pk]) for pk in ids if pk in documents]
