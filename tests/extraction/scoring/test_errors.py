from dataclasses import astuple, replace

import pytest
from scipy.stats import binomtest

from annotation.text.labels import Link
from extraction.scoring.errors import bare_words, miss_kind, span_errors, wrong_answer_kind
from extraction.scoring.proportions import wilson_interval
from tests.support.marked import labelled

RING = "A [ring] is {a set with two operations}."
PLAIN = "A ring is a set with two operations."


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        (RING, RING, []),
        (RING, "A[ ring ]is {a set with two operations}.", []),
        (
            RING,
            PLAIN,
            [("missed", "term", "ring", ""), ("missed", "definition", "a set with two operations", "")],
        ),
        (
            PLAIN,
            "A [ring] is {a set} with two operations.",
            [("spurious", "term", "", "ring"), ("spurious", "definition", "", "a set")],
        ),
        (
            RING,
            "A [ring] is {a set} with {two} operations.",
            [("boundary", "definition", "a set with two operations", "a set … two")],
        ),
        (
            "A [ring] is {a set}.",
            "A {ring} is [a set].",
            [
                ("missed", "term", "ring", ""),
                ("missed", "definition", "a set", ""),
                ("spurious", "definition", "", "ring"),
                ("spurious", "term", "", "a set"),
            ],
        ),
    ],
)
def test_each_span_has_at_most_one_kind_of_error(gold, predicted, expected):
    sentence, labels = labelled(gold)
    errors = span_errors(sentence, labels, labelled(predicted)[1], with_links=True)
    assert list(map(astuple, errors)) == expected


def test_a_definition_linked_to_the_other_term_is_a_wrong_pairing_where_links_count():
    sentence, gold = labelled("[TP] and [FP] are {hits} and {false alarms}.")
    crossed = replace(gold, links=(Link(1, 2), Link(1, 3)))
    [error] = span_errors(sentence, gold, crossed, with_links=True)
    assert astuple(error) == ("pairing", "definition", "TP: hits", "FP: hits")
    assert span_errors(sentence, gold, crossed, with_links=False) == []
    assert span_errors(sentence, replace(gold, links=()), crossed, with_links=True) == []


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("Covariance matrices", "boundary"),
        ("matrix", "boundary"),
        ("definite covariance matrix", "boundary"),
        ("variance", "spurious"),
        ("means", "pairing"),
        ("inverse covariance matrix", "pairing"),
        ("?", "spurious"),
    ],
)
def test_a_wrong_answer_is_judged_by_whole_words(answer, kind):
    others = {bare_words("mean"), bare_words("inverse covariance matrix")}
    assert wrong_answer_kind(answer, ["covariance matrix", ""], others) == kind


def test_a_miss_is_not_stated_only_if_the_document_lacks_the_words():
    text = bare_words("Let the [[real numbers]] be given.")
    assert miss_kind(["real number"], ["spurious"], text) == "missed"
    assert miss_kind(["integer", "real number"], ["pairing", "boundary"], text) == "boundary"
    assert miss_kind(["natural number", "umber", ""], ["boundary"], text) == "unstated"


@pytest.mark.parametrize(("hits", "size"), [(0, 1), (0, 100), (78, 100), (100, 100), (3, 7)])
def test_the_wilson_interval_is_scipys(hits, size):
    assert wilson_interval(hits, size) == pytest.approx(binomtest(hits, size).proportion_ci(method="wilson"))
