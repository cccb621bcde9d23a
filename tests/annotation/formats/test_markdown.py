import random

import pytest

from annotation.formats import InputError, markdown
from tests.support.manuscripts import marks_of, read_with, sections_of, texts_of


def read(text):
    return read_with(markdown, text, "notes.md")


def sentences(text):
    return texts_of(read(text)[0])


NOTES = """---
Title: "Rings: a primer"
author: [A. Noether, {name: B. Artin}]
date: 1921-05-01
journal: Annals
keywords: rings, ideals
abstract: We study *rings*.
---

# Rings {#sec-rings}

A **ring**[^1] is a set^[Never empty.] with sums.

[^1]: Not a rng.

| Symbol | Meaning |
|---|---|
| $R$ | a ring |

```python
ring = 1
```

![A ring of six elements.](ring.png)

# References

## Books

1. Somebody. A book.

# Appendix

It is short.
"""


def test_front_matter_sections_notes_and_captions_are_kept_and_the_rest_is_reported():
    document, notes = read(NOTES)
    assert document.title == "Rings: a primer"
    assert document.metadata == {
        "year": 1921,
        "venue": "Annals",
        "categories": ["rings", "ideals"],
        "authors": ["A. Noether", "B. Artin"],
    }
    assert texts_of(document) == [
        "We study rings.",
        "A ring is a set with sums.",
        "Never empty.",
        "Not a rng.",
        "A ring of six elements.",
        "It is short.",
    ]
    assert sections_of(document) == ["Abstract", *["Rings"] * 4, "Appendix"]
    assert marks_of(document) == [("rings", "italic"), ("ring", "bold")]
    assert [(formula.tex, formula.token) for formula in document.formulae] == [("R", None)]
    assert notes == [
        "notes.md: not read as sentences: code listings (1), figures (1), reference lists (1), tables (1)"
    ]
    assert read(NOTES.replace("\n", "\r\n").encode("utf-16")) == (document, notes)


@pytest.mark.parametrize(
    ("opening", "title", "notes"),
    [
        ("# Rings", "Rings", []),
        ("## Rings", "notes", []),
        ('+++\ntitle = "Rings"\n+++', "Rings", []),
        (
            "---\ntitle: [Rings\n---",
            "notes",
            ["notes.md, line 1: skipped the front matter, which is not valid YAML"],
        ),
    ],
)
def test_the_title_is_the_front_matters_or_the_only_top_heading(opening, title, notes):
    document, found = read(f"{opening}\n\nText.")
    assert (document.title, texts_of(document), found) == (title, ["Text."], notes)


@pytest.mark.parametrize(
    ("source", "formulae"),
    [
        (r"Take $a_1 * b_2 * c$ and $\{x\}$.", ["a_1 * b_2 * c", r"\{x\}"]),
        (r"Take \(a_1\), \\(b\\), $`c`$ and {math}`d`.", ["a_1", "b", "c", "d"]),
        (r"Take $ a + b $ and $5$ or $50%$.", ["a + b", "5", r"50\%"]),
        (r"Take $a \text{ if $b$}$.", [r"a \text{ if \(b\)}"]),
        ("It costs $5 or $10, so $x$ is $5-$7.", ["x"]),
        (r"It costs \$a\$, says `$HOME/$USER` in \[1\] \(see above\).", []),
        ("$$\\newcommand{\\R}{\\mathbb{R}}$$\n\nTake $\\R^n$.", [r"\mathbb{R}^n"]),
        ("\\newcommand{\\R}{\\mathbb{R}}\n\nTake $\\R^n$.", [r"\mathbb{R}^n"]),
    ],
)
def test_formulae_are_told_from_prices_and_escapes(source, formulae):
    document, _ = read(source)
    assert [formula.tex for formula in document.formulae] == formulae
    assert len(document.sentences) == 1


@pytest.mark.parametrize(
    "display",
    [
        "\n$$\na\n- b\n$$\n",
        " $$a - b$$ ",
        "\n\n$$a - b$$ {#eq-a}\n\n",
        "\n\\[\na - b\n\\]\n",
        "\n\n```math\na - b\n```\n\n",
        "\n```{math}\n:label: a\na - b\n```\n",
        "\n\\begin{equation}\na - b \\label{a}\n\\end{equation}\n",
    ],
)
def test_a_displayed_formula_stays_in_its_sentence(display):
    document, _ = read(f"We take{display}where all is real.")
    assert texts_of(document) == ["We take $a - b$ where all is real."]
    assert document.formulae[0].display


def test_html_gives_marks_and_text_but_no_tables_or_scripts():
    document, notes = read(
        "H<sub>2</sub>O is <i>water</i>,<br>a List<T> &amp; ~~no~~ <!-- no -->more.\n\n"
        "<div align=center>\nIt is *wet*.<script>alert(1)</script>\n</div>\n\n"
        "<table><tr><td>\n\nA cell.\n\n</td></tr></table>\n\nThe end.\n\n"
        "<table>\n\nLost.\n\n## Next\n\nFound."
    )
    assert texts_of(document) == ["H2O is water, a List<T> & more.", "It is wet.", "The end.", "Found."]
    assert marks_of(document) == [("2", "subscript"), ("water", "italic"), ("wet", "italic")]
    assert notes[0] == "notes.md, line 15: skipped the rest of the section, since <table> is not closed"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            ":label:`a`\nBy :numref:`b` (**we**) (~~should~~) [**add it**] :cite:`c`.",
            ["By [ref] we add it [citation]."],
        ),
        ("Keep (**this**) and [**that**](x) as is.", ["Keep (this) and that as is."]),
        (
            "As @knuth1984 says [see @a, p. 1] in @fig-b, ask a@b.org.",
            ["As [citation] says [citation] in [ref], ask a@b.org."],
        ),
        (
            "::: {.theorem}\nIt holds.\n:::\n\n```{prf:definition} R\n:label: r\nA ring is a set.\n```",
            ["It holds.", "A ring is a set."],
        ),
        ('> [!NOTE]\n> It holds.\n\n!!! tip "Hint"\n    Try it.', ["It holds.", "Try it."]),
        ("Ring\n: A set with sums.", ["Ring: A set with sums."]),
        ("We need\n- a set\n- a sum\n\n[![b](b.svg)](x) [Home](y)", ["We need", "a set", "a sum"]),
        ("Typing\n\n    1 + 1\n\nprints two.", ["Typing [code] prints two."]),
    ],
)
def test_directives_leave_only_their_prose(source, expected):
    assert sentences(source) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("> " * 60 + "Deep.", "nest deeper than the limit of 50"),
        ("![" * 201, "more brackets open than the limit of 200"),
        (r"$\def\a{\a}\a$", r"\a expands past the limit"),
        ("$" + "x+" * 10_001 + "y$", "longer than the limit"),
    ],
    ids=range(4),
)
def test_input_past_a_limit_is_refused_with_its_line(source, cause):
    with pytest.raises(InputError, match=r"^notes\.md, line 5: ") as caught:
        read(f"---\na: b\n---\n\n{source}")
    assert cause in str(caught.value)


def test_any_soup_of_markup_is_read():
    markup = r"$ $$ \( \) \[ \] * ** ` ``` # > - : | [^1] [^1]: ^[ ] ![ ](x) <i> </i> <table> <div> @a1999"
    pieces = [*markup.split(), "A", "word.", "\n", "\n\n", " "]
    chance = random.Random(1)
    formulae = 0
    for _ in range(200):
        document, _ = read("".join(chance.choices(pieces, k=25)))
        for formula in document.formulae:
            if formula.token is not None:
                formulae += 1
                assert document.sentences[formula.sentence].words[formula.token] == f"${formula.tex}$"
    assert formulae
