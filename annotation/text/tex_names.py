"""Write an atom as an identifier's name: `x_{i}`, `\\dot{\\mathbf{x}}`, `E_{\\mathrm{k}}`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from annotation.text import tex_symbols as symbols
from annotation.text.tex_atoms import GROUP, Atom, Script

_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+$")
_ESCAPE = re.compile(r"\\.")
_OPERATIONS = {"*", r"\ast", r"\star", r"\bullet", r"\sharp"}


@dataclass(frozen=True, slots=True)
class Name:
    """`end` is where the unbroken source of the name ends; `rest` are the scripts that are no part of it."""

    text: str
    end: int
    rest: tuple[Script, ...]


@dataclass(frozen=True, slots=True)
class Namer:
    """`is_index` says whether a superscript belongs to the name, as a tensor's index does."""

    tex: str
    is_index: Callable[[Atom], bool]

    def name(self, atom: Atom, font: str = "") -> Name | None:
        base = self._base(atom, font)
        if not base:
            return None
        written = {"'": "", "_": "", "^": ""}
        end = atom.end
        rest: list[Script] = []
        for script in atom.scripts:
            if script.atom is None:
                written["'"] += "'"
            elif not written[script.kind] and self._owns(script.kind, script.atom):
                written[script.kind] = f"{script.kind}{{{self._write(script.atom.members)}}}"
            else:
                rest.append(script)
            if not rest:
                end = script.end
        return Name(base + "".join(written.values()), end, tuple(rest))

    def _owns(self, kind: str, script: Atom) -> bool:
        members = script.members
        if kind == "^":
            return bool(members) and self.is_index(script)
        return any(member.symbol not in _OPERATIONS for member in members)

    def _base(self, atom: Atom, font: str) -> str:
        if letter := symbols.letter_name(atom.symbol):
            return f"{font}{{{letter}}}" if font and "{" not in letter else letter
        if atom.symbol in symbols.FONTS:
            font = symbols.FONTS[atom.symbol]
        elif atom.symbol != GROUP and atom.symbol not in symbols.ACCENTS:
            return ""
        members = Atom(GROUP, atom.start, atom.end, atom.parts).members
        if len(members) != 1:
            return self._word(members, font) if atom.symbol in symbols.FONTS else ""
        # Scripts both inside and outside the braces cannot be written as one name.
        if members[0].scripts and atom.scripts and atom.symbol not in symbols.ACCENTS:
            return ""
        inner = self.name(members[0], font)
        if inner is None or inner.rest:
            return ""
        return f"{atom.symbol}{{{inner.text}}}" if atom.symbol in symbols.ACCENTS else inner.text

    @staticmethod
    def _word(members: list[Atom], font: str) -> str:
        """Several letters in one font are one name, except in bold, where they are matrices and vectors."""
        if font in symbols.BOLD_FONTS or not members or not all(map(is_plain_letter, members)):
            return ""
        return (font or r"\mathit") + "{" + "".join(member.symbol for member in members) + "}"

    def _write(self, atoms: list[Atom]) -> str:
        pieces: list[str] = []
        for atom in atoms:
            for piece in self._pieces(atom):
                if pieces and piece[:1].isalpha() and _COMMAND_AT_END.search(pieces[-1]):
                    pieces.append(" ")
                pieces.append(piece)
        return "".join(pieces)

    def _pieces(self, atom: Atom) -> Iterator[str]:
        if atom.symbol == GROUP:
            yield self._write(Atom(GROUP, atom.start, atom.end, atom.parts).members)
        elif atom.symbol in symbols.TEXT or atom.symbol == symbols.UPRIGHT:
            words = " ".join(self.tex[atom.parts[0].start : atom.parts[0].end].split())
            # The formula may have ended before the group did.
            braces = _ESCAPE.sub("", words)
            words += "}" * (braces.count("{") - braces.count("}"))
            words = words[1:-1].strip() if words.startswith("{") and words.endswith("}") else words
            yield (r"\text" if len(words) > 1 and "\\" not in words else symbols.UPRIGHT) + f"{{{words}}}"
        else:
            yield symbols.letter_name(atom.symbol) or symbols.FONTS.get(atom.symbol) or atom.symbol
            for part in atom.parts:
                yield f"{{{self._write(part.members)}}}"
        for script in atom.scripts:
            yield f"{script.kind}{{{self._write(script.atom.members)}}}" if script.atom else "'"


def is_plain_letter(atom: Atom) -> bool:
    return atom.symbol.isascii() and atom.symbol.isalpha() and not atom.scripts
