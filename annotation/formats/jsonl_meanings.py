"""The formulae and identifiers of a document in JSON Lines: gold, document-wide meanings and candidates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from annotation.formats.json_fields import Fields
from annotation.formats.jsonl_labels import origin_of
from annotation.formats.jsonl_lines import Line, Lines
from annotation.formats.records import Record
from annotation.text.documents import Formula, is_formula
from annotation.text.meanings import Candidate, Definiens, Evidence, GoldFormula, Meaning, Place, State
from annotation.text.tex import find_identifiers

MAX_EXTERNAL_ID_LENGTH = 100
MAX_IDENTIFIER_LENGTH = 300
MAX_ITEM_LENGTH = 12


def read_formulae(lines: Lines) -> tuple[Formula, ...]:
    """Those that lines list; a line that lists none gets one for each `$…$` token, numbered on."""
    formulae: dict[int, Formula] = {}
    next_fid = 0
    for line in lines.all:
        for formula in _listed(line) if "formulae" in line.fields else _found(line, next_fid):
            if formulae.setdefault(formula.fid, formula) is not formula:
                raise line.fields.error(f"the fid {formula.fid} is used twice in this document")
            next_fid = max(next_fid, formula.fid + 1)
    return tuple(formulae[fid] for fid in sorted(formulae))


def _found(line: Line, fid: int) -> Iterator[Formula]:
    for index, sentence in enumerate(line.sentences, line.first):
        for token, word in enumerate(sentence.words if "$" in sentence.text else ()):
            if is_formula(word):
                yield Formula(fid, word[1:-1].strip(), index, token)
                fid += 1


def _listed(line: Line) -> Iterator[Formula]:
    taken = set()
    for fields in line.fields.children("formulae"):
        if not line.sentences:
            raise fields.error("a formula needs a line with text")
        token, tex = None, None
        if "token" in fields:
            number = fields.count("token")
            if number >= len(line.tokens) or number in taken:
                raise fields.error('"token" must be an index into the line\'s "tokens", used once')
            taken.add(number)
            start, end = line.tokens[number]
            if not is_formula(line.text[start:end]):
                raise fields.error(f"token {number} is {line.text[start:end]!r}, which is not written $…$")
            token, tex = line.sentences[0].tokens.index((start, end)), line.text[start + 1 : end - 1].strip()
        yield Formula(
            fields.count("fid"),
            fields.text("tex", tex),
            line.first,
            token,
            fields.flag("display"),
            fields.name("external_id", MAX_EXTERNAL_ID_LENGTH),
        )


def with_identifiers(record: Record, lines: Lines) -> Record:
    formulae = {formula.fid: formula for formula in record.document.formulae}
    headers: dict[int, Fields] = {}
    meanings: dict[int | None, dict[str, Meaning]] = defaultdict(dict)
    candidates = []
    for line in lines.all:
        for fields in line.fields.children("formulae"):
            if "gold" in fields:
                headers[fields.count("fid")] = fields.child("gold")
        for fields in line.fields.children("identifiers"):
            fid = fields.count("fid") if "fid" in fields else None
            if fid is not None and fid not in formulae:
                raise fields.error(f"this document has no formula with the fid {fid}")
            if not fields.text("identifier", longest=MAX_IDENTIFIER_LENGTH).strip():
                raise fields.error('"identifier" is empty')
            origin = origin_of(fields, origin_of(line.fields))
            if "score" in fields or origin == "model":
                candidates.append(_candidate(fields, fid, line, lines))
            elif origin == "curated":
                _add_meaning(meanings[fid], fields, line, lines)
            else:
                raise fields.error(
                    'identifiers have no answers; give the entry a "score" or a curated "origin"'
                )
    document_wide = tuple(meanings.pop(None, {}).values())
    gold = []
    for fid, formula in formulae.items():
        if fid in headers or fid in meanings:
            header = headers.get(fid) or replace(lines.all[0].fields, data={})
            gold.append(
                GoldFormula(
                    header.name("qid", MAX_EXTERNAL_ID_LENGTH),
                    header.text("title", record.document.title),
                    fid,
                    header.text("tex", formula.tex),
                    tuple(meanings[fid].values()),
                    header.flag("complete") if fid in headers else _all_decided(formula, meanings[fid]),
                    header.mapping("extra"),
                )
            )
    return replace(record, gold=tuple(gold), meanings=document_wide, candidates=tuple(candidates))


def _all_decided(formula: Formula, meanings: dict[str, Meaning]) -> bool:
    decided = {identifier for identifier, meaning in meanings.items() if meaning.state != "open"}
    return len(decided) == len(meanings) and decided.issuperset(find_identifiers(formula.tex))


def _candidate(fields: Fields, fid: int | None, line: Line, lines: Lines) -> Candidate:
    return Candidate(
        fields.text("identifier"),
        fields.text("definiens"),
        fields.number("score") if "score" in fields else 1.0,
        fid=fid,
        place=_place(fields, "place", line, lines),
        mention=_place(fields, "mention", line, lines),
        link=fields.text("link", ""),
        inferred_from=fields.text("inferred_from", ""),
        wikidata=fields.text("wikidata", "", longest=MAX_ITEM_LENGTH),
    )


def _add_meaning(meanings: dict[str, Meaning], fields: Fields, line: Line, lines: Lines) -> None:
    identifier = fields.text("identifier")
    has_definiens = "definiens" in fields or "wikidata" in fields
    state: State = fields.choice("state", get_args(State), "defined" if has_definiens else "open")
    meaning = meanings.setdefault(identifier, Meaning(identifier, state))
    if meaning.state != state:
        raise fields.error(f"{identifier!r} is both {meaning.state} and {state}")
    if has_definiens:
        place = _place(fields, "place", line, lines)
        evidence: Evidence = fields.choice(
            "evidence", get_args(Evidence), "located" if place else "unrecorded"
        )
        definiens = Definiens(
            fields.text("definiens", ""),
            fields.text("wikidata", "", longest=MAX_ITEM_LENGTH),
            evidence,
            place,
            fields.texts("aliases"),
            fields.flag("joined"),
        )
        meanings[identifier] = replace(meaning, definientia=(*meaning.definientia, definiens))


def _place(entry: Fields, key: str, line: Line, lines: Lines) -> Place | None:
    if key not in entry:
        return None
    fields = entry.child(key)
    if "sentence" in fields:
        line = lines.named_in(fields)
    return line.locate(fields, *line.range(fields))
