"""The identifiers of a TeX formula, in the gold's form: `x_{i}`, `\\alpha`, `\\mathbf{x}`, `S'`."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from annotation.text import tex_symbols as symbols
from annotation.text.documents import Range
from annotation.text.tex_atoms import GROUP, Atom, read_atoms, visible
from annotation.text.tex_names import Namer, is_plain_letter

Occurrence = tuple[str, Range]

_USUAL_INDICES = {r"\mu", r"\nu"}
_WORD = re.compile(r"(?=.*[aeiou])[A-Za-z][a-z]{3,}")
_OPERATOR = re.compile(r"\\mathrm\{(d|[A-Za-z]{2,})\}")
_DECORATION = re.compile(r"\\(?:mathrm|text|mathit)\b|(?<=\\)var(?!pi|sigma)|[{} ]")


def find_identifiers(tex: str) -> tuple[str, ...]:
    """The distinct identifiers, in order. Any text is accepted; one nested over 50 deep has none."""
    return tuple(dict.fromkeys(identifier for identifier, _ in locate_identifiers(tex)))


def locate_identifiers(tex: str) -> tuple[Occurrence, ...]:
    """Every occurrence with its range. Ranges do not overlap, and each can be wrapped in a group."""
    atoms = read_atoms(tex)
    indices = _USUAL_INDICES | set(_greek_subscripts(atoms))
    namer = Namer(tex, lambda script: all(member.symbol in indices for member in script.members))
    return tuple(_occurrences(atoms, namer, ""))


def normalise_identifier(text: str) -> str:
    """Write what a person types (`x_i`, `α`, `x₁`) in the gold's form; other text is only trimmed."""
    typed = " ".join(text.split()).strip("$ ")
    tex = "".join(
        f"{kind}{{{unicodedata.normalize('NFKC', ''.join(run))}}}" if kind else "".join(run)
        for kind, run in groupby(typed, symbols.script_kind)
    )
    if word := re.match(r"[A-Za-z]{2,}(?=$|[_^'])", tex):
        command = "\\" + word[0]
        tex = (command if command in symbols.LETTERS else rf"\mathrm{{{word[0]}}}") + tex[word.end() :]
    atoms = visible(read_atoms(tex))
    name = Namer(tex, lambda script: True).name(atoms[0]) if len(atoms) == 1 else None
    return name.text if name and not name.rest else typed


def identifier_key(identifier: str) -> str:
    """Equal for the spellings that prose and formulae use for one identifier: `E_{k}`, `E_{\\mathrm{k}}`."""
    return _DECORATION.sub("", identifier).replace(r"\boldsymbol", r"\mathbf")


def _greek_subscripts(atoms: list[Atom]) -> Iterator[str]:
    """A Greek superscript that also stands below a letter is a tensor's index, not an exponent."""
    for atom in atoms:
        yield from _greek_subscripts(atom.parts)
        for script in atom.scripts:
            if script.kind == "_" and script.atom and symbols.letter_name(atom.symbol):
                yield from (part.symbol for part in script.atom.members if part.symbol in symbols.SMALL_GREEK)


def _occurrences(row: list[Atom], namer: Namer, font: str) -> Iterator[Occurrence]:
    atoms = visible(row)
    names = [namer.name(atom, font) for atom in atoms]
    in_words = _letters_of_words(atoms)
    for index, (atom, name) in enumerate(zip(atoms, names, strict=True)):
        if name is None:
            yield from _inside(atom, namer, font)
        elif index not in in_words and not _OPERATOR.match(name.text):
            before_identifier = index + 1 < len(atoms) and names[index + 1] is not None
            is_change = name.text in ("d", r"\Delta") and before_identifier
            if not is_change and not _heads_a_derivative(atom, atoms[index + 1 : index + 3]):
                yield name.text, (atom.start, name.end)
        for script in name.rest if name else atom.scripts:
            if script.atom:
                yield from _occurrences(script.atom.members, namer, "")


def _inside(atom: Atom, namer: Namer, font: str) -> Iterator[Occurrence]:
    if atom.symbol == GROUP:
        yield from _occurrences(atom.parts, namer, font)
    elif atom.symbol in symbols.FRACTIONS and _is_derivative(*(part.members for part in atom.parts)):
        yield from _occurrences(atom.parts[1].members, namer, font)
    elif atom.symbol not in symbols.TEXT and atom.symbol not in symbols.SETTINGS:
        font = symbols.FONTS.get(atom.symbol, font)
        # Upright text of several symbols is a name, a unit or a chemical formula.
        for part in atom.parts if font != symbols.UPRIGHT else ():
            yield from _occurrences(part.members, namer, font)


def _heads_a_derivative(atom: Atom, following: list[Atom]) -> bool:
    return atom.symbol == "d" and [later.symbol for later in following] == [r"\over", "d"]


def _is_derivative(above: list[Atom], below: list[Atom]) -> bool:
    return [atom.symbol for atom in above] == ["d"] and len(below) > 1 and below[0].symbol == "d"


def _letters_of_words(atoms: list[Atom]) -> set[int]:
    """Where letters spell a word or a function's name, written without a command: `work`, `sin`."""
    runs: list[list[int]] = []
    for index, atom in enumerate(atoms):
        if atom.symbol.isascii() and atom.symbol.isalpha():
            before = atoms[index - 1]
            if not (index and is_plain_letter(before) and before.end == atom.start):
                runs.append([])
            runs[-1].append(index)
    return {index for run in runs if _is_word("".join(atoms[index].symbol for index in run)) for index in run}


def _is_word(letters: str) -> bool:
    in_alphabetical_order = all(first < second for first, second in pairwise(letters))
    return letters in symbols.FUNCTION_NAMES or (bool(_WORD.fullmatch(letters)) and not in_alphabetical_order)
