import random

import pytest

from annotation.formats import InputError, pdf, pdf_glyphs
from annotation.formats.pdf_hyphens import Hyphens
from tests.support.manuscripts import marks_of, read_with, sections_of, texts_of
from tests.support.pdfs import column, pdf_of, picture, rule, text


def read(*pages, **options):
    return read_with(pdf, pdf_of(*pages, **options), "paper.pdf")


def furniture(number):
    return [text(60, 40, "Noether and Artin, On Rings", 8), text(295, 770, str(number))]


FIRST = [
    text(220, 80, "{b:On Rings and Fields}", 16),
    text(220, 105, "Emmy Noether{r^:1}, Emil Artin", 12),
    column(
        60,
        150,
        [
            "{b:Abstract}",
            "",
            "We study rings and the ideals that lie in",
            "them.",
            "",
            "Keywords: rings, ideals",
            "",
            "{b:1 Introduction}",
            "",
            "A {i:ring} is a set with two operations.{r^:1} The",
            "ﬁrst is called addition, and it is commu-",
            "tative in every ring that we shall meet in",
        ],
    ),
    rule(60, 690, 50),
    column(60, 700, ["{r^:1}Some authors also ask for a unit."], 8),
    column(
        320,
        150,
        [
            "this paper. A well-known example is given",
            "by the integers, and a still more well-",
            "known one by the rational numbers.",
            "  Every ideal of the integers is made of the",
            "multiples of one number, which is known as",
        ],
    ),
    text(295, 770, "7"),
    text(150, 785, "Proceedings of the Algebra Meeting, pages 7-9. © 1921", 8),
]
SECOND = [
    *furniture(8),
    *(rule(60, y, 210) for y in (80, 96, 124)),
    *(text(x, y, cell) for y in (91, 107, 119) for x, cell in ((60, "Some ring"), (200, "Its order"))),
    text(60, 140, "Table 1: Orders of some rings.", 9),
    column(
        60,
        170,
        [
            "its generator. Such rings have two traits:",
            "",
            "• they are Noetherian rings, as one can see;",
            "• they factor uniquely into prime elements.",
            "",
            "{b:Fields.} A field has no proper ideal at all.",
        ],
    ),
    column(
        320,
        90,
        [
            "{b:References}",
            "",
            "Somebody. 1900. A book about many things.",
            "Somebody else. 1901. Another book on them.",
            "",
            "{b:A Proofs}",
            "",
            "The proofs are left to the patient reader.",
        ],
    ),
]
THIRD = [*furniture(9), column(60, 90, ["They are all short and need no new ideas."])]


@pytest.mark.parametrize("turned", [False, True])
def test_sentences_run_across_columns_pages_footnotes_and_tables(turned):
    document, notes = read(FIRST, SECOND, THIRD, turned=turned)
    assert list(zip(texts_of(document), sections_of(document), strict=True)) == [
        ("We study rings and the ideals that lie in them.", "Abstract"),
        ("A ring is a set with two operations.", "Introduction"),
        (
            "The first is called addition, and it is commutative in every ring that we shall meet in this "
            "paper.",
            "Introduction",
        ),
        (
            "A well-known example is given by the integers, and a still more well-known one by the "
            "rational numbers.",
            "Introduction",
        ),
        ("Some authors also ask for a unit.", "Introduction"),
        (
            "Every ideal of the integers is made of the multiples of one number, which is known as its "
            "generator.",
            "Introduction",
        ),
        ("Such rings have two traits:", "Introduction"),
        ("they are Noetherian rings, as one can see;", "Introduction"),
        ("they factor uniquely into prime elements.", "Introduction"),
        ("Orders of some rings.", "Introduction"),
        ("A field has no proper ideal at all.", "Fields"),
        ("The proofs are left to the patient reader.", "Proofs"),
        ("They are all short and need no new ideas.", "Proofs"),
    ]
    assert document.title == "On Rings and Fields"
    assert document.metadata == {
        "year": 1921,
        "venue": "Proceedings of the Algebra Meeting",
        "categories": ["rings", "ideals"],
        "authors": ["Emmy Noether", "Emil Artin"],
    }
    assert marks_of(document) == [("ring", "italic")]
    assert notes == ["paper.pdf: not read as sentences: lines of tables and figures (3), reference lists (1)"]


def test_the_order_of_drawing_does_not_matter():
    left = ["The left column comes first, and all of it", "is read before the other column is, though"] * 2
    right = ["the file draws them one row after another,", "as some programs do when they write a page"] * 2
    rows = [
        text(x, 200 + 12 * row, lines[row]) for row in range(4) for x, lines in ((60, left), (320, right))
    ]
    assert texts_of(read(rows)[0]) == [" ".join(left + right)]


def test_numbered_headings_at_the_top_of_pages_are_no_running_heads():
    titles = ["Groups", "Rings", "Fields"]
    pages = [
        [
            text(60, 60, f"{{b:2.{n}}}"),
            text(90, 60, f"{{b:{title}}}"),
            text(60, 90, f"{title} are what we study here."),
        ]
        for n, title in enumerate(titles)
    ]
    assert read(*pages)[0].sections == tuple(titles)


def test_line_numbers_in_the_margin_are_left_out():
    lines = ["a copy for review has a number on each line"] * 9
    document, _ = read([column(80, 200, lines), column(40, 200, [str(number) for number in range(101, 110)])])
    assert texts_of(document) == [" ".join(lines)]


def test_an_accent_drawn_over_a_letter_joins_it():
    page = [text(60, 200, "Here is G"), text(105, 200, "¨"), text(105, 200, "odel with his theorem.")]
    assert texts_of(read(page)[0]) == ["Here is Gödel with his theorem."]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Let {m:x}{m_:i}{n^:2} {n:=} {m:α} hold.", r"Let $x_{i}^{2} = \alpha$ hold."),
        (
            "The loss {y:L}{n:(}{m:w}{n:)} is small ({m:n}, say).",
            r"The loss $\mathcal{L}(w)$ is small ($n$, say).",
        ),
        ("Let {i:n} be {i:a whole} number.", "Let $n$ be a whole number."),
        ("Let {m:𝑥} {y:∈} {m:ℝ} hold.", r"Let $x \in \mathbb{R}$ hold."),
        ("It is 3 {y:±} 1 cm{r^:2} wide.{r^:12} Yes.", "It is 3 ± 1 cm2 wide. Yes."),
    ],
)
def test_inline_mathematics_becomes_formulae(line, expected):
    document, _ = read([column(60, 200, [line, "", "The rest of the page is set in the font of the text."])])
    assert " ".join(texts_of(document)[:-1]) == expected


def test_a_displayed_formula_stays_in_its_sentence_and_a_stacked_one_is_named():
    document, notes = read(
        [
            text(60, 200, "The energy of a body that is at rest is given by the law"),
            text(170, 225, "{m:E} {n:=} {m:mc}{n^:2}"),
            text(325, 225, "(1)"),
            text(60, 250, "where {m:m} is its mass, and the speed of that body is then"),
            text(170, 280, "{m:v} {n:=}"),
            text(192, 273, "{m:s}"),
            rule(190, 277, 9),
            text(192, 287, "{m:t}"),
            text(60, 310, "for as long as no force of any kind acts upon the body."),
        ]
    )
    assert texts_of(document) == [
        "The energy of a body that is at rest is given by the law $E = mc^{2}$ where $m$ is its mass, and "
        "the speed of that body is then [formula] for as long as no force of any kind acts upon the body."
    ]
    assert [formula.display for formula in document.formulae] == [True, False]
    assert "which stand as [formula] (1)" in notes[0]


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        ("commu-", "tative", False),
        ("fine-", "tuning", True),
        ("data-", "sets", False),
        ("graph-", "based", True),
        ("state-of-", "the-art", True),
        ("non-", "Euclidean", True),
        ("GPT-", "3", True),
        ("real-", "world", True),
        ("with-", "out", False),
        ("SYM-", "BOL3", False),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_is_kept_where_the_word_has_one(before, after, kept):
    hyphens = Hyphens(["the state of fine-tuning with a dataset", "real data sets out in the world"])
    assert hyphens.is_kept(f"a {before}", f"{after} b") is kept


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_of([picture()], [picture(), text(300, 770, "2")]), "probably a scan; run it through OCR"),
        (pdf_of([text(60, 200, "#$%& '()* +,-. /:;< =>?@")]), "fonts do not say which letters"),
        (pdf_of([text(60, 200, "A secret.")], encrypted=True), "encrypted; open it with its password"),
        (pdf_of([text(60, 200, "Cut short.")])[:300], "damaged, or is not a PDF"),
        (b"", "damaged, or is not a PDF"),
        (pdf_of(*[[]] * 501), "501 pages, more than the limit of 500"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(InputError, match=f"^paper.pdf: .*{cause}"):
        read_with(pdf, data, "paper.pdf")


@pytest.mark.parametrize("limit", ["MAX_CHARACTERS", "MAX_CHARACTERS_OF_A_PAGE"])
def test_too_much_text_is_refused(limit, monkeypatch):
    monkeypatch.setattr(pdf_glyphs, limit, 10)
    with pytest.raises(InputError, match="limit of 10 characters"):
        read([text(60, 200, "More than ten letters.")])


def test_a_scanned_page_among_others_is_reported():
    document, notes = read([text(60, 200, "This page has its text.")], [picture()])
    assert texts_of(document) == ["This page has its text."]
    assert notes == ["paper.pdf: skipped the pages without text, which may be scans: 2"]


def test_text_strewn_anywhere_is_read():
    pieces = ["some words of running text", "{b:Abstract}", "Table 1:", "{m:x}{n^:2}", "(1)", "{n:=}", "•"]
    pieces += ["well-", "-", "¨", "{r^:1}", "{t:code}", "12", "{b:1.}", "{m:)}", "End.", "{b:References}"]
    chance = random.Random(1)
    formulae = 0
    for _ in range(40):
        page = [text(60, 100, "This is the first line of the page.")] + [
            text(
                chance.choice([60, 70, 200, 320, 500]),
                100 + 6 * chance.randrange(2, 110),
                " ".join(chance.choices(pieces, k=chance.randint(1, 3))),
                chance.choice([8, 10, 10, 10, 14]),
            )
            for _ in range(25)
        ]
        document, _ = read(page)
        formulae += len(document.formulae)
        for formula in document.formulae:
            assert document.sentences[formula.sentence].words[formula.token] == f"${formula.tex}$"
    assert formulae
