"""What both parsers share: words that they can read go in, and one tree per sentence comes out."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from annotation.text.documents import Sentence, is_formula
from extraction.syntax.parses import ROOT, Parse, Scheme

# Parsers read a bare letter as a modifier, and then take the verb after it for a noun.
NOUN_STAND_IN = "Alpha"
LONGEST_WORD = 40
# Stanza's memory grows with the square of the length, and anything longer is a table or a list.
LONGEST_PIECE = 200
PLAIN_FORMS = {"“": '"', "”": '"', "‘": "'", "’": "'", "’s": "'s", "n’t": "n't", "—": "--"}


class Analysis(NamedTuple):
    """What a parser says of one word. `head` counts within the piece."""

    lemma: str
    tag: str
    universal_tag: str
    head: int
    relation: str


Analyse = Callable[[list[list[str]]], Iterator[list[Analysis]]]


def is_opaque(word: str) -> bool:
    """Formulae, Greek letters, addresses and the like, which parsers do not know and which act as nouns."""
    if is_formula(word) or len(word) > LONGEST_WORD or "://" in word or len(word.split()) != 1:
        return True
    letters = [character for character in word if character.isalpha()]
    return bool(letters) and not any("LATIN" in unicodedata.name(letter, "") for letter in letters)


def parse_in_pieces(sentences: Sequence[Sentence], scheme: Scheme, analyse: Analyse) -> list[Parse]:
    cut = [_pieces(sentence.words) for sentence in sentences]
    analyses = analyse([piece for pieces in cut for piece in pieces])
    return [
        _joined(sentence.words, list(islice(analyses, len(pieces))), scheme)
        for sentence, pieces in zip(sentences, cut, strict=True)
    ]


def _pieces(words: list[str]) -> list[list[str]]:
    plain = [NOUN_STAND_IN if is_opaque(word) else PLAIN_FORMS.get(word, word) for word in words]
    return [plain[start : start + LONGEST_PIECE] for start in range(0, len(plain), LONGEST_PIECE)]


def _joined(words: list[str], pieces: list[list[Analysis]], scheme: Scheme) -> Parse:
    rows: list[Analysis] = []
    root = ROOT
    for piece in pieces:
        offset = len(rows)
        for index, row in enumerate(piece, offset):
            if is_opaque(words[index]):
                row = row._replace(lemma=words[index], tag="NN", universal_tag="NOUN")
            if row.head != ROOT:
                row = row._replace(head=row.head + offset)
            elif root == ROOT:
                root, row = index, row._replace(relation="root")
            else:
                row = row._replace(head=root, relation="dep")
            rows.append(row)
    return Parse(
        scheme,
        lemmas=tuple(row.lemma for row in rows),
        tags=tuple(row.tag for row in rows),
        universal_tags=tuple(row.universal_tag for row in rows),
        heads=tuple(row.head for row in rows),
        relations=tuple(row.relation for row in rows),
    )
