"""The words of a search. Bare ones may be parts of words; quoted ones are whole, and in order."""

import re
from dataclasses import dataclass

from annotation.corpora.folding import fold

_PART = re.compile(r'"([^"]*)"?|([^\s"]+)')
# A letter or digit of a script that sets its words apart: not Thai, Lao, Burmese, Khmer or East Asian.
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"


@dataclass(frozen=True)
class Phrase:
    """`text` is folded, and `pattern` is for folded text."""

    text: str
    pattern: re.Pattern[str]
    is_whole: bool


def _phrase(text: str, *, is_whole: bool) -> Phrase:
    # The text comes first in the pattern, which lets the matcher skip ahead to it.
    pattern = re.escape(text)
    if is_whole and re.match(_SPACED, text[0]):
        pattern += f"(?<!{_SPACED}{pattern})"
    if is_whole and re.match(_SPACED, text[-1]):
        pattern += f"(?!{_SPACED})"
    return Phrase(text, re.compile(pattern), is_whole)


def phrases_of(words: str) -> list[Phrase]:
    parts = dict.fromkeys((quoted.strip(), bare) for quoted, bare in _PART.findall(fold(words)))
    return [_phrase(quoted or bare, is_whole=bool(quoted)) for quoted, bare in parts if quoted or bare]
