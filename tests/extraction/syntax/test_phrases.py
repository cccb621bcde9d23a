import pytest

from annotation.text.documents import Sentence
from annotation.text.tokenising import tokenise
from extraction.syntax import chunks, noun_phrases, phrase_ranges
from extraction.syntax.phrases import without_edge_punctuation
from tests.support.parsers import spacy_parser, written_parse

SCHEMES = {
    "ud": "An/DET/3/det abelian/ADJ/3/amod group/NOUN/7/nsubj is/AUX/7/cop a/DET/7/det finite/ADJ/7/amod "
    "set/NOUN/0/root with/ADP/10/case an/DET/10/det operation/NOUN/7/nmod that/PRON/14/nsubj "
    "does/AUX/14/aux not/PART/14/advmod vary/VERB/10/acl:relcl ./PUNCT/7/punct",
    "spacy": "An/DET/3/det abelian/ADJ/3/amod group/NOUN/4/nsubj is/AUX/0/root a/DET/7/det finite/ADJ/7/amod "
    "set/NOUN/4/attr with/ADP/7/prep an/DET/10/det operation/NOUN/8/pobj that/PRON/14/nsubj "
    "does/AUX/14/aux not/PART/14/neg vary/VERB/10/relcl ./PUNCT/4/punct",
}


def presses(ranges, token, wanted):
    """How often a selection must grow to the next larger phrase, from one token, to be `wanted`."""
    selection, count = (token, token + 1), 0
    while selection != wanted:
        larger = [r for r in ranges if r != selection and r[0] <= selection[0] and selection[1] <= r[1]]
        selection, count = min(larger, key=lambda r: r[1] - r[0]), count + 1
    return count


@pytest.mark.parametrize("scheme", SCHEMES)
def test_both_schemes_give_the_same_chunks(scheme):
    sentence, parse = written_parse(scheme, SCHEMES[scheme])
    assert [(c.kind, " ".join(sentence.words[c.start : c.end])) for c in chunks(sentence, parse)] == [
        ("NP", "An abelian group"),
        ("VP", "is"),
        ("NP", "a finite set"),
        ("PP", "with"),
        ("NP", "an operation"),
        ("NP", "that"),
        ("VP", "does not vary"),
    ]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_term_and_its_definition_are_a_few_presses_away(scheme):
    ranges = phrase_ranges(*written_parse(scheme, SCHEMES[scheme]))
    assert presses(ranges, 1, (1, 3)) == 1
    assert presses(ranges, 4, (4, 14)) == 2
    assert presses(ranges, 6, (4, 14)) == 3


def test_a_formula_is_a_phrase_of_its_own_unless_it_modifies_a_noun():
    text = "The mass $m$ lies in an $n$-dimensional space."
    sentence = Sentence(text, tokenise(text))
    [parse] = spacy_parser().parse([sentence])
    found = [
        text[sentence.tokens[a][0] : sentence.tokens[b - 1][1]] for a, b in noun_phrases(sentence, parse)
    ]
    assert found == ["The mass", "$m$", "an $n$-dimensional space"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (", a set .", "a set"),
        ("( a set ) .", "a set"),
        ("a set ( or class ) .", "a set ( or class )"),
        ('the " core " ,', 'the " core "'),
        ("( a , b ) pairs", "( a , b ) pairs"),
        ("about 5 % .", "about 5 %"),
        (". ,", ""),
    ],
)
def test_trimming_keeps_brackets_whole(given, kept):
    words = given.split()
    assert " ".join(words[slice(*without_edge_punctuation(words, 0, len(words)))]) == kept
