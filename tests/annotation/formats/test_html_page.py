import pytest

from annotation.formats import InputError, html_page
from tests.support.markup import marked, read_one, texts

MATH = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
ANNOTATED = (
    '<math><semantics><mi>y</mi><annotation encoding="application/x-tex">{}</annotation></semantics></math>'
)


def read(content):
    return read_one(html_page.FORMAT, content, "page.html")


@pytest.mark.parametrize(
    "formula",
    [
        MATH,
        MATH.replace("<", "<m:").replace("<m:/", "</m:"),
        r"\(x^{2}\)",
        "$x^{2}$",
        r'<span class="math inline">\(x^{2}\)</span>',
        '<span class="MathJax_Preview">x2</span><span class="MathJax">x2</span>'
        '<script type="math/tex">x^{2}</script>',
        f"<mjx-container><mjx-math>x2</mjx-math><mjx-assistive-mml>{MATH}</mjx-assistive-mml></mjx-container>",
        f'<span class="katex"><span class="katex-mathml">{ANNOTATED.format("x^{2}")}</span>'
        '<span class="katex-html" aria-hidden="true">x2</span></span>',
        '<span class="mwe-math-element"><span style="display: none;">'
        + ANNOTATED.format(r"{\displaystyle x^{2}}")
        + '</span><img alt="x"></span>',
        '<math class="ltx_Math" alttext="x^{2}"><mi>y</mi></math>',
        '<img class="math" alt="x^{2}">',
        f'<span class="MathJax">x2<span>{MATH}</span></span><script type="math/mml">{MATH}</script>',
    ],
)
def test_every_way_to_set_a_formula_gives_one_token(formula):
    document, _ = read(f"<p>Take {formula} here.")
    assert document.sentences[0].words == ["Take", "$x^{2}$", "here", "."]
    assert [(f.tex, f.display) for f in document.formulae] == [("x^{2}", False)]


@pytest.mark.parametrize(
    "formula",
    [
        r"<div>\[x<br>=1\]</div>",
        "<div>$$x =1$$</div>",
        r"\begin{equation}x =1\label{a}\end{equation}",
        '<script type="math/tex; mode=display">x =1</script>',
        '<div class="math"><p><img alt="x =1"></p></div>',
        r"<dl><dd>\(x =1\) (3)</dd></dl>",
        '<table class="ltx_equation"><tr><td><math class="ltx_Math" alttext="x =1"></math><td>(1)</table>',
    ],
)
def test_a_displayed_formula_stays_in_its_sentence(formula):
    document, _ = read(f"<p>We have</p>{formula}<p>where all is well.</p>")
    assert texts(document) == ["We have $x =1$ where all is well."]
    assert document.formulae[0].display


def test_only_the_prose_is_read():
    document, notes = read(
        """<!DOCTYPE html><title>Site</title><meta name="citation_title" content="Rings">
        <meta name="citation_author" content="Noether, E."><meta name="citation_date" content="1921/03/01">
        <meta name="citation_journal_title" content="Annalen"><meta name="keywords" content="ring; ideal">
        <body><header>Welcome.</header><nav>Home.</nav><script>alert("No.")</script><p hidden>Hidden.</p>
        <h1>Rings!</h1><p>It costs $5 or $10, says <code>$a$</code> &lt;script&gt;.<br><br>Then a list
        <ul><li>one<li><p>Two</ul><pre>a = 1</pre><table><tr><td>Cell \\(y\\)</table>
        <h2>2. References</h2><h3>Books</h3><p>Cited.<h2>Appendix</h2><p>More.<footer>Contact.</footer>"""
    )

    assert document.title == "Rings"
    assert document.metadata == {
        "year": 1921,
        "venue": "Annalen",
        "categories": ["ring", "ideal"],
        "authors": ["Noether, E."],
    }
    assert texts(document) == ["It costs $5 or $10, says $a$ <script>.", "Then a list", "one", "Two", "More."]
    assert [(f.tex, f.token) for f in document.formulae] == [("y", None)]
    assert [document.sentences[0].section, document.sections] == [None, ("Appendix",)]
    assert notes == [
        (7, "left out '2. References'"),
        (6, "code listings left out: 1"),
        (6, "tables left out: 1"),
    ]


def test_a_wikipedia_page():
    document, _ = read(
        """<html><body><main><h1 id="firstHeading">Ring</h1><p>From Wikipedia.</p><div id="mw-content-text">
        <div role="note" class="hatnote">Not a jewel.</div><p>A <b>ring</b> <span class="texhtml">R</span>
        holds <a href="/wiki/G%C3%B6del_number">numbers</a>.<sup class="reference">[1]</sup>
        It adds.
        <div class="mw-heading"><h2>Laws</h2><span class="mw-editsection">[edit]</span></div><p>Two hold.</p>
        <h2>See also</h2><ul><li>Field</ul></div>
        <div id="mw-normal-catlinks"><a>Categories</a><ul><li><a>Algebra</a></ul></div></main>"""
    )

    assert (document.title, document.sections) == ("Ring", ("Laws",))
    assert document.metadata == {"categories": ["Algebra"]}
    assert texts(document) == ["A ring R holds numbers.", "It adds.", "Two hold."]
    assert marked(document.sentences[0]) == [
        ("ring", "bold", ""),
        ("R", "math", ""),
        ("numbers", "link", "Gödel number"),
    ]


def test_a_latexml_page():
    document, _ = read(
        r"""<article><h1 class="ltx_title">Rings</h1>
        <div class="ltx_authors"><span class="ltx_personname">E. N.</span></div>
        <h2><span class="ltx_tag ltx_tag_section">1 </span>Start</h2>
        <div class="ltx_theorem"><h6 class="ltx_title ltx_title_theorem">Definition 1.</h6>
        <p>A <span class="ltx_font_italic">ring</span><span class="ltx_note"><sup class="ltx_note_mark">1</sup
        ><span class="ltx_note_content">Or rng.</span></span> obeys</p>
        <table class="ltx_equationgroup"><tr><td><math class="ltx_Math" alttext="\displaystyle a"></math>
        <td><math class="ltx_Math" alttext="=b"></math><td>(1)
        <tr><td><td><math class="ltx_Math" alttext="=c."></math></table></div>
        <section class="ltx_bibliography"><h2>Literatur</h2><p>Cited.</p></section></article>"""
    )

    assert (document.sections, document.metadata) == (("1 Start",), {"authors": ["E. N."]})
    assert texts(document) == [r"A ring obeys $\begin{aligned}a & =b \\ =c.\end{aligned}$", "Or rng."]


def test_a_page_laid_out_in_a_table_is_read():
    assert texts(read("<table><tr><td><h2>Rings</h2><p>A ring is a set.</table>")[0]) == ["A ring is a set."]


@pytest.mark.parametrize(
    ("text", "declared", "saved"),
    [
        ("Кольцо.", "windows-1251", "cp1251"),
        ("A “ring”.", "iso-8859-1", "cp1252"),
        ("Gödel.", "koi8-r", "utf-8"),
    ],
)
def test_declared_charsets(text, declared, saved):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}"><p>{text}'
    assert texts(read(page.encode(saved))[0]) == [text]


@pytest.mark.parametrize(("content", "message"), [("<div>" * 5000 + "Text.", "nested deeper"), ("", "empty")])
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
