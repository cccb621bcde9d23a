"""The contract that both parsers keep."""

import json
import subprocess
import sys

import pytest

from annotation.text.documents import Sentence
from annotation.text.tokenising import sentence_from_words, tokenise
from extraction.syntax import Parse, chunks, noun_phrases, phrase_ranges
from extraction.syntax.parses import ROOT
from tests.support.needs import shared_path
from tests.support.parsers import spacy_parser, stanza_parser

RING = "A ring is a set with two operations."
AWKWARD = [
    "It rains. It pours! Does it?",
    "Here $E = m c^2$ and $\\alpha$ , see https://example.org/a and 漢字 😀 don’t",
    ".",
    "",
    "word and " * 230,
]


def sentence(text):
    return Sentence(text, tokenise(text))


@pytest.fixture(params=["spacy", "tiny stanza", "small stanza"])
def parser(request):
    if request.param == "spacy":
        return spacy_parser()
    if request.param == "tiny stanza":
        return stanza_parser(request.getfixturevalue("tiny_stanza"))
    return stanza_parser(shared_path("stanza-small"))


def test_every_sentence_gets_one_tree_over_its_own_tokens(parser):
    sentences = [*map(sentence, AWKWARD), sentence_from_words(["New York", "grows"])]
    for given, parse in zip(sentences, parser.parse(sentences), strict=True):
        size = len(given.tokens)
        columns = (parse.lemmas, parse.tags, parse.universal_tags, parse.heads, parse.relations)
        assert {len(column) for column in columns} == {size}
        assert parse.heads.count(ROOT) == min(size, 1)
        for index in range(size):
            seen = set()
            while index != ROOT:
                assert index not in seen
                seen.add(index)
                index = parse.heads[index]
        assert all(0 <= start < end <= size for start, end in phrase_ranges(given, parse))
        edges = [edge for chunk in chunks(given, parse) for edge in (chunk.start, chunk.end)]
        assert edges == sorted(edges)


def test_no_sentences_give_no_parses(parser):
    assert parser.parse([]) == []


def test_it_finds_the_subject_and_the_noun_phrases(parser):
    [parse] = parser.parse([sentence(RING)])
    assert parse.scheme == {"stanza": "ud", "spacy": "spacy"}[parser.name]
    assert (parse.lemmas[1], parse.tags[1], parse.relations[1]) == ("ring", "NN", "nsubj")
    assert noun_phrases(sentence(RING), parse) == [(0, 2), (3, 5), (6, 8)]
    assert (3, 8) in phrase_ranges(sentence(RING), parse)


@pytest.mark.parametrize("symbol", ["$m = \\frac{a}{b}$", "μ"])
def test_a_symbol_is_a_noun_that_keeps_its_own_lemma(parser, symbol):
    [parse] = parser.parse([sentence(f"Here {symbol} is the mass.")])
    assert (parse.lemmas[1], parse.universal_tags[1], parse.relations[1]) == (symbol, "NOUN", "nsubj")


def test_a_parse_survives_json(parser):
    [parse] = parser.parse([sentence(RING)])
    assert Parse.from_json(json.loads(json.dumps(parse.to_json()))) == parse


def test_the_version_names_the_library(parser):
    assert sys.modules[parser.name].__version__ in parser.version


def test_importing_the_packages_loads_no_heavy_library():
    code = "import sys, extraction.syntax, extraction.terms; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"torch", "stanza", "spacy", "sklearn", "pycrfsuite", "django"}.isdisjoint(loaded.split())
