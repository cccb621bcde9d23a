import pytest

from annotation.formats import InputError, jats, xml_trees
from tests.support.markup import article, marked, read_one, texts
from tests.support.sources import source_of

X = "<mml:math><mml:mi>x</mml:mi></mml:math>"


def xml(body, prologue=""):
    return (
        f'{prologue}<article xmlns:mml="http://www.w3.org/1998/Math/MathML" '
        'xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta><title-group>'
        "<article-title>On <italic>rings</italic></article-title></title-group></article-meta></front>\n"
        f"<body><sec><label>1</label><title>Rings</title>\n{body}</sec></body></article>"
    )


def read(body, prologue=""):
    return read_one(jats.FORMAT, xml(body, prologue))


def test_a_displayed_formula_stays_in_its_sentence_and_floats_wait():
    document, notes = read(
        f"<p>The mass is<disp-formula><label>(1)</label>{X}</disp-formula></p>"
        f"<table-wrap><label>Table 1</label><caption><p>Masses.</p></caption><table><tr><td>Cell {X}"
        f"</td></tr></table></table-wrap><p>where <inline-formula>{X}</inline-formula> is small.</p>"
        "<code>a = 1</code>"
    )

    assert (document.title, document.sections) == ("On rings", ("Rings",))
    assert texts(document) == ["The mass is $x$ where $x$ is small.", "Masses."]
    assert [(f.fid, f.token, f.display) for f in document.formulae] == [
        (0, 3, True),
        (1, None, False),
        (2, 5, False),
    ]
    assert notes == [(3, "tables left out: 1"), (3, "code listings left out: 1")]


def test_marks_citations_lists_and_footnotes():
    document, _ = read(
        '<p>A <bold>ring</bold> <italic>R</italic><sub>1</sub> [<xref ref-type="bibr">2</xref>] is a '
        '<ext-link xlink:href="https://example.org">set</ext-link>.<sup><xref ref-type="bibr">3</xref></sup> '
        'It has<fn><label>a</label><p>Often.</p></fn> laws<xref ref-type="fn">b</xref>:'
        "<list><list-item><label>i</label><p>closure</p></list-item></list></p>"
        "<def-list><def-item><term>Ideal</term><def><p>a subset.</p></def></def-item></def-list>"
    )

    assert texts(document) == [
        "A ring R1 [2] is a set.",
        "It has laws:",
        "closure",
        "Ideal: a subset.",
        "Often.",
    ]
    assert marked(document.sentences[0]) == [
        ("ring", "bold", ""),
        ("R", "italic", ""),
        ("1", "subscript", ""),
        ("set", "link", "https://example.org"),
    ]


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (f"<alternatives><inline-graphic/>{X}<tex-math><![CDATA[$a<b$]]></tex-math></alternatives>", "$a<b$"),
        (rf"<tex-math>\def\y{{x}}\begin{{document}}$\y$\end{{document}}</tex-math>{X}", "$x$"),
        ("<inline-graphic/>", r"$\text{[formula]}$"),
        ("<italic>a</italic> + 1", "a + 1"),
    ],
)
def test_the_best_form_of_a_formula_is_read(formula, text):
    document, notes = read(f"<p>Take <inline-formula>{formula}</inline-formula> here.</p>")
    assert texts(document) == [f"Take {text} here."]
    assert bool(notes) == ("[formula]" in text)


def test_a_box_with_headings_leaves_the_section_as_it_is():
    document, _ = read("<boxed-text><sec><title>Box</title><p>Boxed.</p></sec></boxed-text><p>After.</p>")
    assert (texts(document), document.sections) == (["After.", "Boxed."], ("Rings",))


def test_named_characters_need_no_dtd():
    document, notes = read(
        "<p>G&ouml;del&rsquo;s &alpha; &amp;lt; &LT;.</p>", '<!DOCTYPE article SYSTEM "no.dtd">'
    )
    assert (texts(document), notes) == (["Gödel’s α &lt; <."], [])


def test_no_entity_is_loaded_or_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "broken.dtd").write_text("<!this would stop the parser")
    prologue = (
        f'<!DOCTYPE article SYSTEM "{tmp_path}/broken.dtd" [<!ENTITY file SYSTEM "{tmp_path}/private.txt">'
        '<!ENTITY one "ha"><!ENTITY many "&one;&one;">]>'
    )
    document, notes = read("<p>See &file; and &many; here.</p>", prologue)
    assert texts(document) == ["See &file; and &many; here."]
    assert "&file;, &many; as written" in notes[0][1]


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("ISO-8859-2", "ISO-8859-2"), ("ISO-8859-2", "UTF-8"), ("UTF-8", "UTF-16"), ("nonsense", "UTF-8")],
)
def test_encodings(declared, saved):
    content = xml("<p>Erdős numbers.</p>", f'<?xml version="1.0" encoding="{declared}"?>').encode(saved)
    assert texts(read_one(jats.FORMAT, content)[0]) == ["Erdős numbers."]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<p>Open", "line 3: the XML is broken"),
        ("<sec>" * 160 + "</sec>" * 160, "line 3: elements are nested deeper than the limit of 150"),
        ("<sec>" * 5000 + "</sec>" * 5000, "line 3: elements are nested deeper than the limit of 150"),
        (f"<p>{'x' * 21_000}</p>", "line 3: the sentence that begins 'xxx"),
    ],
    ids=["broken", "deep", "deeper", "long"],
)
def test_refusals_name_the_line(body, message):
    with pytest.raises(InputError, match=message):
        read(body)


@pytest.mark.parametrize("tag", ["fig", "list-item", "mml:mtable", "mml:mrow"])
def test_nesting_just_inside_the_limit_is_read(tag):
    depth = xml_trees.MAX_DEPTH - 6
    nested = f"<{tag}>" * depth + "<mml:mi>x</mml:mi>" + f"</{tag}>" * depth
    document, _ = read(f"<p><mml:math>{nested}</mml:math></p>" if "mml" in tag else nested)
    assert texts(document) in (["x"], ["$x$"])


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(xml_trees, "MAX_MARKUP_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read("<p>Text.</p>")


def test_a_set_gives_each_article():
    content = f"<pmc-articleset>{xml('<p>One.</p>')}{xml('<p>Two.</p>')}</pmc-articleset>"
    assert jats.FORMAT.recognises(f"<!-- <TEI> --><!DOCTYPE x [<!ENTITY a '<b>'>]>\n{content}")
    assert not jats.FORMAT.recognises("<article><p>A page.</p></article>")
    assert [texts(record.document) for record in jats.read(source_of(content))] == [["One."], ["Two."]]


@pytest.mark.parametrize(
    ("name", "year", "venue", "formulae", "tokens", "sentence"),
    [
        (
            "PMC7417471.nxml",
            2020,
            "Nano Convergence",
            4,
            4,
            "ESNFs with diameters lower than 1 nm (subnanometers) have also been recently "
            "reported [125, 126].",
        ),
        (
            "journal.pcbi.1004082.xml",
            2015,
            "PLOS Computational Biology",
            297,
            265,
            "To clarify the equations, let us introduce the temporal averaging kernel "
            r"$k(t\ |w,t_{R})\coloneqq\frac{1}{w}h\left(\frac{t_{R}-t}{w}\right),$ "
            "where parameters w and tR are generally implicit.",
        ),
        (
            "journal.pone.0118238.xml",
            2015,
            "PLOS ONE",
            110,
            95,
            r"As $\mathcal{G}^{*}$ is composed of oriented trees pointing to roots, it contains at least one "
            "source, which must be i0.",
        ),
    ],
)
def test_real_articles(name, year, venue, formulae, tokens, sentence):
    document = article(name)
    placed = [formula for formula in document.formulae if formula.token is not None]

    assert (document.metadata["year"], document.metadata["venue"]) == (year, venue)
    assert (len(document.formulae), len(placed)) == (formulae, tokens)
    assert all(document.sentences[f.sentence].words[f.token] == f"${f.tex}$" for f in placed)
    assert sentence in texts(document)
    assert document.sections[0] == "Abstract"
    assert not [text for text in texts(document) if "usepackage" in text or "doi:" in text]


def test_real_authors_and_keywords():
    found = article("PMC7417471.nxml").metadata
    assert found["authors"][0] == "Adel Mohammed Al-Dhahebi"
    assert found["categories"][:2] == ["Electrospinning", "Electrospun nanofibers"]
