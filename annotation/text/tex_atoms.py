"""Read a formula into atoms: a symbol, a command with its arguments or a group, each with its scripts.

General LaTeX parsers do not attach scripts to their base, which is most of what an identifier is.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from annotation.text import tex_symbols as symbols

MAX_DEPTH = 50
GROUP = "{"

_TOKEN = re.compile(
    r"""(?P<ignored> %[^\n]* | \s+
        | \\(?:m?kern|[hm]skip) \s* -?[\d.]+ \s* [a-z]{2} )
      | (?P<row> \\\\ (?: \[ -?[\d.]+ \s* [a-z]{2} \] )? )
      | \\[A-Za-z]+ | \\. | .""",
    re.VERBOSE | re.DOTALL,
)
_PRIMES = {"'": 1, "′": 1, "’": 1, "″": 2}
_ENDS_A_SWITCH = {"&", r"\\", r"\right", r"\end", r"\over", *symbols.FONT_SWITCHES}


@dataclass(slots=True)
class Script:
    """A prime's `atom` is None."""

    kind: Literal["_", "^", "'"]
    atom: "Atom | None"
    end: int


@dataclass(slots=True)
class Atom:
    """`parts` are a group's members or a command's arguments; `end` comes before the scripts."""

    symbol: str
    start: int
    end: int
    parts: list["Atom"] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)

    @property
    def members(self) -> list["Atom"]:
        """What is left without needless braces and spacing."""
        if self.symbol != GROUP or self.scripts:
            return [self]
        members = visible(self.parts)
        return members[0].members if len(members) == 1 else members


def visible(atoms: list[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.symbol not in symbols.BLANKS or atom.scripts]


def read_atoms(tex: str) -> list[Atom]:
    """Unbalanced braces are forgiven. A formula nested deeper than MAX_DEPTH has no atoms."""
    reader = _Reader(tex)
    atoms: list[Atom] = []
    try:
        while reader.ahead:
            atoms += reader.sequence(0)
            reader.skip("}")
    except _TooDeep:
        return []
    return atoms


class _TooDeep(Exception):
    pass


class _Reader:
    def __init__(self, tex: str) -> None:
        self.tex = tex
        self.tokens = (token for token in _TOKEN.finditer(tex) if not token["ignored"])
        self.next = next(self.tokens, None)
        self.end = 0

    @property
    def ahead(self) -> str:
        if self.next is None:
            return ""
        return r"\\" if self.next["row"] else self.next[0]

    def take(self) -> Atom:
        if self.next is None or self.ahead == "}":
            return Atom(GROUP, self.end, self.end)
        atom = Atom(self.ahead, *self.next.span())
        self.skip(self.ahead)
        return atom

    def skip(self, symbol: str) -> None:
        if self.next is not None and self.ahead == symbol:
            self.end = self.next.end()
            self.next = next(self.tokens, None)

    def sequence(self, depth: int, *, switched: bool = False) -> list[Atom]:
        atoms = []
        while self.ahead not in ("", "}") and not (switched and self.ahead in _ENDS_A_SWITCH):
            atom = self.base_or_nothing(depth)
            self.add_scripts(atom, depth)
            atoms.append(atom)
        return atoms

    def base_or_nothing(self, depth: int) -> Atom:
        return Atom(GROUP, self.end, self.end) if self.ahead in ("_", "^") else self.base(depth)

    def base(self, depth: int) -> Atom:
        if depth > MAX_DEPTH:
            raise _TooDeep
        opens = self.ahead == GROUP
        atom = self.take()
        if opens:
            atom.parts = self.sequence(depth + 1)
            self.skip("}")
        elif atom.symbol in symbols.FONT_SWITCHES:
            rest = self.sequence(depth + 1, switched=True)
            atom.symbol = symbols.FONT_SWITCHES[atom.symbol]
            atom.parts = [Atom(GROUP, atom.end, self.end, rest)]
        elif atom.symbol in symbols.FRACTIONS or atom.symbol in symbols.BINOMIALS:
            atom.parts = [self.base(depth + 1), self.base(depth + 1)]
        elif atom.symbol in symbols.FONTS or atom.symbol in symbols.ACCENTS:
            atom.parts = [self.base(depth + 1)]
        elif atom.symbol in symbols.TEXT or atom.symbol in symbols.SETTINGS:
            self.skip("*")
            name = self.base(depth + 1)
            atom.parts = [name]
            environment = self.tex[name.start : name.end].strip("{} ") if atom.symbol == r"\begin" else ""
            if environment in symbols.ENVIRONMENTS_WITH_COLUMNS:
                self.base(depth + 1)
        atom.end = self.end
        return atom

    def add_scripts(self, atom: Atom, depth: int) -> None:
        while True:
            if self.ahead in _PRIMES:
                atom.scripts += _primes(_PRIMES[self.take().symbol], self.end)
            elif self.ahead in ("_", "^"):
                kind: Literal["_", "^"] = "_" if self.take().symbol == "_" else "^"
                script = self.base_or_nothing(depth + 1)
                members = script.members
                if kind == "^" and {member.symbol for member in members} == {r"\prime"}:
                    atom.scripts += _primes(len(members), self.end)
                else:
                    atom.scripts.append(Script(kind, script, self.end))
            else:
                return


def _primes(count: int, end: int) -> list[Script]:
    return [Script("'", None, end)] * count
