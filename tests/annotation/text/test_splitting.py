import random

import pytest

from annotation.text.splitting import RUN_ON_TOKENS, split_sentences
from annotation.text.tokenising import tokenise


def sentences(text, keep=()):
    return [text[start:end] for start, end in split_sentences(text, keep)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Let G be a group of order N.", "Then it is finite."],
        ["It is denoted by x.", "Euler proved it."],
        ["Here m is the mass.", "Newton knew it."],
        ["See Fig. 2 and Eq. (3), e.g. Abelian groups.", "It is due to J. R. Smith et al. in 1990."],
        ["We know that n! is large.", "Why?"],
        ["It is $a. B$ here.", "$x$ is next."],
        ["It equals $x + y.$", "The rest follows."],
        ["It equals $x + y.\\,$", "The rest follows."],
        ["It equals $x.$ where $x$ is real."],
        ["It equals $\\left\\{ x \\right.$ Abel said."],
        ["It ends in $x$.", "Gauss went on."],
        ["We call it 𝓔.", "Four cases remain."],
        ["We solve the o.d.e. (1) by hand."],
        ["1. Take a ring.", "It costs $5.", "The other costs $10."],
    ],
)
def test_boundaries(expected):
    assert sentences(f"  {' '.join(expected)} \n") == expected


def test_no_cut_falls_in_a_kept_stretch():
    text = "A ring is a set. It has two laws. We go on."
    assert sentences(text, [(10, 22)]) == ["A ring is a set. It has two laws.", "We go on."]
    assert len(sentences(text, [(10, 16), (17, 22)])) == 3


def test_text_without_stops_is_cut_at_a_comma():
    found = sentences("one two three four five six seven, " * 200)
    assert len(found) > 1
    assert all(len(tokenise(text)) <= RUN_ON_TOKENS and text.endswith(",") for text in found)


def test_sentences_cover_all_but_white_space_once():
    chance = random.Random(2)
    parts = ["A", "x", "ring", "The", ". ", ".", " ", "\n", "?", "$", "𝔽", "(", ")", '"', "1"]
    for _ in range(2000):
        text = "".join(chance.choices(parts, k=chance.randrange(25)))
        assert "".join("".join(sentences(text)).split()) == "".join(text.split())
