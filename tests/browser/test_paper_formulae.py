"""What the readers of papers write as TeX, KaTeX can set."""

from tests.support.manuscripts import real_paper

PAPERS = [
    "celerite/ms.tex",
    "sympy-paper/paper.tex",
    "sympy-paper/supplement.tex",
    "d2l-linear-regression.md",
    "2020.acl-main.207.pdf",
    "symdef-taddex-2023.pdf",
]
NOT_TYPESET = """async (formulae) => {
  const { typeset } = await import("/static/js/math.js");
  const frame = document.createElement("div");
  for (const tex of formulae) frame.appendChild(document.createElement("span")).dataset.tex = tex;
  await typeset(frame);
  return [...frame.querySelectorAll(":scope > :not(.typeset)")].map((node) => node.dataset.tex);
}"""


def test_every_formula_of_the_real_papers_is_typeset(page_for, lead):
    formulae = {formula.tex for name in PAPERS for formula in real_paper(name)[0].formulae}
    page = page_for(lead)
    page.goto("/")
    assert len(formulae) > 400
    assert page.evaluate(NOT_TYPESET, [*formulae, r"\unknown"]) == [r"\unknown"]
