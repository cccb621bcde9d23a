"""Several terms and definitions in one sentence."""

from dataclasses import replace

import pytest

from annotation.formats import w00
from annotation.text.labels import Link
from extraction.terms import Example, make_labeller
from extraction.terms.clauses import parallel_clauses
from extraction.terms.decoding import Decoder
from tests.support.marked import labelled, marked
from tests.support.needs import shared_path
from tests.support.parsers import spacy_parser, stanza_parser

TWO_PAIRS = "[I] refers to {an interior character} and [L] indicates {the last one}"


def assert_finds_both_pairs(parser, training):
    sentence, labels = labelled(TWO_PAIRS)
    examples = [*training, Example(sentence, None)]
    assert not any("interior character" in example.sentence.text for example in training)
    parses = parser.parse([example.sentence for example in examples])
    *training, example = (replace(each, parse=parse) for each, parse in zip(examples, parses, strict=True))
    [found] = make_labeller("crf").fit(training).predict([example])
    assert marked(sentence, found.labels) == TWO_PAIRS
    assert found.labels == labels


@pytest.mark.parametrize("parser", [spacy_parser, lambda: stanza_parser(shared_path("stanza-small"))])
def test_the_demo_teaches_it_on_either_parsers_trees(demo, parser):
    assert_finds_both_pairs(parser(), demo)


def test_a_quarter_of_w00_teaches_it():
    record = w00.read(shared_path("data/w00/W00_dataset.zip").read_bytes(), "W00", print)
    sentences = record.document.sentences
    training = [Example(sentence, None, record.labellings[n].labels) for n, sentence in enumerate(sentences)]
    assert_finds_both_pairs(spacy_parser(), training[::4])


@pytest.mark.parametrize(
    "text",
    [
        "x is a row | and | y is a column",
        "x is a row | , | y is a column | , and | the last letter denotes a cell",
        "x is a row that we keep | ; | y is a column",
        "x is a row | , whereas | y is a column",
        "x and y are rows",
        "x is a row and is long",
        "x is a row , and it is long",
        "x is a row , and also is long",
        "x is full if y is long and z is short",
        "x is a row ( y is long , z is short )",
        "",
    ],
)
def test_parallel_clauses(text):
    words = text.replace("|", "").split()
    assert [words[start:end] for start, end in parallel_clauses(words)] == [
        clause.split() for clause in text.split("|")[::2]
    ]


@pytest.mark.parametrize(("second", "links"), [(0.35, [(0, 1), (2, 3)]), (0.1, [(0, 1)])])
def test_a_less_sure_clause_keeps_its_pair_and_a_doubtful_one_loses_it(second, links):
    sentence, labels = labelled(TWO_PAIRS)
    tags, joiner = labels.tags(sentence.tokens), sentence.words.index("and")
    marginals = {
        tag: [(tag == own) * (0.9 if n < joiner else second) for n, own in enumerate(tags)] for tag in "TD"
    }
    found = Decoder(0.3, 0.5, 0.5, slope=1, intercept=0).decode(sentence, marginals).labels
    assert found.spans == labels.spans[: 2 * len(links)]
    assert found.links == tuple(Link(*link) for link in links)
