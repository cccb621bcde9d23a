"""The WCL corpus of Navigli, Velardi and Ruiz-Martínez (2010): a file of definitions and one of others."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from annotation.formats.decoding import decode
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.records import Labelling, Record
from annotation.text.documents import Document, Range, Sentence
from annotation.text.labels import Labels
from annotation.text.rows import labels_over
from annotation.text.tokenising import sentence_from_words

GOOD, BAD = "wiki_good.txt", "wiki_bad.txt"
TARGET, GENUS = "TARGET", "<GENUS>"
_PSEUDO_TAG = re.compile(r"_?</?\w+>")
_CHUNK = re.compile(r"(?:NP|VP|PP|ADJP|ADVP|SBAR|CONJP|PRT|LST|INTJ|UCP)_(?=[^_]+_.)")
_CELL = re.compile(r"[^\t ]+")


@dataclass(frozen=True, slots=True)
class _Entry:
    """`words` still hold TARGET; `genus` is the index of the word after the first <GENUS>."""

    line: int
    term: str
    words: tuple[str, ...]
    genus: int | None


def read(good: bytes, bad: bytes, notify: Notify) -> Record:
    """One collection, all of it labelled: the definitions, then the other sentences."""
    positives, negatives = list(_entries(good, GOOD, notify)), list(_entries(bad, BAD, notify))
    if all(entry.genus is None for entry in positives):
        raise InputError(GOOD, None, f"no sentence has a {GENUS}; are the two files swapped?")
    spellings = {word for entry in positives + negatives for word in entry.words}
    labelled = []
    for entry in positives:
        if flaw := _flaw(entry):
            notify(Note(GOOD, entry.line, f"left out the definition of {entry.term}: {flaw}"))
        else:
            labelled.append(_definition(entry, spellings))
    labelled += [(_restored(entry, spellings)[0], Labels()) for entry in negatives]
    sentences = tuple(replace(sentence, paragraph=index) for index, (sentence, _) in enumerate(labelled))
    labellings = {index: Labelling(labels) for index, (_, labels) in enumerate(labelled)}
    return Record(Document("WCL", sentences, collection=True), labellings)


def _entries(data: bytes, source: str, notify: Notify) -> Iterator[_Entry]:
    text = decode(data, source, notify)
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if not lines:
        raise InputError(source, None, "the file holds no tagged sentence")
    for number, line in lines:
        term, _, tagged = line.partition(":")
        term = (term[1:] if term.startswith(("!", "$", "+")) else term).replace("_", " ").strip()
        words: list[str] = []
        genus = None
        for cell in _CELL.findall(tagged):
            if cell == GENUS and genus is None:
                genus = len(words)
            word = _word(cell)
            if word.strip() and not _PSEUDO_TAG.fullmatch(word):
                words.append(word)
        if not term or not words or "_" not in tagged:
            raise InputError(source, number, "expected a term, a colon and tagged words such as NP_DT_the")
        yield _Entry(number, term, tuple(words), genus)


def _word(cell: str) -> str:
    """The word of `chunk_POS_word` or `POS_word`, which may hold underscores itself."""
    chunk = _CHUNK.match(cell)
    return cell[chunk.end() if chunk else 0 :].split("_", 1)[-1]


def _flaw(entry: _Entry) -> str:
    if entry.genus is None or entry.words[entry.genus :] in ((), (".",)):
        return f"it has no {GENUS} with words after it"
    if not any(TARGET in word for word in entry.words):
        return f"it has no {TARGET}"
    if not any(TARGET in word for word in entry.words[: entry.genus]):
        return f"its {TARGET} stands after {GENUS}"
    return ""


def _definition(entry: _Entry, spellings: Set[str]) -> tuple[Sentence, Labels]:
    sentence, places = _restored(entry, spellings)
    term = next(place for word, place in zip(entry.words, places, strict=True) if TARGET in word)
    definition = (places[entry.genus or 0][0], len(sentence.tokens) - (entry.words[-1] == "."))
    return sentence, labels_over(sentence, [term], [definition], [(term, definition)])


def _restored(entry: _Entry, spellings: Set[str]) -> tuple[Sentence, Sequence[Range]]:
    """The sentence with its term put back, and the tokens that each of the entry's words became."""
    first, *rest = entry.term.split()
    # Terms are article titles, so a capital says nothing; the rest of the corpus shows the word's own case.
    in_prose = first.lower() if first.lower() in spellings else first
    words: list[str] = []
    places = []
    for index, word in enumerate(entry.words):
        term = " ".join([in_prose if index else first, *rest])
        parts = word.replace(TARGET, term).split(" ")
        places.append((len(words), len(words) + len(parts)))
        words += parts
    return sentence_from_words(words), places
