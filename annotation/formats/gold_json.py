"""The gold.json of Schubotz et al.: a list of formulae, each with the definientia of its identifiers."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotation.formats.decoding import decode
from annotation.formats.problems import InputError, ignore
from annotation.text.meanings import Definiens, GoldFormula, Meaning, RunRow

_QID = re.compile(r"Q[1-9]\d*", re.IGNORECASE)
_BEFORE_ENTRY = re.compile(r"\s*[\[,]\s*")
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_OWN_KEYS = ("qID", "fid", "math_inputtex", "title", "complete")


def read_gold(data: bytes, source: str) -> tuple[GoldFormula, ...]:
    """Strings stay verbatim. An identifier with an empty list has no meaning."""
    formulae: dict[str, GoldFormula] = {}
    for line, entry in _entries(decode(data, source, ignore), source):
        try:
            formula = _formula(entry)
        except ValueError as error:
            raise InputError(source, line, str(error)) from error
        if formulae.setdefault(formula.qid, formula) is not formula:
            raise InputError(source, line, f"an earlier formula has the qID {formula.qid} too")
    return tuple(formulae.values())


def write_gold(formulae: Iterable[GoldFormula]) -> str:
    """Open and struck identifiers are left out, and a formula that is not complete says so."""
    entries = [
        {
            "definitions": {
                meaning.identifier: _written(meaning.definientia if meaning.state == "defined" else ())
                for meaning in formula.meanings
                if meaning.state in ("defined", "meaningless")
            },
            "formula": {
                "qID": formula.qid,
                **{key: value for key, value in formula.extra.items() if key not in _OWN_KEYS},
                "fid": str(formula.fid),
                "math_inputtex": formula.tex,
                "title": formula.title,
                **({} if formula.complete else {"complete": False}),
            },
        }
        for formula in formulae
    ]
    return json.dumps(entries, ensure_ascii=False, indent=2) + "\n"


def with_aliases(gold: Sequence[GoldFormula], alias_gold: Sequence[GoldFormula]) -> tuple[GoldFormula, ...]:
    """Give each Wikidata item the other names that gold_with_alias.json lists under its QID."""
    names: dict[str, list[str]] = {}
    labels = {(entry.wikidata, entry.text) for entry in _items(gold)}
    for entry in _items(alias_gold):
        if (entry.wikidata, entry.text) not in labels:
            names.setdefault(entry.wikidata, []).extend(map(str.strip, entry.text.split(" , ")))

    def named(entry: Definiens) -> Definiens:
        aliases = filter(None, [*entry.aliases, *names.get(entry.wikidata, ())])
        return replace(entry, aliases=tuple(dict.fromkeys(aliases)))

    return tuple(
        replace(
            formula,
            meanings=tuple(
                replace(meaning, definientia=tuple(map(named, meaning.definientia)))
                for meaning in formula.meanings
            ),
        )
        for formula in gold
    )


def gold_rows(formulae: Iterable[GoldFormula]) -> list[RunRow]:
    """The gold as a run, with a row for each definiens. Against the same gold it makes no mistake."""
    rows = (
        RunRow(formula.qid, formula.title, meaning.identifier, wording(entry) or entry.wikidata)
        for formula in formulae
        for meaning in formula.meanings
        if meaning.state == "defined"
        for entry in meaning.definientia
    )
    return list(dict.fromkeys(rows))


def wording(definiens: Definiens) -> str:
    """The words that name the meaning. A Wikidata label loses the description in its final parentheses."""
    text = definiens.text.strip()
    if definiens.wikidata and text.endswith(")"):
        depth = 0
        for index in reversed(range(len(text))):
            depth += (text[index] == ")") - (text[index] == "(")
            if depth == 0:
                return text[:index].strip()
    return text


def _items(formulae: Sequence[GoldFormula]) -> list[Definiens]:
    meanings = (meaning for formula in formulae for meaning in formula.meanings)
    return [entry for meaning in meanings for entry in meaning.definientia if entry.wikidata]


def _entries(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each member of the list, with the line where it begins."""
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(source, error.lineno, f"not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(source, None, "the JSON is nested too deeply, or has an endless number") from error
    if not isinstance(whole, list):
        raise InputError(source, 1, "gold.json is a list of formulae, so it begins with [")
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, position = 1, 0, 0
    while whole and (gap := _BEFORE_ENTRY.match(text, position)):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            entry, position = decoder.raw_decode(text, counted)
        except (RecursionError, ValueError) as error:
            raise InputError(source, line, str(error)) from error
        yield line, entry


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'the key "{key}" stands twice in one object')
    return members


def _formula(entry: Any) -> GoldFormula:
    if not isinstance(entry, dict) or not all(
        isinstance(entry.get(key), dict) for key in ("formula", "definitions")
    ):
        raise ValueError('each entry needs the two objects "formula" and "definitions"')
    about = entry["formula"]
    qid, fid, title = (_field(about, key).strip() for key in ("qID", "fid", "title"))
    if not (qid and title):
        raise ValueError('a formula\'s "qID" and "title" cannot be empty')
    if not re.fullmatch(r"[0-9]{1,9}", fid):
        raise ValueError(f'the "fid" of formula {qid} must be a whole number from 0, not "{fid}"')
    if not isinstance(complete := about.get("complete", True), bool):
        raise ValueError(f'"complete" of formula {qid} must be true or false')
    meanings = tuple(_meaning(_text(name), listed) for name, listed in entry["definitions"].items())
    extra = {key: value for key, value in about.items() if key not in _OWN_KEYS}
    return GoldFormula(qid, title, int(fid), _field(about, "math_inputtex"), meanings, complete, extra)


def _field(about: Mapping[str, Any], key: str) -> str:
    value = about.get(key)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f'the formula needs "{key}", as text')
    return _text(str(value))


def _text(value: str) -> str:
    if _NOT_TEXT.search(value):
        raise ValueError(f"{value!a} holds a NUL or half of a surrogate pair")
    return value


def _meaning(identifier: str, listed: Any) -> Meaning:
    if not identifier.strip():
        raise ValueError("an identifier is empty")
    if not isinstance(listed, list):
        raise ValueError(f"the definientia of {identifier} must be a list")
    definientia = []
    for entry in listed:
        if isinstance(entry, str) and entry.strip():
            definientia.append(Definiens(_text(entry)))
        elif isinstance(entry, dict) and entry and all(map(_is_item, entry.items())):
            definientia += [
                Definiens(_text(label), qid.upper(), joined=index > 0)
                for index, (qid, label) in enumerate(entry.items())
            ]
        else:
            raise ValueError(
                f'a definiens of {identifier} must be words, or an item such as {{"Q1": "label"}}'
            )
    return Meaning(identifier, "defined" if definientia else "meaningless", tuple(definientia))


def _is_item(pair: tuple[str, Any]) -> bool:
    return bool(_QID.fullmatch(pair[0])) and isinstance(pair[1], str)


def _written(definientia: Sequence[Definiens]) -> list[str | dict[str, str]]:
    entries: list[str | dict[str, str]] = []
    for entry in definientia:
        last = entries[-1] if entries else None
        if not entry.wikidata:
            entries.append(entry.text)
        elif entry.joined and isinstance(last, dict) and entry.wikidata not in last:
            last[entry.wikidata] = entry.text
        else:
            entries.append({entry.wikidata: entry.text})
    return entries
