from django import template
from django.utils.safestring import SafeString

from annotation.corpora.folding import places_of
from annotation.corpora.markup import formula_html, sentence_html
from annotation.labels.search_words import phrases_of
from annotation.text.documents import Sentence
from annotation.text.tokenising import find_formulae
from extraction.reports.glossary.models import Pair
from extraction.reports.glossary.selectors import MOST_WORDS, year_of

register = template.Library()
register.filter("year", year_of)
register.filter("formula", formula_html)


@register.filter
def typeset(text: object, words: str = "") -> SafeString:
    """With its formulae, and with the words of a search marked."""
    plain = str(text)
    patterns = [phrase.pattern for phrase in phrases_of(words)[:MOST_WORDS]]
    found = [(*place, "found") for place in places_of(patterns, plain)] if patterns and plain else []
    return sentence_html(Sentence(plain, tuple(find_formulae(plain))), found)


@register.filter
def in_sentence(pair: Pair) -> SafeString:
    extra = "" if pair.origin == Pair.Origin.CURATED else " suggested"
    halves = (
        (pair.term_start, pair.term_end, "term"),
        (pair.definition_start, pair.definition_end, "definition"),
    )
    marks = [(start, end, label + extra) for start, end, label in halves if start is not None and end]
    return sentence_html(pair.sentence.pure(), marks)
