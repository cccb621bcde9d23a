"""Meanings that no sentence states, and what speaks for a wording wherever it comes from."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import log

from annotation.text.documents import Formula
from annotation.text.tex import identifier_key
from extraction.identifiers.ranking.cues import Features
from extraction.identifiers.ranking.notation import CONSTANTS, customs_of, letter_of
from extraction.identifiers.ranking.reading import Reading, stem
from extraction.identifiers.ranking.roles import ROLES
from extraction.identifiers.ranking.sightings import Sighting, wordings_of

NEARBY_SENTENCES = 2
MOST_NEARBY = 12
MOST_TERMS = 3
PHRASES_OF_A_SENTENCE = 60
# A sentence's subject begins within this many tokens.
OPENING = 6
# Nouns that speak of the text, and not of what it is about.
_DISCOURSE = frozenset(
    re.split(
        r"\s+",
        """algorithm appendix assumption case citation condition corollary definition eq equation example
        expression fact fig figure following form formula hand identity inequality instance lemma method model
        notation note order paper problem proof property proposition ref relation respect result section sense
        side step table term theorem thing use way word work""",
    )
)
_VAGUE = frozenset({"value", "quantity", "number", "term", "choice", "pair", "type", "symbol", "notation"})


def inferred(reading: Reading, identifier: str, formula: Formula | None, home: int) -> Iterator[Sighting]:
    key = identifier_key(identifier)
    here = reading.roles(identifier, formula)
    for name, role in ROLES.items():
        if name in reading.usual_roles[key]:
            reason = role.reason if name in here else f"{role.reason} in another formula"
            for rank, wording in enumerate(role.wordings):
                features = {
                    f"formula: {name}": 1.0,
                    f"formula: {'here' if name in here else 'elsewhere'}": 1.0,
                    "formula: rank": float(rank),
                }
                yield Sighting(wording, features | presence(reading, wording, home), inferred_from=reason)
    if key in CONSTANTS:
        yield Sighting(
            CONSTANTS[key], {"formula: constant": 1.0}, inferred_from="the constant's usual symbol"
        )
    for custom in customs_of(identifier):
        features = {
            "notation: offered": 1.0,
            "notation: rank": log(1 + custom.rank),
            "notation: field": reading.fields[custom.field],
            "notation: dressed": float(key != letter_of(identifier)),
        }
        reason = f"the letter's usual meaning in {custom.field}"
        yield Sighting(
            custom.wording, features | presence(reading, custom.wording, home), inferred_from=reason
        )
    is_subject = reading.is_subject(identifier, formula)
    yield from _from_headings(reading, identifier, home, is_subject)
    yield from _from_nearby(reading, identifier, home, is_subject)
    for term in reading.terms_by_initial.get(_initial_and_subscript(identifier)[0], [])[:MOST_TERMS]:
        features = {"initials: frequent term": 1.0} | presence(reading, term, home)
        yield Sighting(term, features, inferred_from="its initial, and a frequent term of the document")


def presence(reading: Reading, wording: str, home: int) -> Features:
    distance = reading.distance(wording, home)
    if distance is None:
        return {"presence: absent": 1.0}
    return {"presence: nearness": 1 / (1 + distance / 3)}


def _from_headings(reading: Reading, identifier: str, home: int, is_subject: bool) -> Iterator[Sighting]:
    """An article's first equation tends to define what its title names."""
    document = reading.document
    section = document.sentences[home].section
    headings = {"title": document.title, "heading": "" if section is None else document.sections[section]}
    for kind, heading in headings.items():
        wording = re.sub(r"\s*\([^()]*\)$", "", heading).strip()
        if 0 < len(wording.split()) <= 4 and (is_subject or _abbreviates(identifier, stem(wording))):
            features = {f"topic: {kind}": 1.0, "topic: subject": float(is_subject)}
            features["topic: depth"] = log(1 + home) if kind == "title" else 0.0
            yield Sighting(wording, features, inferred_from=f"the {kind}")


def _from_nearby(reading: Reading, identifier: str, home: int, is_subject: bool) -> Iterator[Sighting]:
    """Phrases around the formula that its letter abbreviates, or that lead up to its left side."""
    found = []
    for distance in sorted(range(-NEARBY_SENTENCES, NEARBY_SENTENCES + 1), key=abs):
        if not (passage := reading.passages.get(home + distance)):
            continue
        for naming in passage.namings[:PHRASES_OF_A_SENTENCE]:
            if naming.kind == "described":
                continue
            features = {"topic: nearby": 1.0, "topic: distance": abs(distance), f"phrase: {naming.kind}": 1.0}
            if _abbreviates(identifier, stem(naming.phrase.text)):
                reason = "its initial, and words near the formula"
            elif is_subject and distance == -1 and naming.phrase.start < OPENING:
                reason = "the sentence before the formula"
                features["topic: subject"] = 1.0
            else:
                continue
            found += [replace(each, inferred_from=reason) for each in wordings_of(passage, naming, features)]
    yield from found[:MOST_NEARBY]


@lru_cache(maxsize=4096)
def _initial_and_subscript(identifier: str) -> tuple[str, str]:
    letter = letter_of(identifier).removeprefix("\\").lower()
    subscript = re.sub("[^a-z]", "", identifier_key(identifier).partition("_")[2].lower())
    return letter[:1], subscript


def _abbreviates(identifier: str, words: str) -> bool:
    initial = _initial_and_subscript(identifier)[0]
    return bool(words) and initial in (words[0], _head(words)[0])


def _head(words: str) -> str:
    return re.split(" (?:of|in|for|at|between|to|from|with|on|that) ", words)[0].rpartition(" ")[2]


def wording_features(reading: Reading, identifier: str, wording: str) -> Features:
    words = stem(wording)
    if not words:
        return {"wording: discourse": 1.0}
    found = dict.fromkeys(_facts(reading, identifier, words), 1.0)
    found["wording: frequency"] = log(1 + len(reading.standing(wording)))
    found["wording: as a whole phrase"] = log(1 + reading.terms[wording.lower()])
    return found


def _facts(reading: Reading, identifier: str, words: str) -> Iterator[str]:
    head, parts = _head(words), words.split()
    yield f"wording: length {min(len(parts), 5)}"
    yield f"words: head {head}"
    if len(parts) == 1:
        yield f"words: only {head}"
    if head in _DISCOURSE:
        yield "wording: discourse"
    if words in _VAGUE:
        yield "wording: vague"
    if words in reading.linked:
        yield "wording: linked somewhere"
    if owners := reading.owners.get(words):
        yield f"owners: {'this letter' if letter_of(identifier) in owners else 'other letters'}"
    if words == stem(reading.document.title):
        yield "topic: is the title"
    initial, subscript = _initial_and_subscript(identifier)
    alphabet = "Greek" if letter_of(identifier).startswith("\\") else "Latin"
    if initial == head[0]:
        yield f"initials: {alphabet} head"
    elif any(part[0] == initial for part in parts):
        yield f"initials: {alphabet} modifier"
    others = [part for part in parts if part != head]
    if subscript and (
        any(part.startswith(subscript) for part in others) or subscript in "".join(part[0] for part in others)
    ):
        yield "initials: subscript"
    customs = {stem(custom.wording) for custom in customs_of(identifier)}
    if words in customs:
        yield "notation: agrees"
    elif head in map(_head, customs):
        yield "notation: head agrees"
    roles = reading.usual_roles[identifier_key(identifier)]
    if any(head == _head(wording) for name in roles for wording in ROLES[name].wordings):
        yield "formula: agrees"
