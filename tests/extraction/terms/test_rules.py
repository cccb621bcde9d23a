from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.text.documents import Mark
from annotation.text.tokenising import sentence_from_words
from extraction.terms import Example, make_labeller
from tests.support.marked import labelled, marked
from tests.support.parsers import spacy_parser, written_parse

DEFINITIONS = [
    "A [ring] is {a set}.",
    "A [field] is {a commutative ring}.",
    "A [ring] is {a set with two operations}.",
    "In physics, the [centre of mass] is {the average position of all matter in a body}.",
    "The [degree] of a vertex is {the number of edges that meet at it}.",
    "[Word sense disambiguation] (WSD) is {the task of choosing the meaning of a word} (Smith, 1999).",
    "[Enzymes] are {proteins that speed up reactions}.",
    "[Precision] is usually defined as {the share of answers that are right}.",
    "The [accuracy] is defined by {the share of correct tags}.",
    "We define the [time constant] as {the time in which the charge halves}.",
    "The definition of [power] is {work done per unit of time}.",
    "[Entropy] is {a measure of disorder}.",
    "A [grammar] consists of {rules and a start symbol}.",
    "A [tagset] comprises {all labels that a tagger may use}.",
    "The term [token] denotes {one occurrence of a word}.",
    "By [amplitude] we mean {the greatest distance from rest}.",
    "{A material that blocks the flow of charge} is called an [insulator].",
    "{A connected graph without cycles} is known as a “[tree]”.",
    "Two events are said to be [mutually exclusive] if {they cannot happen together}.",
    "We use {a table of word counts} called a [lexicon].",
    "A [prefix] is {an affix before the stem}, and a [suffix] is {an affix after the stem}.",
    "A [path] is {a walk without repeats}; we need it later.",
]
OTHERS = [
    "A tree is a good choice.",
    "This is a consequence of the theorem.",
    "It is a set with two operations.",
    "Copper is a good choice for household wiring.",
    "The main goal is the reduction of errors in parsing.",
    "Our parser is a variant of the earlier system.",
    "If the graph is a tree with two leaves, we stop.",
    "Here $m$ is the mass of the body.",
    "The score is defined as follows:",
    "Each text defines a space, as shown in the second figure.",
    "The results were published in 1999.",
]


def suggestion(sentence, parse):
    [prediction] = make_labeller("rules").predict([Example(sentence, parse)])
    return marked(sentence, prediction.labels)


@pytest.mark.parametrize("parsed", [True, False], ids=["spacy", "none"])
@pytest.mark.parametrize("wanted", DEFINITIONS + OTHERS)
def test_wordings(wanted, parsed):
    sentence, _ = labelled(wanted)
    assert suggestion(sentence, spacy_parser().parse([sentence])[0] if parsed else None) == wanted


def test_the_parse_finds_a_subject_that_holds_a_verb():
    sentence, parse = written_parse(
        "ud",
        "Graphs/NOUN/6/nsubj:pass that/PRON/4/nsubj are/AUX/4/cop acyclic/ADJ/1/acl:relcl are/AUX/6/aux:pass "
        "called/VERB/0/root forests/NOUN/6/xcomp",
    )
    assert suggestion(sentence, parse) == "{Graphs that are acyclic} are called [forests]"


def test_bold_type_marks_a_term_that_the_wording_alone_would_not():
    wanted = "The [best response] is {the most favourable strategy}."
    sentence, _ = labelled(wanted)
    assert suggestion(sentence, None) == sentence.text
    assert suggestion(replace(sentence, marks=(Mark(4, 17, "bold"),)), None) == wanted


PIECES = ["a", "the", "ring", "large set", "is", "is called", "defined as", "define", "as", "by", "we mean"]
PIECES += ["if", "of", "and", "term", "called", ",", ":", "(", ")", '"', "$x$", "-"]


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_run_of_cues_gives_spans_that_do_not_overlap(pieces):
    sentence = sentence_from_words(" ".join(pieces).split())
    examples = [Example(sentence, None), Example(sentence, spacy_parser().parse([sentence])[0])]
    for prediction in make_labeller("rules").predict(examples):
        edges = [edge for span in prediction.labels.spans for edge in (span.start, span.end)]
        assert edges == sorted(edges)
