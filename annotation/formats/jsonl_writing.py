"""Writes a record as JSON Lines. Keys that hold their default are left out."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from annotation.formats.records import Record
from annotation.text.documents import Document, Formula, is_formula
from annotation.text.meanings import Candidate, GoldFormula, Meaning, Place

Json = dict[str, Any]

# JSON lets these stand in a string, but many programs take them for line ends.
_LINE_SEPARATORS = re.compile("[\x85\u2028\u2029]")


def write_record(record: Record) -> Iterator[str]:
    """One line per sentence, with its newline. Of the candidates, only the model's answers are written."""
    document = record.document
    gold = {formula.fid: formula for formula in record.gold}
    formulae = defaultdict(list)
    for formula in document.formulae:
        formulae[formula.sentence].append(_formula(formula, gold.get(formula.fid), document))
    identifiers = _identifiers(record)
    section_counts = Counter(document.sections)
    for index, sentence in enumerate(document.sentences):
        row = _present(id=sentence.id) | {"document": document.title}
        labelling = record.labellings.get(index)
        entries = identifiers.get(index, [])
        if labelling:
            row |= {"origin": labelling.origin} | _present(author=labelling.author)
            if labelling.confidence is not None:
                row["confidence"] = labelling.confidence
        elif entries:
            row["origin"] = "model" if all("score" in entry for entry in entries) else "curated"
        row["text"] = sentence.text
        if labelling:
            row |= labelling.labels.to_json()
        if entries:
            own_origin = {} if row["origin"] == "curated" else {"origin": "curated"}
            row["identifiers"] = [entry if "score" in entry else entry | own_origin for entry in entries]
        row |= {"tokens": sentence.tokens, "paragraph": sentence.paragraph}
        if sentence.section is not None:
            title = document.sections[sentence.section]
            row["section"] = title if section_counts[title] == 1 else sentence.section
        if index in formulae or ("$" in sentence.text and any(map(is_formula, sentence.words))):
            row["formulae"] = formulae[index]
        marks = [
            {"start": mark.start, "end": mark.end, "kind": mark.kind} | _present(target=mark.target)
            for mark in sentence.marks
        ]
        row |= _present(marks=marks, excluded=sentence.excluded, metadata=dict(sentence.metadata))
        if index == 0:
            row["document_start"] = _present(
                sections=document.sections, collection=document.collection, metadata=dict(document.metadata)
            )
        line = json.dumps(row, ensure_ascii=False, allow_nan=False)
        yield _LINE_SEPARATORS.sub(lambda sign: f"\\u{ord(sign[0]):04x}", line) + "\n"


def _present(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value}


def _formula(formula: Formula, gold: GoldFormula | None, document: Document) -> Json:
    entry: Json = {"fid": formula.fid, "tex": formula.tex, "token": formula.token}
    entry |= _present(display=formula.display, external_id=formula.external_id)
    if gold:
        entry["gold"] = _present(qid=gold.qid, complete=gold.complete, extra=dict(gold.extra))
        if gold.title != document.title:
            entry["gold"]["title"] = gold.title
        if gold.tex != formula.tex:
            entry["gold"]["tex"] = gold.tex
    return entry


def _identifiers(record: Record) -> dict[int, list[Json]]:
    """The `identifiers` of each sentence that has some."""
    document = record.document
    homes = {formula.fid: formula.sentence for formula in document.formulae}
    entries: dict[int, list[Json]] = defaultdict(list)
    for meaning in record.meanings:
        entries[0] += _meaning(meaning, None, 0, document)
    for formula in record.gold:
        home = homes[formula.fid]
        for meaning in formula.meanings:
            entries[home] += _meaning(meaning, formula.fid, home, document)
    for candidate in record.candidates:
        if candidate.answer:
            place = candidate.mention or candidate.place
            home = homes[candidate.fid] if candidate.fid is not None else place.sentence if place else 0
            entries[home].append(_candidate(candidate, home, document))
    return entries


def _meaning(meaning: Meaning, fid: int | None, home: int, document: Document) -> list[Json]:
    subject: Json = {"identifier": meaning.identifier, "fid": fid}
    if meaning.state != "defined" or not meaning.definientia:
        subject["state"] = meaning.state
    return [
        subject
        | {"definiens": definiens.text}
        | _present(
            wikidata=definiens.wikidata,
            evidence=definiens.evidence if definiens.place or definiens.evidence != "unrecorded" else None,
            place=_place(definiens.place, home, document),
            aliases=definiens.aliases,
            joined=definiens.joined,
        )
        for definiens in meaning.definientia
    ] or [subject]


def _candidate(candidate: Candidate, home: int, document: Document) -> Json:
    return (
        {"identifier": candidate.identifier, "fid": candidate.fid, "definiens": candidate.definiens}
        | _present(wikidata=candidate.wikidata)
        | {"score": float(candidate.score)}
        | _present(
            place=_place(candidate.place, home, document),
            mention=_place(candidate.mention, home, document),
            link=candidate.link,
            inferred_from=candidate.inferred_from,
        )
    )


def _place(place: Place | None, home: int, document: Document) -> Json | None:
    if place is None:
        return None
    offsets: Json = {"start": place.start, "end": place.end}
    if place.sentence == home:
        return offsets
    return {"sentence": document.sentences[place.sentence].id or place.sentence} | offsets
