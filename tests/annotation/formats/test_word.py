import io
import zipfile

import pytest

from annotation.formats import InputError, office, word
from tests.support.markup import article, marked, read_one, texts

NAMESPACES = 'xmlns:w="urn:w" xmlns:m="urn:m" xmlns:r="urn:r" xmlns:o="urn:o"'
RELATIONS = """<Relationships><Relationship Id="a" Type="x/styles" Target="styles.xml"/>
<Relationship Id="b" Type="x/footnotes" Target="/word/footnotes.xml"/>
<Relationship Id="c" Type="x/hyperlink" Target="https://example.org"/></Relationships>"""
STYLES = """<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/>
<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
<w:style w:styleId="Mine"><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Emphasis"><w:basedOn w:val="Emphasis"/><w:rPr><w:i/></w:rPr></w:style>"""
RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content, style="", settings=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{"".join(content)}</w:p>'


def field(code, result):
    step = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return (
        f"{step('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{step('separate')}{result}{step('end')}"
    )


def math(text, look=""):
    return f"<m:r><m:rPr>{look}</m:rPr><m:t>{text}</m:t></m:r>"


def docx(*body):
    note = f'<w:footnote w:id="2">{paragraph(run("A note."))}</w:footnote>'
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {NAMESPACES}><w:body>{''.join(body)}</w:body></w:document>"
        )
        archive.writestr("word/_rels/document.xml.rels", RELATIONS)
        archive.writestr("word/styles.xml", f"<w:styles {NAMESPACES}>{STYLES}</w:styles>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>")
    return packed.getvalue()


def read(*body):
    return read_one(word.FORMAT, docx(*body), "paper.docx")


def test_headings_notes_tables_and_references():
    document, notes = read(
        paragraph(run("Rings"), style="Title"),
        paragraph(run("Start"), style="Mine"),
        paragraph(run("A ring"), '<w:r><w:footnoteReference w:id="2"/></w:r>', run(" is a set.")),
        f"<w:tbl><w:tr><w:tc>{paragraph(run('Cell.'))}</w:tc></w:tr></w:tbl>",
        paragraph(run("a = 1"), style="SourceCode"),
        paragraph(run("References", "<w:b/>")),
        paragraph(run("Noether 1921.")),
        paragraph(run("Appendix"), style="berschrift1"),
        paragraph(run("More.")),
    )

    assert (document.title, document.sections) == ("Rings", ("Start", "Appendix"))
    assert [(s.text, s.section) for s in document.sentences] == [
        ("A ring is a set.", 0),
        ("A note.", 0),
        ("More.", 1),
    ]
    assert (None, "tables left out: 1") in notes


def test_runs_join_into_marks():
    document, _ = read(
        paragraph(
            run("A ", '<w:b w:val="0"/>'),
            run("ri", "<w:i/>"),
            run("ng", '<w:rStyle w:val="Emphasis"/>'),
            run(" a", '<w:rFonts w:ascii="Symbol"/>'),
            '<w:r><w:tab/><w:sym w:font="Symbol" w:char="F06D"/></w:r>',
            run("unseen", "<w:vanish/>"),
            f'<w:hyperlink r:id="c">{run(" here")}</w:hyperlink>',
        )
    )
    assert texts(document) == ["A ring α μ here"]
    assert marked(document.sentences[0]) == [("ring", "italic", ""), ("here", "link", "https://example.org")]


def test_tracked_changes_are_accepted():
    document, notes = read(
        paragraph(run("A ring is "), f"<w:del>{run('no')}</w:del>", settings="<w:rPr><w:del/></w:rPr>"),
        paragraph(
            f"<w:ins>{run('a')}</w:ins><w:moveFrom>{run('moved')}</w:moveFrom>",
            run(" set "),
            f"<m:oMath><w:del>{math('y')}</w:del><w:ins>{math('x')}</w:ins></m:oMath>",
            run("."),
        ),
    )
    assert texts(document) == ["A ring is a set $x$."]
    assert notes == [(None, "tracked changes read as accepted: 3")]


def test_fields_show_their_results_except_lists_and_raised_citations():
    document, _ = read(
        paragraph(field("TOC \\o", run("Start") + field("PAGEREF a", run("1")))),
        paragraph(
            run("See "),
            field("REF a", run("Table 1")),
            run(" "),
            field('HYPERLINK "https://example.org"', run("here")),
            run("."),
            field("ADDIN EN.CITE", run("12", RAISED)),
        ),
        paragraph(field("ADDIN ZOTERO_BIBL", run("One.") + "</w:p><w:p>" + run("Two."))),
    )
    assert texts(document) == ["See Table 1 here."]
    assert marked(document.sentences[0]) == [("here", "link", "https://example.org")]


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        (math("si", '<m:sty m:val="p"/>') + math("n", '<m:sty m:val="p"/>') + math("xy"), r"\sin xy"),
        (
            math("R", '<m:scr m:val="double-struck"/>') + math("v", '<m:sty m:val="b"/>'),
            r"\mathbb{R}\mathbf{v}",
        ),
        (f"<m:rad><m:radPr><m:degHide/></m:radPr><m:deg/><m:e>{math('x')}</m:e></m:rad>", r"\sqrt{x}"),
        (f"<m:acc><m:e>{math('x')}</m:e></m:acc>", r"\hat{x}"),
        (f"<m:eqArr><m:e>{math('a=b#(1)')}</m:e></m:eqArr>", "a=b"),
        (
            f"<m:d><m:e><m:m><m:mr><m:e>{math('a')}</m:e><m:e>{math('b')}</m:e></m:mr></m:m></m:e></m:d>",
            r"\left(\begin{matrix}a & b\end{matrix}\right)",
        ),
    ],
)
def test_equations(markup, tex):
    assert texts(read(paragraph(run("Take "), f"<m:oMath>{markup}</m:oMath>"))[0]) == [f"Take ${tex}$"]


@pytest.mark.parametrize(
    ("display", "tex"),
    [
        (paragraph(f"<m:oMath>{math('x')}</m:oMath>", run(" (1)")), "x"),
        (
            f"<w:tbl><w:tr>{paragraph('<m:oMath>', math('x'), '</m:oMath>')}"
            f"{paragraph(run('(1)'))}</w:tr></w:tbl>",
            "x",
        ),
        (
            paragraph('<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>'),
            r"\text{[formula]}",
        ),
    ],
)
def test_a_displayed_equation_stays_in_its_sentence(display, tex):
    document, _ = read(paragraph(run("We have")), display, paragraph(run("where all is well.")))
    assert texts(document) == [f"We have ${tex}$ where all is well."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain text", "not a .docx file"),
        (b"\xd0\xcf\x11\xe0", "has a password or is in an old format"),
        (b"PK\x05\x06" + bytes(18), "holds no Word document"),
        (docx("<w:p>"), "in word/document.xml, the XML is broken"),
        (docx('<w:r><w:fldChar w:fldCharType="begin"/></w:r>' * 60), "fields are nested deeper"),
        (docx(" " * 20_000), "once unpacked, the file is over the limit"),
    ],
    ids=range(6),
)
def test_refusals(content, message, monkeypatch):
    monkeypatch.setattr(office, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match=f"paper.docx: .*{message}"):
        read_one(word.FORMAT, content, "paper.docx")


def test_a_real_document():
    document = article("docling-equations.docx")

    assert (len(document.sentences), len(document.formulae)) == (82, 27)
    assert texts(document)[2] == "Second item with equations: $E=mc^{2}$ and $F=ma$ are physics formulas."
    assert texts(document)[7] == (
        r"This is another equation: $f(x)=a_{0}+\sum_{n=1}^{\infty}"
        r"\left(a_{n}\cos\frac{n\pi x}{L}+b_{n}\sin\frac{n\pi x}{L}\right)$"
    )
    assert r"\underbrace{S\cdot T\cdot G\cdot(x+y+z)}_{\text{group with underbraces}}" in texts(document)[-1]
