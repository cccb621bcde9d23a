"""The phrases of a parse, which a selection grows through."""

import unicodedata
from collections.abc import Sequence

from annotation.text.documents import Range, Sentence
from extraction.syntax.chunking import noun_phrases
from extraction.syntax.parses import Parse
from extraction.syntax.trees import Tree

ARTICLES = frozenset({"a", "an", "the", "any", "each", "every", "this", "these", "those", "its", "their"})
BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”", "‘": "’", "``": "''", '"': '"'}
OPENERS = {closer: opener for opener, closer in BRACKETS.items()}
# What introduces a phrase without being part of it, where the parse puts it under the phrase's head.
INTRODUCERS = frozenset({"case", "cc", "cop", "mark"})


def is_punctuation(word: str) -> bool:
    return word != "%" and all(unicodedata.category(sign)[0] == "P" or sign == "`" for sign in word)


def without_edge_punctuation(words: Sequence[str], start: int, end: int) -> Range:
    """Trim a range, but keep a bracket or a quotation mark whose partner stays inside."""
    first, last = start, end
    while first < last and is_punctuation(words[first]):
        first += 1
    while first < last and is_punctuation(words[last - 1]):
        last -= 1
    while last < end and _lacks(words[first:last], words[last], OPENERS.get(words[last])):
        last += 1
    while first > start and _lacks(words[first:last], words[first - 1], BRACKETS.get(words[first - 1])):
        first -= 1
    return first, last


def _lacks(words: Sequence[str], mark: str, partner: str | None) -> bool:
    if mark == partner:
        return words.count(mark) % 2 == 1
    return partner is not None and words.count(partner) > words.count(mark)


def phrase_ranges(sentence: Sentence, parse: Parse) -> list[Range]:
    """Token ranges of two or more tokens, in order: each phrase, with and without its leading determiner."""
    words, tree = sentence.words, Tree(parse)
    found = {(0, len(words)), *noun_phrases(sentence, parse)}
    for head, (start, end) in enumerate(tree.spans):
        for child in tree.children[head]:
            if child < head and parse.relations[child] in INTRODUCERS:
                start = max(start, tree.spans[child][1])
            elif parse.relations[child] in ("attr", "oprd"):
                # spaCy often hangs the rest of a predicate on the verb.
                found.add((tree.spans[child][0], end))
        if parse.universal_tags[head] != "ADP":
            found.add((start, end))
    trimmed = {without_edge_punctuation(words, start, end) for start, end in found}
    bare = {
        without_edge_punctuation(words, start + 1, end)
        for start, end in trimmed
        if start < end and words[start].lower() in ARTICLES
    }
    return sorted((start, end) for start, end in trimmed | bare if end - start > 1)
