"""Where prose speaks of an identifier: in a formula, in markup such as italics, or as a bare letter."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from annotation.text import tex_symbols as symbols
from annotation.text.documents import MarkKind, Sentence, is_formula
from annotation.text.tex import locate_identifiers, normalise_identifier
from annotation.text.tex_atoms import Atom, read_atoms, visible

Role = Literal["alone", "applied", "related", "leading"]

_ENGLISH_WORDS = {"a", "A", "I"}
_SUFFIX = re.compile(r"th|[-‐‑–].+")
_WORD = re.compile(r"[^\W\d_]{4}")
_PRIMES = "'′″"
_BRACKETS = {"(": ")", "[": "]"}


@dataclass(frozen=True, slots=True)
class Mention:
    """`start` and `end` are offsets into the sentence, and enclose the whole of a formula.

    `role` says what follows the identifier in its token: nothing, or more of a list (`alone`), its arguments
    (`applied`), a relation such as `=` (`related`), or anything else, such as a power (`leading`).
    """

    identifier: str
    start: int
    end: int
    token: int
    role: Role = "alone"


def find_mentions(sentence: Sentence, known: Collection[str] = ()) -> tuple[Mention, ...]:
    """In reading order. A Latin letter without markup counts if it is `known` and not "a", "A" or "I"."""
    styles = _styles(sentence)
    mentions = []
    for token, (start, end) in enumerate(sentence.tokens):
        word = sentence.text[start:end]
        if is_formula(word):
            mentions += [Mention(name, start, end, token, role) for name, role in _subjects(word[1:-1])]
        elif found := _written_as_text(word, styles[start:end]):
            name, length, marked = found
            if marked or (name in known and name not in _ENGLISH_WORDS and not _is_initial(sentence, token)):
                role: Role = "alone" if length == len(word) else "leading"
                mentions.append(Mention(name, start, start + length, token, role))
    return tuple(mentions)


def _styles(sentence: Sentence) -> list[frozenset[MarkKind]]:
    """The markup of each character. Italics and bold that run over words are emphasis, and are left out."""
    styles: list[frozenset[MarkKind]] = [frozenset()] * len(sentence.text)
    for mark in sentence.marks:
        letters = sentence.text[mark.start : mark.end]
        is_emphasis = mark.kind in ("italic", "bold") and " " in letters and _WORD.search(letters)
        if mark.kind != "link" and not is_emphasis:
            styles[mark.start : mark.end] = [style | {mark.kind} for style in styles[mark.start : mark.end]]
    return styles


def _written_as_text(word: str, styles: list[frozenset[MarkKind]]) -> tuple[str, int, bool] | None:
    """The identifier that a word begins with, its length, and whether it is surely mathematics."""
    letter = symbols.letter_name(word[:1])
    if not letter or styles[0] & {"subscript", "superscript"}:
        return None
    marked = bool(styles[0]) or not word[0].isascii()
    tex = rf"\mathbf{{{letter}}}" if "bold" in styles[0] else letter
    length = 1
    for kind, run in groupby(zip(word[1:], styles[1:], strict=True), lambda pair: _attachment(*pair)):
        if not kind:
            break
        characters = "".join(character for character, _ in run)
        length += len(characters)
        marked = marked or kind == "_"
        if kind == "'" or symbols.script_kind(characters[0]) == "_":
            tex += characters
        elif kind == "_":
            tex += f"_{{{characters.replace('−', '-').replace('–', '-')}}}"
    if length < len(word) and not (marked and _SUFFIX.fullmatch(word, length)):
        return None
    return normalise_identifier(tex), length, marked


def _attachment(character: str, style: frozenset[MarkKind]) -> str:
    if "subscript" in style:
        return "_"
    if character in _PRIMES:
        return "'"
    return "^" if "superscript" in style else symbols.script_kind(character)


def _is_initial(sentence: Sentence, token: int) -> bool:
    """As in "J. Smith"."""
    start = sentence.tokens[token][0]
    return bool(re.fullmatch(r"[A-Z]\. ?[A-Z].?", sentence.text[start : start + 4]))


def _subjects(tex: str) -> Iterator[tuple[str, Role]]:
    """The identifiers that a formula begins with: `f` of `f(x) = 1`, `m` and `n` of `m, n \\in N`."""
    starts = {start: name for name, (start, _) in locate_identifiers(tex)}
    atoms = _trimmed(visible(read_atoms(tex)))
    names: list[str] = []
    role: Role = "alone"
    index = 0
    while index < len(atoms):
        if atoms[index].symbol == r"\Delta" and atoms[index].start not in starts:
            index += 1
        if index == len(atoms) or not (name := starts.get(atoms[index].start)):
            break
        names.append(name)
        if any(script.kind == "^" for script in atoms[index].scripts) and "^" not in name:
            role = "leading"
        index += 1
        if (after := _after_arguments(atoms, index)) != index:
            role, index = "applied", after
        if index < len(atoms) and atoms[index].symbol != ",":
            break
        while index < len(atoms) and (atoms[index].symbol == "," or atoms[index].symbol in symbols.ELLIPSES):
            index += 1
    if index < len(atoms) and role != "leading":
        role = "related" if atoms[index].symbol in symbols.RELATIONS else "leading"
    return ((name, role) for name in dict.fromkeys(names))


def _trimmed(atoms: list[Atom]) -> list[Atom]:
    """Without outer braces, an environment's opening, alignment and closing punctuation."""
    atoms = [atom for atom in atoms if atom.symbol not in ("&", r"\begin", r"\end")]
    while atoms and atoms[-1].symbol in (".", ",", ";", "\\"):
        atoms.pop()
    return atoms[0].members if len(atoms) == 1 and len(atoms[0].members) > 1 else atoms


def _after_arguments(atoms: list[Atom], index: int) -> int:
    if index == len(atoms) or atoms[index].symbol not in _BRACKETS:
        return index
    opening = atoms[index].symbol
    depth = 0
    for later in range(index, len(atoms)):
        depth += (atoms[later].symbol == opening) - (atoms[later].symbol == _BRACKETS[opening])
        if depth == 0:
            return later + 1
    return index
