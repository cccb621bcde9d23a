import pytest
from lxml import etree

from annotation.formats.mathml import authors_tex, tex_of
from annotation.text import find_identifiers

X, Y, I = "<mi>x</mi>", "<mi>y</mi>", "<mi>i</mi>"  # noqa: E741
ROWS = (
    f"<mtable><mtr><mtd>{X}</mtd><mtd>{I}</mtd></mtr><mtr><mtd><mo>[</mo></mtd><mtd>{Y}</mtd></mtr></mtable>"
)
UPRIGHT = "".join(f'<mi mathvariant="normal">{letter}</mi>' for letter in "opt")


@pytest.mark.parametrize(
    ("markup", "tex", "identifiers"),
    [
        (f"<mi>α</mi>{X}<mo>≤</mo>{Y}", r"\alpha x\leq y", r"\alpha x y"),
        (f"<msubsup>{X}{I}<mn>2</mn></msubsup>", "x_{i}^{2}", "x_{i}"),
        (f"<msup><msup>{X}<mn>2</mn></msup><mn>3</mn></msup>", "{x^{2}}^{3}", "x"),
        (f"<msubsup>{X}{I}<mo>′</mo></msubsup>", "x'_{i}", "x'_{i}"),
        (f'<msubsup>{X}{I}<mspace width="0.3em"/></msubsup>', "x_{i}", "x_{i}"),
        (f"<msub>{X}<mrow>{UPRIGHT}</mrow></msub>", r"x_{\mathrm{opt}}", r"x_{\text{opt}}"),
        (f"<mover>{X}<mo>\u0302</mo></mover>", r"\hat{x}", r"\hat{x}"),
        (
            '<mover><mtext mathvariant="bold">C</mtext><mo>‾</mo></mover>',
            r"\bar{\mathbf{C}}",
            r"\bar{\mathbf{C}}",
        ),
        ("<mo>𝓖</mo><mo>⊂</mo><mi>ℝ</mi>", r"\mathcal{G}\subset\mathbb{R}", r"\mathcal{G} \mathbb{R}"),
        (f"<mi>sin</mi><mo>\u2061</mo>{X}<mi>Var</mi>", r"\sin x\mathrm{Var}", "x"),
        (f"<munderover><mo>∑</mo>{I}{Y}</munderover>", r"\sum_{i}^{y}", "i y"),
        ("<mo><mover><mo>=</mo><mtext>def</mtext></mover></mo>", r"\overset{\text{def}}{=}", ""),
        (f"<mfenced><mfrac>{X}{Y}</mfrac>{I}</mfenced>", r"\left(\frac{x}{y},i\right)", "x y i"),
        (f"<mroot>{X}<mn>3</mn></mroot>", r"\sqrt[{3}]{x}", "x"),
        (
            f"<mmultiscripts>{X}{I}<none/><mprescripts/><none/><mn>2</mn></mmultiscripts>",
            "{}^{2}x_{i}",
            "x_{i}",
        ),
        (f"<mrow><mo>{{</mo>{ROWS}</mrow>", r"\begin{cases}x & i \\ {}[ & y\end{cases}", "x i y"),
        (f"<mtable><mlabeledtr><mtd><mtext>(1)</mtext></mtd><mtd>{X}</mtd></mlabeledtr></mtable>", "x", "x"),
        (r"<mtext>50% of $ \href</mtext>", r"\text{50\% of \$ \textbackslash{}href}", ""),
        (f"<mfrac>{X}</mfrac><msub/>", r"\frac{x}{}", "x"),
        (
            f'<semantics>{X}<annotation encoding="application/x-tex">z_1</annotation></semantics>',
            "z_1",
            "z_{1}",
        ),
    ],
)
def test_markup_becomes_tex_whose_identifiers_are_found(markup, tex, identifiers):
    assert tex_of(etree.fromstring(f"<math>{markup}</math>")) == tex
    assert find_identifiers(tex) == tuple(identifiers.split())


def test_a_spoken_description_is_not_taken_for_tex():
    assert (
        tex_of(etree.fromstring(f'<math alttext="ex squared"><msup>{X}<mn>2</mn></msup></math>')) == "x^{2}"
    )


@pytest.mark.parametrize(
    ("written", "tex"),
    [
        ("\\documentclass{minimal}\n\\usepackage{amsmath}\\begin{document}$$a$$\\end{document}", "a"),
        ("\\begin{equation}a% note\n+5\\%\\label{x}\\end{equation}", r"a +5\%"),
        (r"{\displaystyle E=mc^{2}}", "E=mc^{2}"),
        (r"{\displaystyle a}+{b}", r"{\displaystyle a}+{b}"),
        (r"\(\upmu\varvec{x}\uparrow\upsilon\Updelta\)", r"\mu\boldsymbol{x}\uparrow\upsilon\Delta"),
    ],
)
def test_the_authors_tex_loses_its_wrapping(written, tex):
    assert authors_tex(written) == tex
