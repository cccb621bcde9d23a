import pytest

from annotation.text.documents import Mark, Sentence
from annotation.text.mentions import Mention, find_mentions
from annotation.text.tokenising import tokenise


def mentions(text, *marks, known=()):
    return find_mentions(Sentence(text, tokenise(text), tuple(Mark(*mark) for mark in marks)), known)


def names(*arguments, **options):
    return [mention.identifier for mention in mentions(*arguments, **options)]


@pytest.mark.parametrize(
    ("tex", "expected", "role"),
    [
        (r"\, m_0.", ["m_{0}"], "alone"),
        (r"x_1, \ldots, x_n", ["x_{1}", "x_{n}"], "alone"),
        (r"\Delta t", ["t"], "alone"),
        (r"{\vec v}", [r"\vec{v}"], "alone"),
        (r"f\left(g(x)\right)", ["f"], "applied"),
        (r"f(x) = x^2", ["f"], "related"),
        (r"m, n \in N", ["m", "n"], "related"),
        (r"\begin{align} y &= 2 \end{align}", ["y"], "related"),
        (r"s^2 = 1", ["s"], "leading"),
        (r"a + b", ["a"], "leading"),
        (r"\frac{a}{b}", [], ""),
    ],
)
def test_a_formula_mentions_the_identifiers_that_it_begins_with(tex, expected, role):
    end = len(tex) + 7
    assert mentions(f"Take ${tex}$ here.") == tuple(Mention(name, 5, end, 1, role) for name in expected)


def test_markup_spells_the_identifier():
    assert mentions("The xi grow.", (4, 5, "italic"), (5, 6, "subscript")) == (Mention("x_{i}", 4, 6, 1),)
    assert names("The v grows.", (4, 5, "bold")) == [r"\mathbf{v}"]
    assert names("The r2 grows.", (4, 5, "math"), (5, 6, "superscript")) == ["r"]
    assert names("The Tμν grows.", (5, 7, "subscript")) == [r"T_{\mu\nu}"]


def test_greek_letters_and_unicode_scripts_need_no_markup():
    assert names("Both λ′ and x₁ grow, in λόγος.") == [r"\lambda'", "x_{1}"]


def test_an_identifier_may_begin_a_word():
    assert mentions("The nth k-form", (4, 5, "italic"), (8, 9, "italic")) == (
        Mention("n", 4, 5, 1, "leading"),
        Mention("k", 8, 9, 2, "leading"),
    )


def test_bare_letters_count_when_known_unless_they_are_words_or_initials():
    text = "I saw a value k, as did J. Smith, and z."
    assert names(text) == []
    assert names(text, known={"I", "a", "k", "J"}) == ["k"]
    assert names(text, (6, 7, "italic")) == ["a"]


def test_emphasis_is_not_mathematics():
    assert names("It is a priori true.", (6, 14, "italic")) == []
    assert names("It is so.", (6, 8, "italic")) == []
