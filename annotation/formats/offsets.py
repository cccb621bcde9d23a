"""The ways in which other tools count their way through a text. Ours is by code points."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

_ASTRAL = "[\U00010000-\U0010ffff]"


@dataclass(frozen=True, slots=True)
class Unit:
    """`utf16` counts 𝔽 as two, `folded` counts CRLF as one, and `marked` counts a byte order mark."""

    utf16: bool = False
    folded: bool = False
    marked: bool = False

    def __str__(self) -> str:
        return (
            ("UTF-16 units" if self.utf16 else "code points")
            + (", with CRLF as one" if self.folded else "")
            + (", after a byte order mark" if self.marked else "")
        )


CODE_POINTS = Unit()
UTF16 = Unit(utf16=True)


class Ruler:
    """Converts the offsets of one text between a unit and code points."""

    def __init__(self, text: str, unit: Unit) -> None:
        self.unit = unit
        self._length = len(text)
        # The ends of the characters that the two count differently, as each counts them.
        self._ours, self._theirs = [0], [int(unit.marked)]
        self._halves: set[int] = set()
        odd = [pattern for pattern, used in ((_ASTRAL, unit.utf16), ("\r\n", unit.folded)) if used]
        for match in re.finditer("|".join(odd), text) if odd else ():
            start = self._theirs[-1] + match.start() - self._ours[-1]
            if match[0] != "\r\n":
                self._halves.add(start + 1)
            self._ours.append(match.end())
            self._theirs.append(start + (1 if match[0] == "\r\n" else 2))

    def to_code_points(self, offset: int) -> int | None:
        """None outside the text, and in the middle of a character."""
        index = bisect_right(self._theirs, offset) - 1
        ours = self._ours[index] + offset - self._theirs[index]
        return None if index < 0 or ours > self._length or offset in self._halves else ours

    def from_code_points(self, offset: int) -> int:
        index = bisect_left(self._ours, offset + 1) - 1
        return self._theirs[index] + offset - self._ours[index]
