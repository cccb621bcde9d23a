"""Text as a search compares it: without letter case, accents, Unicode form or kinds of dash and space.

Sentences store the result, so a change here needs a migration that folds them again.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from annotation.text.documents import Range

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and what cannot be seen. The stroke of
# "≠" (U+0338) stays, as do the marks that make other letters in Indic scripts, Thai and Japanese.
_IGNORED = re.compile(
    r"[\u0300-\u0337\u0339-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
    r"\u0640\u064b-\u065f\u0670\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]"
)
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("‐‒–—−", "-")
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„«»", '"')
)
# Hangul vowels and finals, and half-width voicing signs, join the letter before them as marks do.
_JOINING = re.compile(r"[\u1160-\u11ff\uff9e\uff9f]")


def _letters(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def fold(text: str) -> str:
    return " ".join(_letters(text).split())


def _characters(text: str) -> Iterator[Range]:
    """Each character with the marks that sit on it."""
    start = 0
    for index, sign in enumerate(text[1:], 1):
        if not (unicodedata.category(sign).startswith("M") or _JOINING.match(sign)):
            yield start, index
            start = index
    yield start, len(text)


def places_of(patterns: Iterable[re.Pattern[str]], text: str) -> list[Range]:
    """Where patterns for folded text match, as places in the text itself."""
    signs: list[str] = []
    origins: list[Range] = []
    for start, end in _characters(text):
        for sign in _letters(text[start:end]):
            if not sign.isspace() or signs[-1:] != [" "]:
                signs.append(" " if sign.isspace() else sign)
                origins.append((start, end))
    folded = "".join(signs)
    found = (match for pattern in patterns for match in pattern.finditer(folded))
    return sorted((origins[match.start()][0], origins[match.end() - 1][1]) for match in found)
