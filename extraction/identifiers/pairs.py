"""The candidates of a document: each mention of an identifier with each phrase near it in its sentence."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.text.documents import Document, Range, Sentence, is_formula
from annotation.text.meanings import Place
from annotation.text.mentions import Mention, find_mentions
from annotation.text.tex import find_identifiers, identifier_key
from extraction.identifiers.phrases import Phrase, find_phrases
from extraction.syntax.parses import Parse

FARTHEST_PHRASE = 30
IDENTIFIER, FORMULA = "<identifier>", "<formula>"

_SIGNS = {IDENTIFIER: "x", "and": "&", "or": "&", "is": "=", ",": ",", ")": "]"}
_MEMBER = re.compile(r"x(?:\[[^][]{1,9}\])?")
# In "the mass m and c is the speed", the verb shows that there is no list.
_GROUP = re.compile(rf"{_MEMBER.pattern}(?:(?:,{_MEMBER.pattern}){{0,9}},?&(?>{_MEMBER.pattern})(?!=))?")


@dataclass(frozen=True, slots=True)
class Context:
    """A sentence as the linkers see it: `words` are in lower case, with stand-ins for the mathematics.

    `extents` has the tokens that go with a mention: its arguments, and the other identifiers of its list.
    """

    index: int
    sentence: Sentence
    parse: Parse | None
    words: list[str]
    phrases: list[Phrase]
    extents: dict[int, Range]


@dataclass(frozen=True, slots=True)
class Pair:
    """`delay` counts sentences from the identifier's first mention.

    `frequency` is the wording's in the document, relative to that of the most frequent candidate. A
    `borrowed` mention is of the same letter with other indices, for an identifier that prose never mentions.
    """

    context: Context
    mention: Mention
    phrase: Phrase
    delay: int
    frequency: float
    borrowed: bool

    @property
    def identifier_first(self) -> bool:
        return self.mention.token < self.phrase.start

    @property
    def between(self) -> range:
        start, end = self.context.extents[self.mention.token]
        return range(end, self.phrase.start) if self.identifier_first else range(self.phrase.end, start)

    @property
    def distance(self) -> int:
        """In words; 1 for neighbours."""
        return len(self.between) + 1

    @property
    def place(self) -> Place:
        tokens = self.context.sentence.tokens
        return Place(self.context.index, tokens[self.phrase.start][0], tokens[self.phrase.end - 1][1])

    @property
    def mention_place(self) -> Place:
        return Place(self.context.index, self.mention.start, self.mention.end)


class Pairs:
    """`identifiers` are those of the document's formulae, and then those that only its prose mentions."""

    def __init__(self, document: Document, parses: Sequence[Parse | None]) -> None:
        sentences = [
            (index, sentence) for index, sentence in enumerate(document.sentences) if not sentence.excluded
        ]
        names = dict.fromkeys(name for formula in document.formulae for name in find_identifiers(formula.tex))
        marked = [mention.identifier for _, sentence in sentences for mention in find_mentions(sentence)]
        keys = set(map(identifier_key, names))
        self.identifiers = tuple(names | {name: None for name in marked if identifier_key(name) not in keys})
        self._mentions: dict[str, list[tuple[Context, Mention]]] = defaultdict(list)
        self._letters: dict[str, list[tuple[Context, Mention]]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        known = set(self.identifiers)
        for index, sentence in sentences:
            mentions = find_mentions(sentence, known)
            context = _context(index, sentence, parses[index], mentions)
            self._counts.update(phrase.text.lower() for phrase in context.phrases)
            for mention in mentions:
                self._mentions[identifier_key(mention.identifier)].append((context, mention))
                self._letters[_letter(mention.identifier)].append((context, mention))
        self._most = max(self._counts.values(), default=1)

    def of(self, identifier: str) -> list[Pair]:
        """In reading order."""
        own = self._mentions.get(identifier_key(identifier))
        mentions = own or self._letters.get(_letter(identifier), [])
        return [
            Pair(
                context,
                mention,
                phrase,
                context.index - mentions[0][0].index,
                self._counts[phrase.text.lower()] / self._most,
                borrowed=not own,
            )
            for context, mention in mentions
            for phrase in _near(context.phrases, mention.token)
        ]


def _letter(identifier: str) -> str:
    return re.split("[_^]", identifier_key(identifier).removeprefix(r"\mathbf"))[0]


def _context(index: int, sentence: Sentence, parse: Parse | None, mentions: Sequence[Mention]) -> Context:
    words = [FORMULA if is_formula(word) else word.lower() for word in sentence.words]
    for mention in mentions:
        if mention.role in ("alone", "applied") or words[mention.token] != FORMULA:
            words[mention.token] = IDENTIFIER
    whole_words = {mention.token for mention in mentions if mention.end == sentence.tokens[mention.token][1]}
    phrases = find_phrases(sentence, parse, whole_words)
    return Context(index, sentence, parse, words, phrases, _extents(sentence, words, mentions))


def _extents(sentence: Sentence, words: list[str], mentions: Sequence[Mention]) -> dict[int, Range]:
    # One letter for each token, so that a pattern's offsets are token indices.
    signs = "".join(
        "[" if word == "(" and sentence.text[start - 1 : start].strip() else _SIGNS.get(word, " ")
        for word, (start, _) in zip(words, sentence.tokens, strict=True)
    )
    extents = {mention.token: (mention.token, mention.token + 1) for mention in mentions}
    for group in _GROUP.finditer(signs):
        for member in _MEMBER.finditer(signs, *group.span()):
            extents[member.start()] = group.span()
    return extents


def _near(phrases: list[Phrase], token: int) -> list[Phrase]:
    first, last = (
        bisect_left(phrases, edge, key=lambda phrase: phrase.start)
        for edge in (token - FARTHEST_PHRASE, token + FARTHEST_PHRASE)
    )
    return [phrase for phrase in phrases[first:last] if not phrase.start <= token < phrase.end]
