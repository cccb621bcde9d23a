"""The order of a term's definitions, and which of them differ sharply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from annotation.corpora.folding import fold
from extraction.reports.glossary.models import Pair
from extraction.terms import lexicon

STEM_LETTERS = 5
# The rules give no confidence.
UNKNOWN_CONFIDENCE = 0.6
SOLID_CONFIDENCE = 0.6
SOLID_FORM = 0.85
FORM_WEIGHT = 1.5
FULL_LENGTH = 6
# Characters between a term and its definition: from ": " to " (CRFs) are defined as ".
JOINING_GAPS = range(2, 25)
FUNCTION_WORDS = frozenset[str]().union(*lexicon.CLOSED_CLASSES.values())
_EMPTY = FUNCTION_WORDS | lexicon.DEFINING_VERBS | {"used", "defined"}
NO_OPENING = lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | lexicon.SUBORDINATORS | lexicon.AUXILIARIES


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """Cut to their first letters, so that "retrieved" meets "retrieval"."""
    words = re.findall(r"[^\W\d_]{3,}|[\u3040-\u9fff]", fold(re.sub(r"\\[A-Za-z]+", " ", text)))
    return frozenset(word.removesuffix("s")[:STEM_LETTERS] for word in words if word not in _EMPTY)


def _confidence(pair: Pair) -> float:
    return 1 if pair.is_confirmed else UNKNOWN_CONFIDENCE if pair.confidence is None else pair.confidence


def _form(pair: Pair, words: frozenset[str]) -> float:
    """From 0 to 1: a definition is a noun phrase of some length, whole, that neither judges nor points,
    and follows its term after a word or two."""
    plain = re.findall(r"[\w-]+", pair.text.lower()) or [""]
    opening = 1 if plain[0] in lexicon.ARTICLES else 0 if plain[0] in NO_OPENING else 0.5
    is_whole = plain[-1] not in _EMPTY and pair.text.count("(") == pair.text.count(")")
    is_neutral = lexicon.JUDGEMENTS.isdisjoint(plain[:4]) and {"we", "our", "this"}.isdisjoint(plain)
    is_joined = (pair.definition_start or 0) - (pair.term_end or 0) in JOINING_GAPS
    return (opening + min(len(words) / FULL_LENGTH, 1) + is_whole + is_neutral + is_joined) / 5


def _senses(pairs: Sequence[Pair], words: Sequence[frozenset[str]]) -> None:
    """Number the groups that shared words connect, in the order of the pairs."""
    holders = defaultdict(list)
    for index, own in enumerate(words):
        for word in own:
            holders[word].append(index)
    count = 0
    for first, pair in enumerate(pairs):
        if pair.sense is None:
            waiting = [first]
            while waiting:
                index = waiting.pop()
                if pairs[index].sense is None:
                    pairs[index].sense = count
                    waiting += [other for word in words[index] for other in holders.pop(word, ())]
            count += 1


def pairs_rank(pairs: Sequence[Pair]) -> None:
    """Set the `rank` and `sense` of one entry's pairs.

    The chosen one comes first, then the confirmed, then the suggested, each by the sum of confidence, good
    form, and agreement: how many of its words other documents use for the term too.
    """
    name = frozenset().union(*(content_words(f"{pair.spelling} {pair.long_form}") for pair in pairs))
    words = {id(pair): content_words(pair.text) - name for pair in pairs}
    users = defaultdict(set)
    for pair in pairs:
        for word in words[id(pair)]:
            users[word].add(pair.document_id)

    def merit(pair: Pair) -> float:
        own = words[id(pair)]
        agreement = sum(1 - 1 / len(users[word]) for word in sorted(own)) / max(len(own), FULL_LENGTH)
        return _confidence(pair) + FORM_WEIGHT * _form(pair, own) + agreement

    ranked = sorted(
        pairs,
        key=lambda p: (not p.wording, not p.is_confirmed, bool(p.doubt), -merit(p), p.sentence_id, p.digest),
    )
    for rank, pair in enumerate(ranked):
        pair.rank, pair.sense = rank, None
    solid = [
        pair
        for pair in ranked
        if len(words[id(pair)]) > 1
        and (
            pair.is_confirmed
            or (
                not pair.doubt
                and _confidence(pair) >= SOLID_CONFIDENCE
                and _form(pair, words[id(pair)]) > SOLID_FORM
            )
        )
    ]
    # Two definitions in one sentence are parts of one.
    _senses(solid, [words[id(pair)] | {f"#{pair.sentence_id}"} for pair in solid])
