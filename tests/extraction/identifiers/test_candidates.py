from dataclasses import replace

import pytest

from extraction.identifiers import make_linker
from extraction.identifiers.features import VARIANTS, features
from extraction.identifiers.patterns import matching_pattern
from extraction.identifiers.untrained import closeness, statistical_score
from extraction.syntax.parses import Parse
from tests.support.identifier_articles import article
from tests.support.parsers import spacy_parser


def pair_of(source, wording="mass", identifier="m"):
    return next(pair for pair in source.pairs.of(identifier) if pair.phrase.text == wording)


def answers(source, name="pm", **options):
    candidates = make_linker(name, **options).predict(source)
    return [(each.identifier, each.definiens) for each in candidates if each.answer]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("The mass $m$ is here.", 1),
        ("The $m$ masses are here.", 2),
        ("Here $m$ denotes mass.", 3),
        ("Here $m$ denotes the mass.", 4),
        ("Here $m$ is mass.", 5),
        ("Here $m$ is a mass.", 6),
        ("Here $m$ is denoted by mass.", 7),
        ("The mass is denoted by $m$.", 7),
        ("Here $m$ is denoted by the mass.", 8),
        ("Let $m$ be denoted by mass.", 9),
        ("Let $m$ be the mass.", 10),
        ("Here $m$, $n$ and $k$ are masses.", 5),
        ("The masses $k$ and $m$ are here.", 1),
        ("Here $m$($t$) is the mass.", 6),
        ("Take $m$ and $k$ is the mass.", None),
        ("Here $m + k$ is the mass.", None),
        ("Here $m^2$ is the mass.", None),
        ("The mass is not $m$.", None),
    ],
)
def test_the_ten_patterns(text, number):
    assert matching_pattern(pair_of(article(text))) == number


def test_the_statistical_score_is_equation_2():
    assert [closeness(distance, 5) for distance in (0, 1, 5)] == [1, 1, 0.5]
    source = article("So $m$ is here.", "It is a body.", "It is a body.", "So $m$ is then also the mass.")
    assert statistical_score(pair_of(source)) == pytest.approx((0.5 + 0.5 + 0.1 * 0.5) / 2.1)


def test_the_union_has_both_answers_once():
    source = article("The bodies have $m$.", "So $k$ is a rate.", "It is so.", "Here $m$ denotes the mass.")
    assert answers(source, "pm") == [("m", "mass"), ("k", "rate")]
    assert answers(source, "st") == [("m", "body"), ("k", "rate")]
    assert sorted(answers(source, "union")) == [("k", "rate"), ("m", "body"), ("m", "mass")]


def test_the_papers_patterns_stand_by_every_match():
    source = article("The mass $m$ is a number.")
    assert answers(source, tuned=False) == [("m", "number"), ("m", "mass")]


def test_phrases_come_in_several_widths():
    source = article("Let $v$ be the initial speeds of the light.", parser=spacy_parser())
    assert {pair.phrase.text for pair in source.pairs.of("v")} == {
        "initial speed",
        "speed",
        "initial speed of the light",
        "light",
    }


def test_a_link_offers_its_page():
    source = article("The posets $P$ are here.", marks=[(4, 10, "link", "Partially_ordered_set_(order)")])
    [best] = make_linker("pm").predict(source)
    assert (best.definiens, best.link) == ("Partially ordered set", "Partially_ordered_set_(order)")


def test_a_web_address_is_no_meaning():
    source = article("The posets $P$ are here.", marks=[(4, 10, "link", "https://example.org/order_theory")])
    offers = make_linker("pm").predict(source)
    assert {(offer.definiens.removesuffix("s"), offer.link) for offer in offers} == {("poset", "")}


def test_an_unmentioned_identifier_borrows_its_letters_candidates_but_no_pattern_answer():
    [offer] = make_linker("pm").predict(article("The weight $w_i$ is so.", "So $1 = w_2$."), ["w_{2}"])
    assert (offer.definiens, offer.answer) == ("weight", False)


def test_prose_and_formula_spellings_are_one_identifier():
    marks = [(11, 12, "italic"), (12, 13, "subscript")]
    source = article("The energy Ek is so.", r"So $1 = E_\text{k}$.", marks=marks)
    assert answers(source) == [(r"E_{\mathrm{k}}", "energy")]


def test_excluded_sentences_offer_nothing():
    source = article("The mass $m$ is here.")
    sentences = (replace(source.document.sentences[0], excluded=True),)
    assert answers(replace(source, document=replace(source.document, sentences=sentences))) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So $m$: it is, as $k$ is, (the mass).", {11, 12, 13, 14, 16}),
        ("The mass (that is $m$) is so.", {15}),
    ],
)
def test_features_of_what_stands_between(text, expected):
    assert {number for number, _ in features(pair_of(article(text)), range(1, 17))} == expected


@pytest.mark.parametrize(
    ("scheme", "heads", "relations", "edges", "steps", "incoming"),
    [
        ("spacy", (1, -1, 3, 1), "nsubj root det attr", 2, "steps <attr >nsubj", {25, 26}),
        ("ud", (3, 3, 3, -1), "nsubj cop det root", 1, "steps >nsubj", {26}),
    ],
)
def test_features_follow_either_parsers_tree(scheme, heads, relations, edges, steps, incoming):
    words, tags = ("$m$", "be", "the", "mass"), ("NN", "VBZ", "DT", "NN")
    parse = Parse(scheme, words, tags, ("NOUN", "AUX", "DET", "NOUN"), heads, tuple(relations.split()))
    pair = pair_of(replace(article("$m$ is the mass"), parses=(parse,)))
    found = features(pair)
    assert found[22, "edges"] == 1 / edges
    assert {(21, "is"), (23, steps), (17, "before tag 0 DT"), (20, "after word is the mass")} <= set(found)
    every = {6, 16, 17, 18, 19, 20, 21, 22, 23, 24, 27, 28, 29} | incoming
    assert {name: {number for number, _ in features(pair, kept)} for name, kept in VARIANTS.items()} == {
        "svm": every,
        "svm-st-pm": {6, 16, 27, 28, 29},
        "svm-no-dg": every - {22, 23, 24, 25, 26},
        "svm-no-pm": every - {6},
    }
