"""A sentence as the rules read it: word classes, phrases and clauses, from its parse or from word lists."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from annotation.text.documents import Range, Sentence, is_formula
from annotation.text.rows import runs
from extraction.syntax.chunking import noun_phrases
from extraction.syntax.parses import Parse
from extraction.syntax.phrases import is_punctuation
from extraction.syntax.trees import Tree
from extraction.terms import lexicon

# No subject stands further from its verb, and the limit keeps the work in step with the sentence's length.
REACH = 60
CLAUSE_JOINERS = frozenset({"and", "but", "while", "whereas", "so", "where", "because"})


class Reading:
    """All ranges are token indices."""

    def __init__(self, sentence: Sentence, parse: Parse | None) -> None:
        self.parse = parse
        self.tree = Tree(parse) if parse else None
        self.words = sentence.words
        self.lower = ["$" if is_formula(word) else "".join(word.lower().split()) for word in self.words]
        self.classes = list(parse.universal_tags if parse else map(_guess_class, self.lower))
        self.phrases = noun_phrases(sentence, parse) if parse else self._guess_phrases()
        self.phrase_at = {index: phrase for phrase in self.phrases for index in range(*phrase)}
        marks = [mark for mark in sentence.marks if mark.kind in ("bold", "italic")]
        # A letter or two in italics is a symbol.
        marks = [mark for mark in marks if mark.end - mark.start > 2]
        self.emphasised = [
            word != "$" and any(mark.start <= start and end <= mark.end for mark in marks)
            for word, (start, end) in zip(self.lower, sentence.tokens, strict=True)
        ]
        self._line = "".join(f" {word}" for word in self.lower) + " "
        self._offsets = [0, *accumulate(len(word) + 1 for word in self.lower)]

    def word(self, index: int) -> str:
        """The word in lower case, `$` for a formula, or nothing outside the sentence."""
        return self.lower[index] if 0 <= index < len(self.lower) else ""

    def find(self, pattern: re.Pattern[str]) -> Iterator[Range]:
        """Where a pattern made by `cue` matches."""
        for match in pattern.finditer(self._line):
            yield bisect_left(self._offsets, match.start()), bisect_left(self._offsets, match.end())

    def subject(self, verb: Range) -> Range | None:
        """From the start of the subject up to the verb. An infinitive or a second verb has none."""
        if self.word(verb[0] - 1) in ("to", "and"):
            return None
        start = self._parsed_subject(verb)
        if start is None:
            start = self._guess_subject(verb[0])
        return (start, verb[0]) if start < verb[0] else None

    def clause_end(self, start: int) -> int:
        """Where the clause ends that goes on at `start`."""
        depth = 0
        for index in range(start, min(start + 2 * REACH, len(self.lower))):
            word = self.lower[index]
            depth += (word in ("(", "[")) - (word in (")", "]"))
            if depth < 0 or (depth == 0 and (word == ";" or self._opens_clause(index))):
                return index
        return min(start + 2 * REACH, len(self.lower))

    def _opens_clause(self, index: int) -> bool:
        if self.word(index) != "," or self.word(index + 1) not in CLAUSE_JOINERS:
            return False
        if self.word(index + 1) != "and":
            return True
        after = self.phrase_at.get(index + 2, (0, index + 2))[1]
        return after < len(self.lower) and self.classes[after] in ("AUX", "VERB")

    def _parsed_subject(self, verb: Range) -> int | None:
        if not (self.parse and self.tree):
            return None
        heads, relations = self.parse.heads, self.parse.relations
        for index in range(*verb):
            governor = heads[index] if relations[index].startswith(("cop", "aux")) else index
            for child in self.tree.children[governor]:
                if relations[child].startswith(("nsubj", "csubj", "expl")) and child < verb[0]:
                    return max(self.tree.spans[child][0], verb[0] - REACH)
        return None

    def _guess_subject(self, end: int) -> int:
        start, depth = end, 0
        in_aside = self.word(end - 1) == ","
        while start > max(0, end - REACH):
            word = self.lower[start - 1]
            depth += (word in (")", "]")) - (word in ("(", "["))
            if depth < 0:
                break
            if depth == 0 and start < end:
                if word == "," and in_aside:
                    in_aside = False
                elif not in_aside and self._bounds_subject(start - 1):
                    break
            start -= 1
        return start

    def _bounds_subject(self, index: int) -> bool:
        word = self.lower[index]
        if word in CLAUSE_JOINERS and self.word(index - 1) == ",":
            return True
        if word == "that":
            return self.word(index - 1).removesuffix("s") in lexicon.REPORTING
        return word in (",", ";", ":") or word in lexicon.ARGUING or self.classes[index] == "AUX"

    def _guess_phrases(self) -> list[Range]:
        return [
            (start - (start > 0 and self.classes[start - 1] == "DET"), end)
            for start, end in runs(kind == "NOUN" for kind in self.classes)
        ]


def cue(pattern: str) -> re.Pattern[str]:
    """A regular expression over whole words in lower case, with one space between them."""
    return re.compile(f" (?:{pattern})(?= )")


def _guess_class(word: str) -> str:
    if is_punctuation(word) and word != "-":
        return "PUNCT"
    return next((kind for kind, members in lexicon.CLOSED_CLASSES.items() if word in members), "NOUN")
