import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.text.tex import find_identifiers, identifier_key, locate_identifiers, normalise_identifier
from tests.support.needs import shared_path


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        ("E = mc^2", "E m c"),
        (r"a_i + a_{ i } + {a}_i + {a _i}", "a_{i}"),
        (r"y^n_k", "y_{k} n"),
        (r"\prod_{j=1}^m w_j^{b_j}", "j m w_{j} b_{j}"),
        (r"\hat\theta_n + \ddot{r_j} + \bar w^*", r"\hat{\theta}_{n} \ddot{r_{j}} \bar{w}"),
        (r"\mathbf{v_0} + {\bf v}_0 + \bm u + \mathit z", r"\mathbf{v}_{0} \boldsymbol{u} z"),
        (r"\mathbf{Ax} = \mathbf{\hat b}", r"\mathbf{A} \mathbf{x} \hat{\mathbf{b}}"),
        (r"g' + g^{\prime\prime} + g_1'", "g' g'' g'_{1}"),
        (r"v_\text{e} + v_{\rm e} + v_\mathrm{max}", r"v_{\mathrm{e}} v_{\text{max}}"),
        (r"A^\alpha B_\alpha + 2^\beta", r"A^{\alpha} B_{\alpha} \beta"),
        (r"e^{i\pi} \in \R \subset \mathbb C", r"e i \pi \mathbb{R} \mathbb{C}"),
        (r"\int_0^\infty g\,dt + \mathrm{d}s", "g t s"),
        (r"\frac{d^2}{dz^2} + {d \over du}", "z u"),
        (r"ad - bc = d(u, v)", "a d b c u v"),
        (r"\Delta t > \Delta", r"t \Delta"),
        (r"\sin x + \operatorname*{tr} M + \mathrm{rank}(M) + cos y \text{ for all } z", "x M y z"),
        (r"speed = abcd", "a b c d"),
        (r"\begin{array}{cl} p & q \\[2pt] \color{red} r \end{array} \label{eq:s} % t", "p q r"),
        ("α + ℝ + 𝐱", r"\alpha \mathbb{R} \mathbf{x}"),
        (r"\mathit{cost}_t", r"\mathit{cost}_{t}"),
        (r"}x{ \frac{y", "x y"),
        ("", ""),
    ],
)
def test_identifiers_are_found_in_order(tex, expected):
    assert find_identifiers(tex) == tuple(expected.split())


def test_a_command_in_a_subscript_stays_apart_from_the_next_letter():
    assert find_identifiers(r"T_{\mu  j} + T_{\mu\,\nu}") == (r"T_{\mu j}", r"T_{\mu\nu}")


@pytest.mark.parametrize(
    ("tex", "sources"),
    [
        (r"x_i^2 + x_i", ["x_i", "x_i"]),
        (r"x^n_i", ["x", "n"]),
        (r"\frac ab \hat y'", ["a", "b", r"\hat y'"]),
        (r"2^\mathbf{v} \mathbf{Ax}", [r"\mathbf{v}", "A", "x"]),
    ],
)
def test_every_occurrence_is_located(tex, sources):
    assert [tex[start:end] for _, (start, end) in locate_identifiers(tex)] == sources


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" $x_i$ ", "x_{i}"),
        ("α", r"\alpha"),
        ("lambda_1", r"\lambda_{1}"),
        ("x₁₂", "x_{12}"),
        ("S′", "S'"),
        (r"u^\rho", r"u^{\rho}"),
        (r"\vec v", r"\vec{v}"),
        ("Re", r"\mathrm{Re}"),
        ("x  +  y", "x + y"),
        ("", ""),
    ],
)
def test_typed_identifiers_take_the_gold_form(typed, expected):
    assert normalise_identifier(typed) == expected
    assert normalise_identifier(expected) == expected


def test_spellings_of_one_identifier_share_a_key():
    assert identifier_key(r"\varphi_{\mathrm{k}}") == identifier_key(r"\phi_{k}")
    assert identifier_key(r"\boldsymbol{v}") == identifier_key(r"\mathbf{v}") != identifier_key("v")
    assert identifier_key(r"\varpi") != identifier_key(r"\pi")


@pytest.mark.parametrize("opening", ["{", "x^{", r"\hat", r"\frac"])
def test_deep_nesting_has_no_identifiers(opening):
    assert "y" in find_identifiers(opening * 10 + " y")[-1]
    assert find_identifiers(opening * 100_000 + " y") == ()


PIECES = [
    *"xd{}_^'&(, α\\",
    r"\frac",
    r"\hat ",
    r"\mathbf ",
    r"\rm ",
    r"\text",
    r"\begin",
    r"\mu ",
    r"\over ",
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_ordered_ranges_that_do_not_overlap(tex):
    normalise_identifier(tex)
    ranges = [place for _, place in locate_identifiers(tex)]
    assert all(0 <= start < end <= len(tex) for start, end in ranges)
    assert all(first[1] <= second[0] for first, second in pairwise(ranges))


def test_detection_on_the_public_gold():
    entries = json.loads(shared_path("data/identifier-gold/gold.json").read_bytes())
    pairs = [(set(find_identifiers(e["formula"]["math_inputtex"])), set(e["definitions"])) for e in entries]
    right = sum(len(found & gold) for found, gold in pairs)
    reported = sum(len(found) for found, _ in pairs)
    print(f"{right} of 310 identifiers found, among {reported} reported")
    assert right / 310 >= 0.93
    assert right / reported >= 0.88


def test_a_bold_script_letter_is_a_script_letter():
    assert list(find_identifiers("𝓖 + 𝐆")) == [r"\mathcal{G}", r"\mathbf{G}"]
