"""LaTeX, Markdown and PDF as their authors published them."""

import re

import pytest

from annotation.formats import latex
from tests.support.manuscripts import marks_of, real_paper, texts_of
from tests.support.needs import shared_path

CELERITE, SYMPY, SUPPLEMENT = "celerite/ms.tex", "sympy-paper/paper.tex", "sympy-paper/supplement.tex"
D2L = "d2l-linear-regression.md"
SPECTER, HEDDEX, SYMDEF = "2020.acl-main.207.pdf", "2020.sdp-1.22-heddex.pdf", "symdef-taddex-2023.pdf"


@pytest.mark.parametrize(
    ("name", "title", "sections", "sentences", "formulae"),
    [
        (CELERITE, "Fast and scalable Gaussian process modeling with", 27, 516, 619),
        (SYMPY, "SymPy: symbolic computing in Python", 26, 364, 75),
        (SUPPLEMENT, "supplement", 23, 249, 115),
        (D2L, "Linear Regression", 12, 209, 138),
        (SPECTER, "SPECTER: Document-level Representation Learning using Citation-", 34, 283, 33),
        (HEDDEX, "Document-Level Definition Detection in Scholarly Documents: Existing", 17, 213, 5),
        (SYMDEF, "Complex Mathematical Symbol Definition Structures: A Dataset", 33, 343, 45),
    ],
)
def test_a_paper_gives_its_sentences_without_markup(name, title, sections, sentences, formulae):
    document, _ = real_paper(name)
    counts = len(document.sections), len(document.sentences), len(document.formulae)
    assert counts == (sections, sentences, formulae)
    assert document.title.startswith(title)
    words = [word for sentence in document.sentences for word in sentence.words if word[0] != "$"]
    assert [word for word in words if re.search(r"[\\ﬀ-ﬆ\x00-\x1f]", word)] == []


@pytest.mark.parametrize(
    ("name", "passage"),
    [
        (CELERITE, r"Combining these results, we find the constraint $|b_j\,d_j| < a_j\,c_j \quad.$"),
        (CELERITE, r"a proper separable prior for ${\boldsymbol{\alpha}}$ with log-uniform densities"),
        (SYMPY, "Integrals are calculated with the integrate function."),
        (SUPPLEMENT, "SymPy uses ** to express the power operator, while Mathematica uses ^."),
        (D2L, "requires that we vectorize the calculations and leverage"),
        (D2L, r"\mathbf{w} + b,$ where broadcasting ([ref]) is applied"),
        (SPECTER, "substantially outperform the state-of-the-art on a variety of document-level tasks"),
        (
            SPECTER,
            r"$d(\mathcal{P}^{A}, \mathcal{P}^{B}) = \|\mathbf{v}_{A} - \mathbf{v}_{B}\|_{2},$ where",
        ),
        (SPECTER, "This baseline is also 300 dimensional."),
        (HEDDEX, "For example, symbol $T$ in the LISA paper is used for token representation"),
        (HEDDEX, r"a term (e.g., $s^{\mathit{task}}$) along"),
        (SYMDEF, r"$\mathbf{A}$, $\mathbf{C}$ and $\boldsymbol{\upsilon}$ denote the within-layer adjacency"),
    ],
)
def test_hard_passages_are_whole(name, passage):
    assert any(passage in text for text in texts_of(real_paper(name)[0]))


@pytest.mark.parametrize(
    ("name", "stray"),
    [
        (SYMPY, ">>>"),
        (D2L, ":label:"),
        (SPECTER, "Proceedings of"),
        (HEDDEX, "softmax-normalized weights and the"),
        (SYMDEF, "Proceedings of"),
        (SYMDEF, "Split definition spans"),
    ],
)
def test_code_footers_references_and_cells_are_no_sentences(name, stray):
    assert [text for text in texts_of(real_paper(name)[0]) if stray in text] == []


def test_metadata_marks_and_notes():
    celerite, notes = real_paper(CELERITE)
    assert celerite.metadata["authors"][:2] == ["Daniel Foreman-Mackey", "Eric Agol"]
    assert "asteroseismology" in celerite.metadata["categories"]
    assert notes[0].startswith(r"celerite/ms.tex, line 7: skipped \include{vc}")
    assert ("design matrix", "italic") in marks_of(real_paper(D2L)[0])
    heddex, symdef = (real_paper(name)[0].metadata for name in (HEDDEX, SYMDEF))
    assert (heddex["year"], len(heddex["authors"])) == (2020, 6)
    assert heddex["venue"] == "Proceedings of the First Workshop on Scholarly Document Processing"
    assert (symdef["year"], symdef["venue"], symdef["categories"]) == (2023, "arXiv", ["cs.CL"])


def test_main_files_are_found():
    files = shared_path("data/documents").rglob("*.tex")
    mains = {path.stem for path in files if latex.is_main(path.read_text(encoding="utf-8"))}
    assert mains == {"ms", "paper", "supplement", "coverletter", "coverletter2", "pprint"}
