"""Typesetting, in Chromium under the site's content security policy."""

import pytest

from annotation.formats.reading import read_records
from tests.support.needs import shared_path

TYPESET = """async (formulae) => {
  const { typeset } = await import("/static/js/math.js");
  const frame = document.createElement("div");
  for (const tex of formulae) frame.appendChild(document.createElement("span")).dataset.tex = tex;
  await typeset(frame);
  return [...frame.children].map((node) => ({
    typeset: node.classList.contains("typeset"),
    text: (node.querySelector(".katex-html") ?? node).textContent,
    active: node.querySelectorAll("a, img, script, [href], [id], .chosen").length,
  }));
}"""


@pytest.fixture
def typeset(page_for, lead):
    page = page_for(lead)
    page.goto("/")
    return lambda *formulae: page.evaluate(TYPESET, formulae)


def test_the_gold_articles_are_typeset_and_the_rest_show_their_source(typeset):
    path = shared_path("data/identifier-gold/eval_dataset.xml")
    documents = [record.document for record in read_records(path.read_bytes(), path.name)]
    formulae = [formula.tex for document in documents for formula in document.formulae]

    results = typeset(*formulae)

    failed = [
        (tex, result["text"]) for tex, result in zip(formulae, results, strict=True) if not result["typeset"]
    ]
    print(f"\nTypeset {len(formulae) - len(failed):,} of {len(formulae):,} formulae")
    assert len(documents) == 100
    assert len(failed) <= len(formulae) // 100, failed
    assert all(shown == tex for tex, shown in failed)


def test_wikipedias_dialect_and_display_environments_are_typeset_inline(typeset):
    formulae = [
        r"\Q \subset \R \subset \C",
        r"p \and q \or \sgn \arccot x",
        r"\part_x f \mbox{ if } \ang A",
        r"\sideset{_1^2}{_3^4}\prod_a^b",
        r"\begin{align} a &= b \\ c &= d \end{align}",
        r"\begin{alignat}{2} a &= b &\quad c &= d \end{alignat}",
        r"\begin{equation*} \begin{split} a &= b \end{split} \label{eq:one} \end{equation*}",
        r"a = b \tag{1}",
        r"a \big\lrcorner \begin{array}{*{35}l} b & c \end{array} \begin{array}{*{2}{c}} d & e \end{array}",
        r"\vec v_\max \pmb{x} \begin{pmatrix} 1 \\ 2 \\ 3 \\ 4 \end{pmatrix}",
    ]
    assert [
        tex for tex, result in zip(formulae, typeset(*formulae), strict=True) if not result["typeset"]
    ] == []


def test_a_per_cent_sign_does_not_hide_the_rest(typeset):
    assert typeset("50% + x")[0]["text"] == "50%+x"


def test_a_formulas_macros_stay_its_own(typeset):
    _, other, unknown = typeset(r"\gdef\Q{z} \gdef\mine{y} \mine", r"\Q", r"\mine")
    assert other["text"] == "Q"
    assert not unknown["typeset"]


def test_broken_tex_shows_its_source(typeset):
    formulae = [r"\frac{a", "{" * 20_000 + "x" + "}" * 20_000, r"\def\a{\a\a}\a", r"\nosuch <script>"]
    assert [(result["typeset"], result["text"]) for result in typeset(*formulae)] == [
        (False, tex) for tex in formulae
    ]


def test_tex_cannot_make_links_or_markup(typeset):
    formulae = [
        r"\href{javascript:x}{y}",
        r"\htmlClass{chosen}{y}",
        r"\includegraphics{/x}",
        r"\text{<script>}",
    ]
    assert [result["active"] for result in typeset(*formulae)] == [0, 0, 0, 0]
