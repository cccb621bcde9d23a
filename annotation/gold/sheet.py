"""A formula as the Gold screen's script gets it."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotation.corpora.models import Formula
from annotation.gold.definientia import Offer, Stored, wording
from annotation.gold.evidence import Evidence
from annotation.gold.ledger import Ledger, ledger_of
from annotation.gold.models import CandidateList, Concept, State, Statement
from annotation.gold.offers import Offers
from annotation.gold.selectors import concepts_cached, gold_sequence
from annotation.text.documents import is_formula
from annotation.text.tex import identifier_key, locate_identifiers

Json = dict[str, Any]
# One for each digit.
MOST_CANDIDATES = 9
MOST_FROM_OTHER_FORMULAE = 3


def concept_json(concept: Concept) -> Json:
    return {
        "qid": concept.qid,
        "label": concept.label,
        "description": concept.description,
        "aliases": concept.aliases,
    }


def _decision_json(decision: Statement | None) -> Json | None:
    return {"state": decision.state, "definientia": decision.definientia} if decision else None


def decisions_json(formula: Formula, ledger: Ledger) -> Json:
    """What edits change of a sheet. Rows that are not `listed` are in the TeX, but not in the gold."""
    listed = ledger.identifiers(formula)
    spelt = {identifier_key(identifier) for identifier in listed}
    unlisted = [identifier for identifier in formula.identifiers if identifier_key(identifier) not in spelt]
    rows = [
        {
            "identifier": identifier,
            "listed": identifier in listed,
            "own": _decision_json(ledger.decision(formula.pk, identifier)),
            "shared": _decision_json(ledger.decision(None, identifier)),
        }
        for identifier in [*listed, *unlisted]
    ]
    return {"complete": ledger.is_complete(formula.pk), "rows": rows}


def _candidate(offer: Offer) -> Json:
    source = offer.get("inferred_from", "")
    definiens = Stored(
        text=offer["definiens"],
        wikidata=offer["wikidata"],
        label="",
        evidence="located" if offer["place"] and not source else "inferred",
        place=offer["place"],
        aliases=[],
        joined=False,
    )
    return {
        "definiens": definiens,
        "score": offer["score"],
        "answer": offer["answer"],
        "link": offer["link"],
        "inferred_from": source,
    }


def _from_other_formulae(
    formula: Formula, identifier: str, ledger: Ledger, fids: Mapping[int, int]
) -> Iterator[Json]:
    """What people have decided for the identifier elsewhere in the document, the nearest first."""
    others = [pk for pk in ledger.judged() if pk != formula.pk]
    for pk in sorted(others, key=lambda pk: abs(fids[pk] - formula.fid)):
        decision = ledger.decision(pk, identifier)
        if decision and decision.state == State.DEFINED:
            for definiens in decision.definientia:
                yield {"definiens": definiens | {"joined": False}, "answer": True, "fid": fids[pk]}


def _distinct(candidates: list[Json]) -> list[Json]:
    found: dict[str, Json] = {}
    for candidate in candidates:
        definiens = candidate["definiens"]
        found.setdefault(wording(definiens).casefold() or definiens["wikidata"], candidate)
    return list(found.values())


def _definientia(row: Json) -> list[Stored]:
    decided = [each for scope in ("own", "shared") if row[scope] for each in row[scope]["definientia"]]
    return decided + [candidate["definiens"] for candidate in row["candidates"]]


def _tex_pieces(tex: str, identifiers: list[str]) -> list[list[str | None]]:
    """The TeX cut into pieces, each with the row that it shows, if any."""
    spelt = {identifier_key(identifier): identifier for identifier in identifiers}
    pieces: list[list[str | None]] = []
    done = 0
    for found, (start, end) in sorted(locate_identifiers(tex), key=lambda occurrence: occurrence[1]):
        if identifier := found if found in identifiers else spelt.get(identifier_key(found)):
            pieces += [[tex[done:start], None], [tex[start:end], identifier]]
            done = end
    return [*pieces, [tex[done:], None]]


def _offers_for(formula: Formula, keys: set[str]) -> Offers:
    """Only these identifiers' lists are read: all of a long paper's take megabytes."""
    lists = CandidateList.objects.filter(document=formula.document)
    wanted = [pk for pk, name in lists.values_list("pk", "identifier") if identifier_key(name) in keys]
    return Offers(lists.filter(pk__in=wanted))


def sheet_json(formula: Formula) -> Json:
    document = formula.document
    # Read first: a change that slips in afterwards then counts as not seen.
    seen = gold_sequence(document.project)
    ledger = ledger_of(document.pk)
    fids = dict(document.formulae.values_list("pk", "fid"))
    decisions = decisions_json(formula, ledger)
    rows = decisions["rows"]
    offers = _offers_for(formula, {identifier_key(row["identifier"]) for row in rows})
    for row in rows:
        decided = _distinct(list(_from_other_formulae(formula, row["identifier"], ledger, fids)))
        proposed = map(_candidate, offers.ranked(row["identifier"], formula.fid))
        row["candidates"] = _distinct([*decided[:MOST_FROM_OTHER_FORMULAE], *proposed])[:MOST_CANDIDATES]
    places = {
        row["identifier"]: [each["place"][0] for each in _definientia(row) if each["place"]] for row in rows
    }
    evidence = Evidence(formula, places)
    for row in rows:
        row["evidence"] = evidence.of(row["identifier"])
    identifiers = [row["identifier"] for row in rows]
    sentences = evidence.sentences()
    for token in (token for sentence in sentences.values() for token in sentence["tokens"]):
        if is_formula(token["text"]):
            token["pieces"] = _tex_pieces(token["text"][1:-1], identifiers)
    concepts = concepts_cached(each["wikidata"] for row in rows for each in _definientia(row))
    return decisions | {
        "formula": formula.pk,
        "fid": formula.fid,
        "title": document.title,
        "pieces": _tex_pieces(formula.tex, identifiers),
        "seen": seen,
        "model": offers.model,
        "sentences": sentences,
        "concepts": {qid: concept_json(concept) for qid, concept in concepts.items()},
    }
