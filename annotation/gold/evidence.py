"""The sentences that an expert needs in order to judge a formula's identifiers."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotation.corpora.markup import sentence_html
from annotation.corpora.models import Formula, Sentence
from annotation.corpora.selectors import sentences_of
from annotation.corpora.services import batches
from annotation.text import documents
from annotation.text.mentions import find_mentions
from annotation.text.tex import identifier_key

# How far from the formula mentions are looked for, so that a book is no slower than an article.
SENTENCES_SEARCHED = 300
MENTIONING_SENTENCES = 5
NEIGHBOURS = 1


def _token_json(row: Sentence, sentence: documents.Sentence, index: int) -> dict[str, Any]:
    """`start` and `end` are document offsets, which the browser hands back and never works out."""
    start, end = sentence.tokens[index]
    marks = [mark for mark in sentence.marks if mark.start < end and start < mark.end]
    inside = tuple(
        replace(mark, start=max(mark.start, start) - start, end=min(mark.end, end) - start) for mark in marks
    )
    word = sentence.text[start:end]
    return {
        "start": row.start + start,
        "end": row.start + end,
        "text": word,
        "gap": sentence.text[sentence.tokens[index - 1][1] : start] if index else "",
        "html": sentence_html(documents.Sentence(word, ((0, len(word)),), inside)),
        "link": next((mark.page for mark in marks if mark.kind == "link"), ""),
    }


class Evidence:
    """`places` are the document offsets at which each identifier's definientia and candidates stand."""

    def __init__(self, formula: Formula, places: Mapping[str, Iterable[int]]) -> None:
        outline = list(sentences_of(formula.document).values_list("start", "pk"))
        starts = [start for start, _ in outline]
        self._order = [pk for _, pk in outline]
        self._home = self._index(starts, formula.sentence.start)
        # A collection's sentences have nothing to do with their neighbours.
        reach, self._neighbours = (
            (0, 0) if formula.document.collection else (SENTENCES_SEARCHED // 2, NEIGHBOURS)
        )
        self._placed = {name: {self._index(starts, at) for at in offsets} for name, offsets in places.items()}
        self._nearby = sorted(self._around(reach), key=lambda index: abs(index - self._home))
        wanted = [self._order[index] for index in set(self._nearby).union(*self._placed.values())]
        self._rows = {
            row.pk: row for batch in batches(wanted) for row in Sentence.objects.filter(pk__in=batch)
        }
        self._known = {*places, *formula.identifiers}
        self._mentions: dict[int, dict[str, list[int]]] = {}
        self._shown: set[int] = set()

    @staticmethod
    def _index(starts: Sequence[int], offset: int) -> int:
        return max(bisect_right(starts, offset) - 1, 0)

    def _around(self, reach: int) -> range:
        return range(max(self._home - reach, 0), min(self._home + reach + 1, len(self._order)))

    def _mentioning_tokens(self, index: int, identifier: str) -> list[int]:
        if index not in self._mentions:
            self._mentions[index] = defaultdict(list)
            for mention in find_mentions(self._rows[self._order[index]].pure(), self._known):
                self._mentions[index][identifier_key(mention.identifier)].append(mention.token)
        return self._mentions[index].get(identifier_key(identifier), [])

    def of(self, identifier: str) -> list[dict[str, Any]]:
        """In reading order: the formula's surroundings, the nearest mentions, and the wordings' places."""
        mentioning: list[int] = []
        for index in self._nearby:
            if index != self._home and self._mentioning_tokens(index, identifier):
                mentioning.append(index)
            if len(mentioning) == MENTIONING_SENTENCES:
                break
        shown = sorted({*self._around(self._neighbours), *mentioning, *self._placed[identifier]})
        self._shown.update(shown)
        return [
            {"sentence": index, "mentions": self._mentioning_tokens(index, identifier)} for index in shown
        ]

    def sentences(self) -> dict[int, dict[str, Any]]:
        """All that `of` has named, by their numbers in the document."""
        found = {}
        for index in self._shown:
            row = self._rows[self._order[index]]
            sentence = row.pure()
            tokens = [_token_json(row, sentence, token) for token in range(len(sentence.tokens))]
            found[index] = {"id": row.pk, "home": index == self._home, "tokens": tokens}
        return found
