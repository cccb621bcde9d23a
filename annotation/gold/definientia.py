"""Definientia and candidates as they are stored.

Their places are offsets in the document, which stay true when sentences are split or joined.
"""

from typing import NotRequired, TypedDict

from annotation.corpora.selectors import DocumentText
from annotation.formats import gold_json
from annotation.text.meanings import Candidate, Definiens, Evidence, Place


class Stored(TypedDict):
    """`label` is what the item was called when it was linked, by which a later relabelling is noticed."""

    text: str
    wikidata: str
    label: str
    evidence: Evidence
    place: list[int] | None
    aliases: list[str]
    joined: bool


class Offer(TypedDict):
    """`position` is the candidate's place among all that the model gave for the document."""

    position: int
    definiens: str
    score: float
    answer: bool
    fid: int | None
    place: list[int] | None
    mention: list[int] | None
    link: str
    wikidata: str
    # Lists that an earlier release stored lack it.
    inferred_from: NotRequired[str]


def wording(definiens: Stored) -> str:
    """The words that name the meaning: the text without stray spaces or an item's description."""
    return " ".join(gold_json.wording(Definiens(definiens["text"], definiens["wikidata"])).split())


def _offsets(text: DocumentText, place: Place | None) -> list[int] | None:
    return list(text.offsets(place)) if place else None


def _place(text: DocumentText, offsets: list[int] | None) -> Place | None:
    return text.place(*offsets) if offsets else None


def stored_definiens(text: DocumentText, definiens: Definiens) -> Stored:
    stored = Stored(
        text=definiens.text,
        wikidata=definiens.wikidata,
        label="",
        evidence=definiens.evidence,
        place=_offsets(text, definiens.place),
        aliases=list(definiens.aliases),
        joined=definiens.joined,
    )
    if definiens.wikidata:
        stored["label"] = wording(stored)
    return stored


def pure_definiens(text: DocumentText, stored: Stored) -> Definiens:
    return Definiens(
        text=stored["text"],
        wikidata=stored["wikidata"],
        evidence=stored["evidence"],
        place=_place(text, stored["place"]),
        aliases=tuple(stored["aliases"]),
        joined=stored["joined"],
    )


def stored_candidate(text: DocumentText, candidate: Candidate, position: int) -> Offer:
    return Offer(
        position=position,
        definiens=candidate.definiens,
        score=float(candidate.score),
        answer=bool(candidate.answer),
        fid=candidate.fid,
        place=_offsets(text, candidate.place),
        mention=_offsets(text, candidate.mention),
        link=candidate.link,
        wikidata=candidate.wikidata,
        inferred_from=candidate.inferred_from,
    )
