import random

import pytest

from annotation.text.tokenising import find_formulae, sentence_from_words, split_tokens, tokenise


def words(text, *arguments, **options):
    return [text[start:end] for start, end in tokenise(text, *arguments, **options)]


@pytest.mark.parametrize(
    "expected",
    [
        'A |"|σ-algebra|"  |(|see |below|) |is |a |family|.',
        "If |$\\frac{a}{b} + 1$ |is |a |ratio|, |b |is|n't |zero|.",
        "Euler|'s |number |is |2.718|, |not |1,000 |or |5|%|.",
        "It |holds|, |e.g. |in |Fig. |2 |of |Li |et |al.|, |in |the |U.S|.",
        "The |Cauchy–Schwarz |bound |of |O'Neil|, |cf. |$x$",
        "An |$n$|-|dimensional |x̄ |and |f′ |over |𝔽|...",
        "See |https://example.org/a?b=1|.",
    ],
)
def test_conventions(expected):
    assert words(expected.replace("|", "")) == [word.strip() for word in expected.split("|")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It costs $5 and $10.", []),
        ("From $5-$10, or US$3 (AU$4).", []),
        ("It costs $ 5 or $ 10 .", []),
        ("Pay $5 or $x$ coins.", ["$x$"]),
        ("Pay $5 ($x$ coins).", ["$x$"]),
        ("Set $HOME and $PATH first.", []),
        ("Both $2$ and $3x$ and the $n$th.", ["$2$", "$3x$", "$n$"]),
        ("Let $ x + y $ be $\\$5$.", ["$ x + y $", "$\\$5$"]),
        ("On $[0, 1[$ and $a \\text{ for all } b$.", ["$[0, 1[$", "$a \\text{ for all } b$"]),
        ("A \\$ sign and \\$ again.", []),
    ],
)
def test_prices_are_not_formulae(text, expected):
    assert [text[start:end] for start, end in find_formulae(text)] == expected


def test_known_formulae_are_not_searched_for():
    assert words("$a$ or $b $c$$", formulae=[(7, 14)]) == ["$", "a", "$", "or", "$b $c$$"]


def test_tokens_are_cut_at_edges():
    assert words("A subring.", [5, 9, 0]) == ["A", "sub", "ring", "."]
    assert split_tokens([(0, 4), (5, 9)], [2, 4, 6, 7, 40]) == ((0, 2), (2, 4), (5, 6), (6, 7), (7, 9))


def test_sentence_from_words():
    sentence = sentence_from_words(["𝔽", "is", "$a + b$"])
    assert (sentence.text, sentence.words) == ("𝔽 is $a + b$", ["𝔽", "is", "$a + b$"])


def test_tokens_cover_all_but_white_space_once():
    chance = random.Random(1)
    parts = [*"ab1 .,'’$\\-(\u0304\n", "𝔽", "n't", "e.g.", "www.", "al."]
    for _ in range(2000):
        text = "".join(chance.choices(parts, k=chance.randrange(15)))
        assert all(words(text))
        assert "".join("".join(words(text)).split()) == "".join(text.split())
