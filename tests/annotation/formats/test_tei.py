import pytest

from annotation.formats import InputError, tei
from annotation.text import find_identifiers
from tests.support.markup import article, marked, read_one, texts

PAPER = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Rings</title></titleStmt><publicationStmt><date when="2019-05-01"/></publicationStmt>
<sourceDesc><biblStruct><monogr><title level="j">Algebra</title></monogr></biblStruct></sourceDesc></fileDesc>
<profileDesc><textClass><keywords><term>ideal</term></keywords></textClass></profileDesc></teiHeader>
<text><body><div><head n="1">Start</head>
<p><s>A <hi rend="italic">ring</hi> is a set<ref type="foot">1</ref>.</s><s>It has laws. \
2 See Fig. 3 Below</s></p>
<figure><figDesc>1 2 3</figDesc></figure><p>for the loss</p>
<formula>L = max x α (2)</formula>
<p>where L is small <ref type="bibr">(A, 2000;</ref><ref>B, 2001)</ref> .</p>
<p>Figure 1: A ring.</p><note place="foot">A note.</note></div></body>
<back><div><listBibl><biblStruct><title>Cited</title></biblStruct></listBibl></div></back></text></TEI>"""


def test_a_paper_without_grobids_leftovers():
    document, notes = read_one(tei.FORMAT, PAPER)

    assert tei.FORMAT.recognises(PAPER)
    assert document.metadata == {"year": 2019, "venue": "Algebra", "categories": ["ideal"]}
    assert texts(document) == [
        "A ring is a set.",
        "It has laws.",
        r"See Fig. 3 Below for the loss $L = \max x \alpha$ where L is small (A, 2000; B, 2001).",
        "A note.",
    ]
    assert marked(document.sentences[0]) == [("ring", "italic", "")]
    assert (7, "figures and tables left out: 2") in notes


def test_other_xml_is_refused():
    with pytest.raises(InputError, match="line 1: <list> is not a TEI document"):
        read_one(tei.FORMAT, "<list/>")


def test_a_real_paper():
    document = article("2020.acl-main.207.tei.xml")

    assert document.title.startswith("SPECTER: Document-level Representation Learning")
    assert document.metadata["authors"][:2] == ["Arman Cohan", "Sergey Feldman"]
    assert document.sections[:2] == ("Abstract", "Introduction")
    assert len(document.formulae) == 4
    loss = document.formulae[2]
    assert find_identifiers(loss.tex) == ("L", "P", "Q", "m")
    assert "$ where d is a distance function" in document.sentences[loss.sentence].text
    assert not [text for text in texts(document) if text.isdigit() or "Estimating position bias" in text]
