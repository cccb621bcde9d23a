"""The CRF's features: the classes of Jin et al. (2013), and what the rules make of the sentence."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from annotation.text.documents import Range, Sentence
from extraction.syntax.chunking import chunks
from extraction.syntax.parses import ROOT, Parse
from extraction.terms import lexicon
from extraction.terms.clauses import clause_of, parallel_clauses
from extraction.terms.context import Outline, Phrase, phrases_in, stem
from extraction.terms.examples import Example
from extraction.terms.patterns import find_matches
from extraction.terms.reading import Reading
from extraction.terms.rules import accepted, explains_letter

# Raise it with any change to the features, the rules or the chunks: saved models are then trained again.
FEATURE_VERSION = 3
IDF_LEVELS = 8
LONGEST_PATH = 4
KEYPHRASES = 20
# Position lowered the paper's scores.
OFF_BY_DEFAULT = ("FC5",)

# Features that repeat another token's, and so add nothing to a summary of the whole sentence.
NEIGHBOURS = ("word-1", "word+1", "tag-1", "tag+1", "tags+1", "chunk-1", "chunk+1", "governor")

Rows = list[list[str]]

CHUNK_PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "NP : NP": r"NP : NP",
        "NP is NP": r"NP is(?: \S+){0,2} NP",
        "NP is NP that": r"NP is(?: \S+){0,2} NP (?:that|of|which)",
        "NP or NP": r"NP or NP",
        "known as NP": r"known as NP",
        "NP ( NP )": r"NP \((?: \S+){0,3} NP \)",
        "NP defined NP": r"NP (?:\S+ )?defined (?:by|as)(?: \S+){0,2} NP",
    }.items()
}
_SIGNALS = {"are": "is"} | {
    word: word for word in ("is", "that", "of", "which", "known", "defined", "as", "by")
}


@dataclass(frozen=True, slots=True)
class Frequencies:
    """In how many training sentences each stem stands. Stems seen once are left out, like unseen ones."""

    size: int
    counts: Mapping[str, int]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        counts = Counter(
            word for sentence in sentences for word in {stem(word.lower()) for word in sentence.words}
        )
        return cls(len(sentences), {word: count for word, count in sorted(counts.items()) if count > 1})

    def idf(self, word_stem: str) -> float:
        """From 0 to 1."""
        return 1 - math.log(self.counts.get(word_stem, 1)) / math.log(self.size)

    def keyphrases(self, phrases: Iterable[Phrase]) -> list[Phrase]:
        """The best first, by KEA's two features: tf·idf and the first position."""
        return sorted(
            phrases, key=lambda phrase: phrase.count * sum(map(self.idf, phrase.stems)) * (phrase.first - 2)
        )[:KEYPHRASES]


class _Evidence(Reading):
    def __init__(self, example: Example, frequencies: Frequencies) -> None:
        parse = example.parse and _with_letter_i(example.sentence.words, example.parse)
        super().__init__(example.sentence, parse)
        self.size = len(self.words)
        self.sentence, self.context = example.sentence, example.context
        self.frequencies = frequencies
        self.tags = list(parse.tags if parse else self.classes)
        lemmas = map(str.lower, parse.lemmas) if parse else self.lower
        self.lemmas = ["denote" if lemma in lexicon.NAMING_LEMMAS else lemma for lemma in lemmas]
        self.matches = find_matches(self)
        self.chunks = (
            [(chunk.start, chunk.end, str(chunk.kind)) for chunk in chunks(example.sentence, parse)]
            if parse
            else [(start, end, "NP") for start, end in self.phrases]
        )


def _with_letter_i(words: Sequence[str], parse: Parse) -> Parse:
    """Parsers take `I` for the pronoun even in `I refers to`, where it cannot be."""
    tags, classes = list(parse.tags), list(parse.universal_tags)
    for index, word in enumerate(words):
        if word == "I":
            verb = next((after for after in words[index + 1 : index + 3] if after.isalpha()), "")
            if verb in lexicon.DEFINING_VERBS and verb.endswith("s"):
                tags[index], classes[index] = "NNP", "PROPN"
    return replace(parse, tags=tuple(tags), universal_tags=tuple(classes))


Found = Iterator[tuple[int, str]]


def sentence_features(example: Example, classes: Collection[str], frequencies: Frequencies) -> Rows:
    """The names of the features that hold at each token.

    Each parallel clause is read as a sentence, and the tokens that join them have no features.
    """
    rows: Rows = []
    for clause in parallel_clauses(example.sentence.words):
        rows += [[] for _ in range(len(rows), clause[0])]
        rows += _clause_features(_Evidence(clause_of(example, clause), frequencies), classes)
    return rows


def _clause_features(evidence: _Evidence, classes: Collection[str]) -> Rows:
    rows: Rows = [["bias"] for _ in evidence.words]
    for kind in classes:
        for index, name in FEATURE_CLASSES[kind](evidence):
            rows[index].append(name)
    return rows


def position_in(index: int, stretch: Range) -> str:
    start, end = stretch
    if index < start:
        return "just before" if index == start - 1 else "before"
    if index >= end:
        return "just after" if index == end else "after"
    return "first" if index == start else "inside"


def _window(name: str, values: Sequence[str], offsets: Iterable[int]) -> Found:
    """Each offset is -1, 0 or 1."""
    padded = ["", *values, ""]
    for offset in offsets:
        prefix = f"{name}{offset:+}="
        yield from enumerate([prefix + value for value in padded[1 + offset : 1 + offset + len(values)]])


def _everywhere(evidence: _Evidence, name: str) -> Found:
    return ((index, name) for index in range(evidence.size))


def _lexical(evidence: _Evidence) -> Found:
    yield from _window("word", evidence.lower, (-1, 0, 1))
    yield from _window("tag", evidence.tags, (-1, 0, 1))
    yield from _window(
        "tags", [f"{a} {b}" for a, b in zip(["", *evidence.tags], evidence.tags, strict=False)], (0, 1)
    )
    for index, word in enumerate(evidence.lower):
        yield index, f"stem={stem(word)}"
        if word.endswith(lexicon.SIGNAL_SUFFIXES):
            yield index, "signal suffix"
        if len(word) > 4:
            yield index, f"suffix={word[-3:]}"
        if index < 4:
            yield index, f"place={index}"


def _orthography(evidence: _Evidence) -> Found:
    for index, word in enumerate(evidence.words):
        if len(word) > 1 and word.isalpha() and word.islower() and not evidence.emphasised[index]:
            continue
        shapes = {
            "capitalised": word[:1].isupper() and index > 0,
            "capitals": len(word) > 1 and word.isupper(),
            "mixed case": not word.isupper() and any(map(str.isupper, word[1:])),
            "hyphen": "-" in word,
            "digit": any(map(str.isdigit, word)),
            "single letter": len(word) == 1 and word.isalpha(),
            "emphasised": evidence.emphasised[index],
        }
        if evidence.lower[index] != "$":
            yield from ((index, shape) for shape, holds in shapes.items() if holds)


def _keyphrases(evidence: _Evidence) -> Found:
    context = evidence.context
    phrases = (context or Outline.of([evidence.sentence])).phrases
    best = evidence.frequencies.keyphrases(phrases)
    ranks = {phrase.stems: rank for rank, phrase in enumerate(best)}
    # What stands out in one sentence is other evidence than what stands out in a document.
    name = "keyphrase" if context else "keyphrase of the sentence"
    found = set()
    for stretch, stems in phrases_in(evidence.words):
        if (rank := ranks.get(stems)) is not None:
            found |= {(index, f"{name}, {'top' if rank < 3 else 'lower'}") for index in range(*stretch)}
            if context and best[rank].first == context.position:
                found |= {(index, "keyphrase, first use") for index in range(*stretch)}
    return iter(sorted(found))


def _position(evidence: _Evidence) -> Found:
    if context := evidence.context:
        place = {
            "section_number": context.section_number,
            "section_name": context.section_name,
            "tenth": int(10 * context.position),
        }
    else:
        # W00 gives a sentence's number in its paper, but not the paper's length.
        given = evidence.sentence.metadata
        place = {key: given.get(key) for key in ("section_number", "section_name")}
        for key in ("position", "position_in_section"):
            place[key] = number.bit_length() if isinstance(number := given.get(key), int) else None
    for key, value in place.items():
        if value not in (None, ""):
            yield from _everywhere(evidence, f"{key}={str(value).lower()[:40]}")


def _corpus(evidence: _Evidence) -> Found:
    for index, word in enumerate(evidence.lower):
        yield index, f"idf={min(IDF_LEVELS - 1, int(IDF_LEVELS * evidence.frequencies.idf(stem(word))))}"


def _acronyms(evidence: _Evidence) -> Found:
    for index, word in enumerate(evidence.words):
        if evidence.word(index - 1) != "(" or evidence.word(index + 1) != ")":
            continue
        capitals = [letter.lower() for letter in word if letter.isupper()]
        if not 1 < len(capitals) < 9:
            continue
        for start in range(index - 2, max(-1, index - 2 * len(capitals) - 2), -1):
            long_form = " ".join(evidence.lower[start : index - 1])
            letters = iter(long_form)
            if long_form[:1] == capitals[0] and all(capital in letters for capital in capitals):
                yield index, "acronym"
                yield from ((place, "long form") for place in range(start, index - 1))
                break


def _surface_patterns(evidence: _Evidence) -> Found:
    for match in evidence.matches:
        name = match.pattern.name
        for part, stretch in (("term", match.term), ("definition", match.definition), ("cue", match.cue)):
            for index in range(*stretch):
                yield index, f"{name}: {part}"
                yield index, f"{match.pattern.strength} {part}: {position_in(index, stretch)}"
    for name in sorted({match.pattern.name for match in evidence.matches}):
        yield from _everywhere(evidence, f"has {name}")


def _rules(evidence: _Evidence) -> Found:
    letters = [match for match in evidence.matches if explains_letter(evidence, match)]
    kept = accepted(evidence, evidence.matches) + letters
    for match in kept:
        for part, stretch in (("term", match.term), ("definition", match.definition)):
            yield from ((index, f"rules: {part}") for index in range(*stretch))
            yield stretch[0], f"rules: {part} starts"
            if stretch[1] < evidence.size:
                yield stretch[1], f"rules: {part} has ended"
        yield from ((index, "rules: cue") for index in range(*match.cue))
    if kept:
        yield from _everywhere(evidence, "rules: found")


def _chunk_tags(evidence: _Evidence) -> Found:
    tags = ["O"] * evidence.size
    for start, end, kind in evidence.chunks:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return _window("chunk", tags, (-1, 0, 1))


def _chunk_patterns(evidence: _Evidence) -> Found:
    symbols = [
        word if kind in ("PUNCT", "CCONJ") else ""
        for word, kind in zip(evidence.lower, evidence.classes, strict=True)
    ]
    for start, _, kind in evidence.chunks:
        symbols[start] = kind
    line = " ".join(filter(None, map(_SIGNALS.get, evidence.lower, symbols)))
    for name, pattern in CHUNK_PATTERNS.items():
        if pattern.search(line):
            yield from _everywhere(evidence, name)


def _governors(evidence: _Evidence) -> Found:
    if parse := evidence.parse:
        for index, head in enumerate(parse.heads):
            yield index, f"governor={evidence.word(head)}"


def _depths(evidence: _Evidence) -> Found:
    if tree := evidence.tree:
        for index, depth in enumerate(tree.depths):
            yield index, f"depth={min(depth, 8)}"


def _paths(evidence: _Evidence) -> Found:
    if not (evidence.parse and evidence.tree):
        return
    heads, relations = evidence.parse.heads, evidence.parse.relations
    # From the root down: a path's top says which part of the clause a word is in, however deep it lies.
    paths: dict[int, tuple[str, ...]] = {}
    roots: dict[int, int] = {}
    for index in sorted(range(evidence.size), key=evidence.tree.depths.__getitem__):
        head = heads[index]
        paths[index] = () if head == ROOT else (*paths[head], relations[index])[:LONGEST_PATH]
        roots[index] = roots.get(head, index)
        verb = evidence.lemmas[roots[index]]
        yield index, f"relation={relations[index]}"
        yield index, f"path={' '.join(paths[index])}"
        yield index, f"branch={' '.join(paths[index][:1])}"
        yield index, f"branch={' '.join(paths[index][:1])} of {verb}"


def _noun_phrases(evidence: _Evidence) -> Found:
    """Each word of a noun phrase learns what stands round the phrase, and its role in the clause."""
    word, parse = evidence.word, evidence.parse
    for start, end in evidence.phrases:
        head = end - 1
        names = [f"NP follows {word(start - 1)}", f"NP precedes {word(end)}"]
        names.append(f"NP precedes {word(end)} {word(end + 1)}")
        if parse:
            head = max(index for index in range(start, end) if not start <= parse.heads[index] < end)
            role, governor = parse.relations[head], parse.heads[head]
            names += (
                f"NP is {role}",
                f"NP is {role} of {'' if governor == ROOT else evidence.lemmas[governor]}",
            )
        opener = word(start) if evidence.classes[start] in ("DET", "PRON") else ""
        names.append(f"NP has {opener} {evidence.tags[head]}")
        for index in range(start, end):
            if evidence.classes[index] != "DET":
                yield from ((index, name) for name in names)


def _landmarks(evidence: _Evidence) -> Found:
    """The nearest verb on either side, and the nearest thing that could end a phrase."""
    for side, order in (("last", range(evidence.size)), ("next", reversed(range(evidence.size)))):
        verb, stop = f"{side} verb=", f"{side} stop="
        for index in order:
            yield index, verb
            yield index, stop
            if evidence.classes[index] in ("VERB", "AUX"):
                verb, stop = f"{side} verb={evidence.lemmas[index]}", f"{side} stop=verb"
            elif evidence.classes[index] in ("PUNCT", "CCONJ", "SCONJ") and evidence.lower[index] != "-":
                stop = f"{side} stop={evidence.lower[index]}"


FEATURE_CLASSES: dict[str, Callable[[_Evidence], Found]] = {
    "FC1": _lexical,
    "FC2": _orthography,
    "FC3": _keyphrases,
    "FC4": _corpus,
    "FC5": _position,
    "FC6": _acronyms,
    "FC7": _surface_patterns,
    "FC8": _chunk_tags,
    "FC9": _chunk_patterns,
    "FC10": _governors,
    "FC11": _depths,
    "FC12": _paths,
    "rules": _rules,
    "phrases": _noun_phrases,
    "landmarks": _landmarks,
}


def feature_classes(without: Collection[str] = (), including: Collection[str] = ()) -> list[str]:
    """The default classes, with some switched off and others on."""
    if unknown := {*without, *including} - set(FEATURE_CLASSES):
        raise ValueError(
            f"There is no feature class '{min(unknown)}'. Choose from {', '.join(FEATURE_CLASSES)}."
        )
    if both := set(without) & set(including):
        raise ValueError(f"{min(both)} cannot be switched both on and off.")
    off = {*without, *OFF_BY_DEFAULT} - set(including)
    return [kind for kind in FEATURE_CLASSES if kind not in off]
