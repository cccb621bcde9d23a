"""Tokens in the manner of the Penn Treebank, with each `$…$` formula as one token."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from annotation.text.documents import Range, Sentence

# Written with a full stop that does not end the sentence.
ABBREVIATIONS = frozenset(
    "al approx ca cf ch chap cor def dr eq eqn eqs fig figs jr lem mr mrs ms pp prof prop ref refs resp "  # noqa: SIM905
    "sec sect st thm viz vol vs".split()
)

_LETTER = r"[\w\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u00ad]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_NOT_LAST = r"(?![\s\"'’”)\]]{0,5}$)"
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.)[^\s<>"]*[\w/]
    | (?:[A-Za-z]\.){{2,6}}(?!\w){_NOT_LAST}
    | (?:[A-Za-z]\.){{1,5}}[A-Za-z](?=\.(?!\w))
    | (?i:etc|{"|".join(sorted(ABBREVIATIONS))})\.(?!\w){_NOT_LAST}
    | (?<={_LETTER}){_CLITIC}
    | {_LETTER}(?: (?!{_CLITIC}) (?: {_LETTER} | [-‐‑–'’&](?=\w) | (?<=\d)[.,:](?=\d) ) )* [′″‴]*
    | \.{{2,}} | -{{2,}} | `` | ''
    | \S[\u0300-\u036f\u20d0-\u20ff\ufe0f]*
    """,
    re.VERBOSE,
)
_DOLLAR = re.compile(r"\\.|\$", re.DOTALL)
_TEX_SIGN = re.compile(r"[\\^_={}<>]")
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d]{3,}(?!\S)")
_AMOUNT = re.compile(r" ?\.?\d")


def tokenise(
    text: str, edges: Iterable[int] = (), *, formulae: Sequence[Range] | None = None
) -> tuple[Range, ...]:
    """Tokens, also cut at `edges`. A reader that knows where its formulae stand passes them, in order."""
    tokens: list[Range] = []
    position = 0
    for formula in find_formulae(text) if formulae is None else formulae:
        # The formula's first character stays in view, so that "cf. $x$" does not look like a last word.
        found = _TOKEN.finditer(text, position, formula[0] + 1)
        tokens += [(m.start(), min(m.end(), formula[0])) for m in found if m.start() < formula[0]]
        tokens.append(formula)
        position = formula[1]
    tokens += [match.span() for match in _TOKEN.finditer(text, position)]
    return split_tokens(tokens, edges)


def split_tokens(tokens: Iterable[Range], edges: Iterable[int]) -> tuple[Range, ...]:
    """Cut each token at the edges that fall inside it."""
    tokens, inside = tuple(tokens), set(edges)
    # Most edges are those of tokens already.
    cuts = sorted(inside.difference(*tokens)) if inside else []
    if not cuts:
        return tokens
    return tuple(
        piece
        for start, end in tokens
        for piece in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
    )


def sentence_from_words(words: Sequence[str]) -> Sentence:
    """The sentence whose tokens are these words, joined by single spaces."""
    tokens = []
    start = 0
    for word in words:
        tokens.append((start, start + len(word)))
        start += len(word) + 1
    return Sentence(" ".join(words), tuple(tokens))


def find_formulae(text: str) -> Iterator[Range]:
    """Where `$…$` stands for mathematics, and not for two prices or shell variables."""
    opening = None
    for match in _DOLLAR.finditer(text):
        if match.group() != "$":
            continue
        if opening is not None and is_mathematics(text, opening, match.end()):
            yield opening, match.end()
            opening = None
        else:
            opening = match.start()


def is_mathematics(text: str, start: int, end: int) -> bool:
    """Whether the stretch from one dollar sign up to and with another is a formula."""
    tex = text[start + 1 : end - 1]
    if not tex.strip():
        return False
    if _TEX_SIGN.search(tex) and not _PROSE_WORD.search(tex):
        return True
    loose_end = tex[-1].isspace() or tex[-1] in "(“"
    if _AMOUNT.match(tex):
        if text[end : end + 1].isdigit() or (loose_end and _AMOUNT.match(text, end)):
            return False
        if loose_end and not tex[0].isspace():
            return False
    if loose_end or tex[0].isspace():
        return bool(_TEX_SIGN.search(tex)) or not _PROSE_WORD.search(tex)
    return True
