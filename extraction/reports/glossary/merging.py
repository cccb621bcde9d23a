"""The entry that each pair joins if nobody decides otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from extraction.reports.glossary.acronyms import (
    SHORTEST_SHARED_ACRONYM,
    both_forms,
    initials_of,
    introduced_in,
    is_phrase,
    letters_of,
    stands_for,
)
from extraction.reports.glossary.doubts import doubt_about
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.ranking import content_words
from extraction.reports.glossary.spellings import (
    best_form,
    cleaned,
    is_acronym,
    is_symbol,
    key_of,
    singular_acronym,
)

LONGEST_VARIABLE = 4
# An acronym and its long form, with the document and the sentence that introduce them.
Introduction = tuple[str, str, int, int]


def _is_variable(pair: Pair, sentence: str) -> bool:
    """As in "where cef is the count", which a PDF's text gives for c with the index ef."""
    is_short = len(pair.spelling.replace(" ", "")) <= LONGEST_VARIABLE and not pair.acronym
    return is_short and sentence[: pair.term_start or 0].lower().endswith("where ")


def pair_read(pair: Pair, sentence: str) -> None:
    """Fill in what the pair alone says about its term."""
    is_suggested = pair.origin == Pair.Origin.SUGGESTED
    pair.spelling = cleaned(pair.term, is_suggested=is_suggested)
    if forms := both_forms(pair.spelling):
        pair.acronym, pair.long_form = forms
        pair.spelling = pair.long_form
    elif is_acronym(pair.spelling):
        pair.acronym = singular_acronym(pair.spelling)
        if stands_for(pair.acronym, words := cleaned(pair.definition)):
            pair.long_form = words
    if is_suggested and not is_acronym(pair.spelling):
        # A model often marks only the end of "named entity recognition (NER)".
        for acronym, long_form in introduced_in(sentence):
            ending = f" {pair.spelling} ({acronym}"
            if ending in sentence and long_form.endswith(f" {pair.spelling}"):
                pair.acronym, pair.long_form, pair.spelling = acronym, long_form, long_form
    pair.found_key = key_of(pair.long_form or pair.spelling)
    pair.is_symbol = is_symbol(pair.spelling) or (is_suggested and _is_variable(pair, sentence))
    pair.doubt = doubt_about(pair, sentence) if is_suggested else Pair.Doubt.NONE


class _LongForms:
    """What each acronym is said to stand for, in a sentence, in a document and in the project."""

    def __init__(self, introductions: Iterable[Introduction]) -> None:
        self.said: dict[tuple[str, str, int], set[str]] = defaultdict(set)
        self.wordings: dict[str, Counter[str]] = defaultdict(Counter)
        self.acronyms: dict[str, str] = {}
        for acronym, long_form, document, sentence in introductions:
            key, letters = key_of(long_form), letters_of(acronym)
            scopes = [("sentence", sentence), ("document", document)]
            # One word cut short, "REC" for recall, is a table's heading and holds only where it is said.
            if is_phrase(long_form):
                self.acronyms.setdefault(key, acronym)
                scopes.append(("project", 0))
            for scope in scopes:
                self.said[letters, *scope].add(key)
            self.wordings[key][long_form] += 1

    def nearest(self, pair: Pair) -> set[str]:
        """The keys of its long forms."""
        letters = letters_of(pair.acronym)
        scopes = [("sentence", pair.sentence_id), ("document", pair.document_id)]
        if len(letters) >= SHORTEST_SHARED_ACRONYM:
            scopes.append(("project", 0))
        return next((forms for scope in scopes if (forms := self.said.get((letters, *scope)))), set())


def _by_initials(bare: Sequence[Pair], phrases: Sequence[Pair]) -> str:
    """The one term that has an unexplained acronym's initials, if more than those speaks for it."""
    if len({pair.found_key for pair in phrases}) != 1:
        return ""
    words = [set().union(*(content_words(pair.definition) for pair in side)) for side in (bare, phrases)]
    is_likely = (
        all(any(pair.is_confirmed for pair in side) for side in (bare, phrases))
        or not {pair.document_id for pair in bare}.isdisjoint(pair.document_id for pair in phrases)
        or len(words[0] & words[1]) > 1
    )
    return phrases[0].spelling if is_likely else ""


def acronyms_resolve(pairs: Sequence[Pair], introductions: Iterable[Introduction]) -> dict[str, str]:
    """Lead each acronym to its long form, unless it may have two. Returns the keys that so moved whole."""
    own = [(p.acronym, p.long_form, p.document_id, p.sentence_id) for p in pairs if p.long_form]
    long_forms = _LongForms([*own, *introductions])
    unexplained, by_initials = defaultdict(list), defaultdict(list)
    for pair in pairs:
        if not pair.acronym:
            pair.acronym = long_forms.acronyms.get(pair.found_key, "")
            for initials in initials_of(pair.spelling) if not pair.doubt else ():
                by_initials[initials].append(pair)
        elif not pair.long_form:
            forms = long_forms.nearest(pair)
            if len(forms) == 1:
                [pair.found_key] = forms
                pair.long_form = best_form(long_forms.wordings[pair.found_key])
            elif not forms and len(letters_of(pair.acronym)) >= SHORTEST_SHARED_ACRONYM:
                unexplained[letters_of(pair.acronym)].append(pair)
    for letters, bare in unexplained.items():
        if long_form := _by_initials(bare, by_initials[letters]):
            for pair in bare:
                pair.found_key, pair.long_form = key_of(long_form), long_form

    ends = defaultdict(set)
    for pair in pairs:
        ends[key_of(pair.spelling)].add(pair.found_key)
    return {key: next(iter(found)) for key, found in ends.items() if len(found) == 1 and key not in found}
