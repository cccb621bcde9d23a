"""The 29 features of Table 1 in Schubotz et al. (2017). A feature's name begins with its number."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from extraction.identifiers.pairs import FORMULA, IDENTIFIER, Context, Pair
from extraction.identifiers.patterns import matching_pattern
from extraction.identifiers.untrained import closeness
from extraction.syntax.parses import ROOT, Parse

Features = dict[tuple[int, str], float]

PATTERNS = frozenset(range(1, 11))
WORDS = frozenset(range(17, 22))
DEPENDENCIES = frozenset(range(22, 27))
ALL = frozenset(range(1, 30))
VARIANTS = {
    "svm": ALL,
    "svm-st-pm": ALL - WORDS - DEPENDENCIES,
    "svm-no-dg": ALL - DEPENDENCIES,
    "svm-no-pm": ALL - PATTERNS,
}
PATH_LENGTH = 3
_WEIGHTS = {17: 0.5, 18: 0.3, 19: 0.5, 20: 0.3, 21: 0.5, 22: 2.0, 27: 2.0, 28: 2.0, 29: 2.0}


def features(pair: Pair, numbers: Collection[int] = ALL, *, scaled: bool = False) -> Features:
    """Unless they are `scaled`, values lie between 0 and 1. Those that are 0 are left out."""
    found = dict.fromkeys(_facts(pair), 1.0)
    if parse := pair.context.parse:
        path = _path(parse, pair.phrase.head, pair.mention.token)
        found |= dict.fromkeys(_along(pair, parse, path), 1.0)
        found[22, "edges"] = 1 / (len(path) - 1)
    found[27, "words"] = closeness(pair.distance, 5)
    found[28, "sentences"] = closeness(pair.delay, 3)
    found[29, "frequency"] = pair.frequency
    return {
        name: value * _weight(name) if scaled else value
        for name, value in found.items()
        if value and name[0] in numbers
    }


@lru_cache(maxsize=50_000)
def _weight(name: tuple[int, str]) -> float:
    """Unscaled, the dozens of features about neighbouring words would drown the few that say the most."""
    number, detail = name
    if number in (23, 24):
        return 1.5 if detail.split(" ")[1] == "0" else 0.5
    return _WEIGHTS.get(number, 1.5)


def _facts(pair: Pair) -> Iterator[tuple[int, str]]:
    context, token, phrase = pair.context, pair.mention.token, pair.phrase
    if pattern := matching_pattern(pair):
        yield pattern, "pattern"
    between = [context.words[index] for index in pair.between]
    opened = between.count("(") - between.count(")")
    inner = 0 if opened == 0 else (1 if (opened > 0) == pair.identifier_first else -1)
    holds = {
        (11, "colon"): ":" in between,
        (12, "comma"): "," in between,
        (13, "mathematics"): FORMULA in between or IDENTIFIER in between,
        (14, "definiens in parentheses"): inner > 0,
        (15, "identifier in parentheses"): inner < 0,
        (16, "identifier first"): pair.identifier_first,
    }
    yield from (name for name, holding in holds.items() if holding)
    yield from _around(context, phrase.start, phrase.end, 2, 17)
    yield from _around(context, token, token + 1, 3, 19)
    if parse := context.parse:
        verbs = (index for index in pair.between if parse.universal_tags[index] in ("VERB", "AUX"))
        if (verb := next(verbs, None)) is not None:
            yield 21, context.words[verb]


def _around(context: Context, start: int, end: int, width: int, number: int) -> Iterator[tuple[int, str]]:
    """The neighbours by their places, and as the next feature their n-grams."""
    for side, places in (
        ("before", range(start - 1, start - 1 - width, -1)),
        ("after", range(end, end + width)),
    ):
        for kind, row in zip(
            ("word", "tag"), zip(*(_token(context, at) for at in places), strict=True), strict=True
        ):
            for index, item in enumerate(row):
                yield number, f"{side} {kind} {index} {item}"
                for last in range(index, width):
                    yield number + 1, f"{side} {kind} {' '.join(row[index : last + 1])}"


def _token(context: Context, index: int) -> tuple[str, str]:
    if not 0 <= index < len(context.words):
        return "<edge>", "<edge>"
    word = context.words[index]
    if word in (FORMULA, IDENTIFIER):
        return word, word
    return word, context.parse.tags[index] if context.parse else ""


def _path(parse: Parse, start: int, end: int) -> list[int]:
    """The tokens from one to the other in the tree, both included."""
    up, down = [start], [end]
    for chain in (up, down):
        while parse.heads[chain[-1]] != ROOT:
            chain.append(parse.heads[chain[-1]])
    while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
        up.pop()
        down.pop()
    return up + down[-2::-1]


def _along(pair: Pair, parse: Parse, path: list[int]) -> Iterator[tuple[int, str]]:
    """The path from each end. An end is its own word, and has its kind for a tag."""
    ends = (
        (23, path, pair.phrase.text.lower(), pair.phrase.width),
        (24, path[::-1], pair.mention.identifier, "borrowed" if pair.borrowed else pair.mention.role),
    )
    yield 23, f"head 0 {parse.lemmas[path[0]].lower()}"
    for number, tokens, word, kind in ends:
        yield number, f"word 0 {word}"
        yield number, f"tag 0 {kind}"
        steps = ""
        for place, (last, token) in enumerate(pairwise(tokens[: PATH_LENGTH + 1]), 1):
            rises = parse.heads[last] == token
            steps += f" <{parse.relations[last]}" if rises else f" >{parse.relations[token]}"
            word, tag = ("<end>", "<end>") if token == tokens[-1] else _token(pair.context, token)
            yield number, f"word {place} {word}"
            yield number, f"tag {place} {tag}"
            yield number, f"steps{steps}"
        if parse.heads[tokens[0]] == tokens[1]:
            yield number + 2, "incoming"
