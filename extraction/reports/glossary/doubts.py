"""Why a model's pair is set aside. What people confirmed is never doubted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from extraction.reports.glossary.acronyms import SHORTEST_SHARED_ACRONYM, letters_of
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.ranking import FUNCTION_WORDS, NO_OPENING, content_words
from extraction.reports.glossary.spellings import is_acronym
from extraction.scoring.plurals import singular
from extraction.terms import lexicon

Doubt = Pair.Doubt
LONGEST_TERM = 100
# Below it a definition must at least open as a noun phrase does.
FAIR_CONFIDENCE = 0.5
HIGH_CONFIDENCE = 0.7
FEWEST_CITATIONS = 2
# Any paper calls its own work so.
_GENERIC_WORDS = """
    algorithm method model system technique procedure process program framework architecture component module
    implementation experiment data equation formula function parameter variable score number set list item
    symbol notation description feature rule strategy scheme version baseline performance analysis numerator
    denominator term factor weight fourth fifth axis x-axis y-axis column row curve arrow"""
_GENERIC = lexicon.DISCOURSE.union(_GENERIC_WORDS.split())
_POINTING = (lexicon.POINTERS - {"one", "two", "three", "four"}).union(
    ["following", "above", "former", "latter", "same", "resulting", "present", "proposed", "various"]
)
_OWNING = frozenset({"this", "these", "our", "their", "its", "first", "second", "third", "next", "other"})
_INTRODUCING = frozenset({"a", "an", "called", "termed", "term"})
_CITED = re.compile(
    r"\b((?:Ma?c)?[A-Z][^\W\d_A-Z]+(?:-[A-Z][^\W\d_A-Z]+)?)"
    r"(?: et al\b|(?: (?:and|&) [A-Z][\w-]+)?(?:, | [(\[])(?:19|20)\d\d)"
)


def _is_vague(pair: Pair, before: str, after: str) -> bool:
    words = [word if is_acronym(word) else word.lower() for word in pair.spelling.split()]
    if len(pair.spelling) > LONGEST_TERM or (words[0] in _POINTING and not pair.long_form):
        return True
    if all(word in FUNCTION_WORDS or {word, singular(word)} & _GENERIC for word in words):
        return before not in _INTRODUCING or words[-1] in lexicon.EMPTY_GENERA
    # "The probability of a tree is …" says how one is computed, not what the word means.
    is_instance = before == "the" and len(words) == 1 and not pair.definition.startswith(("a ", "an "))
    is_instance &= pair.confidence is not None and (
        after == "of" or pair.spelling != pair.term or pair.confidence < HIGH_CONFIDENCE
    )
    return pair.spelling.islower() and (before in _OWNING or is_instance)


def _is_fragment(pair: Pair) -> bool:
    words = re.findall(r"[\w-]+", pair.definition.lower()) or [""]
    told = content_words(pair.definition) - content_words(pair.term)
    if words[0] in lexicon.ARTICLES:
        return not told or words[-1] in lexicon.ARTICLES
    if pair.confidence is None:
        # The rules also find conditions and equations: "… if for every input …".
        return not told and "=" not in pair.definition
    return len(told) < 2 or pair.confidence < FAIR_CONFIDENCE or words[0] in NO_OPENING


def doubt_about(pair: Pair, sentence: str) -> Doubt:
    """What the pair and its sentence alone show."""
    before = re.findall(r"\w+", sentence[: pair.term_start or 0].lower()) or [""]
    after = sentence[pair.term_end or len(sentence) :].split() or [""]
    if pair.is_symbol or "=" in pair.spelling:
        return Doubt.SYMBOL
    if _is_vague(pair, before[-1], after[0]):
        return Doubt.VAGUE
    is_expansion = pair.long_form and pair.long_form != pair.spelling
    return Doubt.FRAGMENT if not is_expansion and _is_fragment(pair) else Doubt.NONE


def _distance(pair: Pair) -> int:
    """A definition after its term is nearer than any before it."""
    gap = (pair.definition_start or 0) - (pair.term_start or 0)
    return gap if gap > 0 else 10_000 - gap


def doubts_across(pairs: Sequence[Pair], texts: Iterable[str]) -> None:
    """Add what only the other pairs and the project's citations show. Call it once acronyms are resolved."""
    cited = Counter(name for text in texts for name in _CITED.findall(text))
    common_words = {pair.spelling for pair in pairs if pair.spelling.islower()}
    by_term = defaultdict(list)
    for pair in pairs:
        if pair.origin == Pair.Origin.SUGGESTED:
            by_term[pair.sentence_id, pair.term_start].append(pair)
    for alike in by_term.values():
        for number, pair in enumerate(sorted(alike, key=_distance)):
            is_bare = is_acronym(pair.spelling) and not pair.long_form
            if is_bare and len(letters_of(pair.spelling)) < SHORTEST_SHARED_ACRONYM:
                pair.doubt = Doubt.SYMBOL
            elif cited[pair.spelling] >= FEWEST_CITATIONS and pair.spelling.lower() not in common_words:
                pair.doubt = Doubt.AUTHOR
            elif number and not pair.doubt:
                pair.doubt = Doubt.STRAY
