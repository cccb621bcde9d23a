"""KaTeX sets the TeX that the readers write for MathML and Word's equations."""

from annotation.formats import math_writing
from tests.support.markup import ARTICLES, article

UNSET = """async (formulae) => {
  const { typeset } = await import("/static/js/math.js");
  const frame = document.createElement("div");
  for (const tex of formulae) frame.appendChild(document.createElement("span")).dataset.tex = tex;
  await typeset(frame);
  return [...frame.querySelectorAll(":scope > :not(.typeset)")].map((node) => node.dataset.tex);
}"""


def test_the_real_articles_and_every_sign_are_typeset(page_for, lead):
    signs = [chr(code) for code in (*range(0x21, 0x400), *range(0x2010, 0x2300))]
    written = [*map(math_writing.symbols, signs), math_writing.text("".join(signs[:94]))]
    written += filter(
        None, (math_writing.accented("x", s, below=below) for s in signs for below in (False, True))
    )
    formulae = [formula.tex for name in ARTICLES for formula in article(name).formulae]
    page = page_for(lead)
    page.goto("/")

    assert len(formulae) == 442
    assert page.evaluate(UNSET, formulae + written) == []
