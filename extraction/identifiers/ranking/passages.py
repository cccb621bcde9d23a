"""A sentence as the ranker reads it: where it speaks of identifiers, and which phrases could name them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from annotation.text.documents import Range, Sentence, is_formula
from annotation.text.mentions import Mention, find_mentions
from annotation.text.tex import locate_identifiers
from extraction.identifiers.phrases import Phrase, find_phrases
from extraction.syntax.parses import Parse

MATHEMATICS = "$"
ARTICLES = ("the", "a", "an")
PREPOSITIONS = frozenset(
    {
        "of",
        "in",
        "for",
        "at",
        "on",
        "between",
        "to",
        "from",
        "with",
        "over",
        "per",
        "along",
        "under",
        "within",
    }
)
LONGEST_DESCRIPTION = 10
MOST_IN_A_FORMULA = 12

_OPERATOR = re.compile(r"[=<>≤≥≠≈≡∈⊂⊆+−×·⋅/→±*^]+")
_NUMBER = re.compile(r"[−-]?\d[\d.,]*|∞")
_SIGNS = {"and": "&", "or": "&", ",": ",", ")": "]", "...": "…", "…": "…"}
# An expression written as text, such as "f(x) = 2 y", and a list of them.
_OPERAND = r"[xn](?:\[[^][]{1,9}\])?"
_TERM = re.compile(rf"x(?:\[[^][]{{1,9}}\])?(?:o{{1,2}}(?:{_OPERAND}){{1,4}}){{0,9}}")
_LIST = re.compile(rf"(?>{_TERM.pattern})(?:(?:,…?,?(?>{_TERM.pattern})){{1,9}})?(?:,?&(?>{_TERM.pattern}))?")
_ONLY_LISTS = re.compile(
    r"(?:[\s\d,.;(){}\[\]<>≤≥|-]|\\(?:[,;!{} ]|[lg]eq?|[lg]t|[lc]?dots|left|right|[lr]angle|infty))*"
)
_CLAUSE_ENDS = frozenset({",", ".", ";", ":", "(", ")", "and", "which", "is", "are", "by", "as", "where"})


@dataclass(frozen=True, slots=True)
class Spot:
    """A mention with the `extent` of its list, in which it is number `rank` of `company`.

    `role` is the mention's, or else `listed` as in "(V, E)", `result` as in "… = D", or `inside`.
    """

    mention: Mention
    role: str
    extent: Range
    rank: int
    company: int


@dataclass(frozen=True, slots=True)
class Naming:
    """A phrase within its `chunk`, the noun with all its modifiers. `kind` is the phrase's width, or else
    `described` (on to the end of its clause) or `unparsed` (where the parser saw no noun)."""

    phrase: Phrase
    kind: str
    chunk: Range


class Passage:
    """`words` are in lower case, with a stand-in for mathematics."""

    def __init__(self, index: int, sentence: Sentence, parse: Parse | None, known: Collection[str]) -> None:
        self.index, self.sentence, self.parse = index, sentence, parse
        self._written = sentence.words
        mentions = find_mentions(sentence, known)
        self._symbols = {each.token for each in mentions if each.end == sentence.tokens[each.token][1]}
        self.words = [
            MATHEMATICS if token in self._symbols or is_formula(word) else word.lower()
            for token, word in enumerate(self._written)
        ]
        self.spots = list(self._spots(mentions))

    def tag(self, token: int) -> str:
        return self.parse.universal_tags[token] if self.parse and self.words[token] != MATHEMATICS else ""

    def text(self, start: int, end: int) -> str:
        return self.sentence.text[self.sentence.tokens[start][0] : self.sentence.tokens[end - 1][1]]

    @cached_property
    def namings(self) -> list[Naming]:
        """In order of their first tokens."""
        parsed = find_phrases(self.sentence, self.parse, self._symbols)
        starts: dict[int, int] = {}
        for phrase in parsed:
            starts.setdefault(phrase.head, phrase.start)
        found = {
            (phrase.start, phrase.end): Naming(phrase, phrase.width, (starts[phrase.head], phrase.end))
            for phrase in parsed
        }
        for phrase in find_phrases(self.sentence, None, self._symbols) if self.parse else ():
            span = (phrase.start, phrase.end)
            if phrase.width == "whole" and self.tag(phrase.head) in ("NOUN", "PROPN", "VERB", "ADJ", "X"):
                found.setdefault(span, Naming(phrase, "unparsed", span))
        for phrase in parsed:
            if starts[phrase.head] == phrase.start and (longer := self._described(phrase)):
                span = (longer.start, longer.end)
                found.setdefault(span, Naming(longer, "described", span))
        return [found[span] for span in sorted(found)]

    def _described(self, phrase: Phrase) -> Phrase | None:
        """As in "the weight of bucket $B$"."""
        following = self.words[phrase.end : phrase.start + LONGEST_DESCRIPTION + 1]
        length = next((at for at, word in enumerate(following) if word in _CLAUSE_ENDS), 0)
        if length < 2 or not (following[0] in PREPOSITIONS or following[0] == "that"):
            return None
        words = self.text(phrase.start, phrase.end + length)
        return replace(phrase, end=phrase.end + length, text=words, verbatim=words, link="")

    def _spots(self, mentions: Collection[Mention]) -> Iterator[Spot]:
        by_token: dict[int, list[tuple[Mention, str]]] = {}
        for mention in mentions:
            by_token.setdefault(mention.token, []).append((mention, mention.role))
        for token, word in enumerate(self._written):
            if is_formula(word):
                here = by_token.setdefault(token, [])
                leading = {mention.identifier for mention, _ in here}
                here += [
                    (Mention(name, *self.sentence.tokens[token], token), role)
                    for name, role in _others(word[1:-1])
                    if name not in leading
                ]
        signs = "".join(map(self._sign, range(len(self.words))))
        extents: dict[int, Range] = {}
        for group in _LIST.finditer(signs):
            firsts = [term.start() for term in _TERM.finditer(signs, *group.span())]
            # In "the mass m and c is the speed", the verb shows that there is no list.
            if len(firsts) > 1 and self.words[group.end() : group.end() + 1] == ["is"]:
                parts = [
                    (firsts[:-1], (group.start(), firsts[-1] - 1)),
                    (firsts[-1:], (firsts[-1], group.end())),
                ]
            else:
                parts = [(firsts, group.span())]
            for tokens, extent in parts:
                members = [
                    each for token in tokens for each in by_token.get(token, ()) if each[1] != "inside"
                ]
                for rank, (mention, role) in enumerate(members):
                    yield Spot(mention, role, extent, rank, len(members))
                for token in tokens:
                    by_token[token] = [each for each in by_token.get(token, ()) if each[1] == "inside"]
            extents |= dict.fromkeys(range(*group.span()), group.span())
        for token, rest in by_token.items():
            for mention, role in rest:
                is_inside = token in extents
                yield Spot(
                    mention, "inside" if is_inside else role, extents.get(token, (token, token + 1)), 0, 1
                )

    def _sign(self, token: int) -> str:
        """One letter for each token, so that a pattern's offsets are token indices."""
        word, start = self.words[token], self.sentence.tokens[token][0]
        if word == MATHEMATICS:
            return "x"
        if word == "(" and self.sentence.text[start - 1 : start].strip():
            return "["
        return "o" if _OPERATOR.fullmatch(word) else "n" if _NUMBER.fullmatch(word) else _SIGNS.get(word, " ")


@lru_cache(maxsize=4096)
def _others(tex: str) -> tuple[tuple[str, str], ...]:
    """A formula's identifiers, each with the role that it has unless the formula begins with it."""
    found = sorted(locate_identifiers(tex), key=lambda occurrence: occurrence[1])
    edges = [0, *(edge for _, span in found for edge in span), len(tex)]
    gaps = [tex[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    is_list = all(map(_ONLY_LISTS.fullmatch, gaps)) and all(gap.strip() for gap in gaps[1:-1])
    roles = {name: "listed" if is_list else "inside" for name, _ in found}
    if found and gaps[-2].rstrip().endswith("=") and not gaps[-1].strip(" .,;\\"):
        roles[found[-1][0]] = "result"
    return tuple(roles.items())[:MOST_IN_A_FORMULA]
