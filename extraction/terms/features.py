"""The CRF's features: the classes of Jin et al. (2013), and three of our own."""

from collections.abc import Callable, Collection

from extraction.terms import lexicon, parse_features
from extraction.terms.clauses import clause_of, parallel_clauses
from extraction.terms.context import Outline, phrases_in, stem
from extraction.terms.evidence import Evidence, Found, Frequencies, everywhere, position_in, window
from extraction.terms.examples import Example
from extraction.terms.rules import accepted, explains_letter

# Raise it with any change to the features, the rules or the chunks: saved models are then trained again.
FEATURE_VERSION = 3
IDF_LEVELS = 8
# Position lowered the paper's scores.
OFF_BY_DEFAULT = ("FC5",)

# Features that repeat another token's, and so add nothing to a summary of the whole sentence.
NEIGHBOURS = ("word-1", "word+1", "tag-1", "tag+1", "tags+1", "chunk-1", "chunk+1", "governor")

Rows = list[list[str]]


def sentence_features(example: Example, classes: Collection[str], frequencies: Frequencies) -> Rows:
    """The names of the features that hold at each token.

    Each parallel clause is read as a sentence, and the tokens that join them have no features.
    """
    rows: Rows = []
    for clause in parallel_clauses(example.sentence.words):
        rows += [[] for _ in range(len(rows), clause[0])]
        rows += _clause_features(Evidence(clause_of(example, clause), frequencies), classes)
    return rows


def _clause_features(evidence: Evidence, classes: Collection[str]) -> Rows:
    rows: Rows = [["bias"] for _ in evidence.words]
    for kind in classes:
        for index, name in FEATURE_CLASSES[kind](evidence):
            rows[index].append(name)
    return rows


def _lexical(evidence: Evidence) -> Found:
    yield from window("word", evidence.lower, (-1, 0, 1))
    yield from window("tag", evidence.tags, (-1, 0, 1))
    yield from window(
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


def _orthography(evidence: Evidence) -> Found:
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


def _keyphrases(evidence: Evidence) -> Found:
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


def _position(evidence: Evidence) -> Found:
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
            yield from everywhere(evidence, f"{key}={str(value).lower()[:40]}")


def _corpus(evidence: Evidence) -> Found:
    for index, word in enumerate(evidence.lower):
        yield index, f"idf={min(IDF_LEVELS - 1, int(IDF_LEVELS * evidence.frequencies.idf(stem(word))))}"


def _acronyms(evidence: Evidence) -> Found:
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


def _surface_patterns(evidence: Evidence) -> Found:
    for match in evidence.matches:
        name = match.pattern.name
        for part, stretch in (("term", match.term), ("definition", match.definition), ("cue", match.cue)):
            for index in range(*stretch):
                yield index, f"{name}: {part}"
                yield index, f"{match.pattern.strength} {part}: {position_in(index, stretch)}"
    for name in sorted({match.pattern.name for match in evidence.matches}):
        yield from everywhere(evidence, f"has {name}")


def _rules(evidence: Evidence) -> Found:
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
        yield from everywhere(evidence, "rules: found")


FEATURE_CLASSES: dict[str, Callable[[Evidence], Found]] = {
    "FC1": _lexical,
    "FC2": _orthography,
    "FC3": _keyphrases,
    "FC4": _corpus,
    "FC5": _position,
    "FC6": _acronyms,
    "FC7": _surface_patterns,
    "FC8": parse_features.chunk_tags,
    "FC9": parse_features.chunk_patterns,
    "FC10": parse_features.governors,
    "FC11": parse_features.depths,
    "FC12": parse_features.paths,
    "rules": _rules,
    "phrases": parse_features.noun_phrases,
    "landmarks": parse_features.landmarks,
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
