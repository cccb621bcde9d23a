import bz2
import gzip
import lzma

import pytest

from annotation.formats import jsonl
from annotation.formats.archives import Entry
from annotation.formats.problems import InputError, ignore
from annotation.formats.reading import read_records
from annotation.formats.registry import detect
from tests.support.needs import shared_path

EXPORT = """<?xml version="1.0" encoding="utf-8"?>
<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>Gödel</title><ns>0</ns>
  <revision><id>9</id><timestamp>2020-01-01T00:00:00Z</timestamp><text>A ''Gödel'' number.</text></revision>
  <revision><id>8</id><timestamp>2019-01-01T00:00:00Z</timestamp><text>Old text.</text></revision></page>
<page><title>Talk:Gödel</title><ns>1</ns><revision><text>Talk.</text></revision></page>
<page><title>Goedel</title><ns>0</ns><revision><text>#REDIRECT [[Gödel]]</text></revision></page>
<page><title>Stub</title><ns>0</ns><revision><text/></revision></page>
</mediawiki>"""
SAMPLES = {
    "text": "A Gödel number.",
    "jsonl": '{"text": "A Gödel number."}\n',
    "wikitext": "A [[Gödel number]].",
    "mediawiki": EXPORT,
    "latex": "\\documentclass{article}\n\\begin{document}A Gödel number.\\end{document}",
    "html": "<!DOCTYPE html><html><body><p>A Gödel number.</p></body></html>",
    "papers": '{"title": "T", "sections": [{"title": "S", "sentences": ["A Gödel number."]}]}',
    "doccano": '{"text": "A Gödel number.", "label": []}',
    "label-studio": '[{"data": {"text": "A Gödel number."}}]',
}


def texts(data, source, **options):
    return [s.text for record in read_records(data, source, **options) for s in record.document.sentences]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "pack"),
    [("utf-8", bytes), ("utf-8-sig", gzip.compress), ("utf-16", bz2.compress), ("cp1252", lzma.compress)],
)
def test_formats_are_told_by_content_in_any_encoding_and_wrapping(name, encoding, pack):
    assert texts(pack(SAMPLES[name].encode(encoding)), "Pasted text") == ["A Gödel number."]


def test_the_name_and_the_option_decide_before_the_content():
    assert texts(b"A ''ring''.", "a.WIKI.gz") == ["A ring."]
    assert texts(b"A [[ring]].", "a.wiki", format="text") == ["A [[ring]]."]
    assert texts(b"Take $R[[x]]$ and [[1, 2]].", "a.txt") == ["Take $R[[x]]$ and [[1, 2]]."]


@pytest.mark.parametrize(
    ("source", "title"),
    [("a/Rings.txt.gz", "Rings"), ("Section 2.1", "Section 2.1"), ("G\udcf6.txt", "G\ufffd")],
)
def test_the_title_comes_from_the_name(source, title):
    assert next(read_records(b"Text.", source)).document.title == title


def test_an_export_gives_the_latest_revision_of_each_article():
    notes = []
    (record,) = read_records(EXPORT.encode(), "a.xml", notify=notes.append)
    assert (record.document.title, record.document.metadata["revision"]) == ("Gödel", "9")
    assert [str(note) for note in notes] == [
        "a.xml, line 6: skipped 'Talk:Gödel', which is not an article",
        "a.xml, line 7: skipped 'Goedel', which is a redirect",
        "a.xml, line 8: skipped 'Stub', which has no sentences",
    ]


@pytest.mark.parametrize(
    ("data", "source", "cause"),
    [
        (b"%PDF-1.7\n", "upload", "PDF"),
        (b"PK\x03\x04", "a.zip", "damaged"),
        (b"{\\rtf1 A ring.}", "pasted", "save it as .docx"),
        (b"\xd0\xcf\x11\xe0", "a.XLS", "save it as .xlsx or CSV"),
        (b"<notes>A [[ring]].</notes>", "a.xml", "none of JATS"),
        (b'["A."]', "a.json", "line 1: expected a JSON object"),
        (b'[{"text": "A."}, {"text": 1}]', "a.json", r'line 1: in \[1\], "text" must be a string'),
        (b'{\n "text": "A."\n "id": 1\n}', "a.json", "line 3: not whole JSON"),
        (b"T1\tterm 2 6\tring", "a.a1", "save it as .ann"),
        (b" \n\n", "a.txt", "no sentences"),
        (b"", "a.jsonl", "no sentences"),
        (b"", "a.xml", "no sentences"),
        (gzip.compress(b"Text.", mtime=0)[:-6], "a.gz", "damaged"),
        (b"<mediawiki>\n<page>\n</mediawiki>", "a.xml", "line 3: the XML is broken"),
        (b'<!DOCTYPE mediawiki [<!ENTITY a "b">]><mediawiki>&a;</mediawiki>', "a.xml", "not expanded"),
    ],
)
def test_refusals_name_the_cause(data, source, cause):
    with pytest.raises(InputError, match=cause):
        texts(data, source)


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(InputError, match=r"choose from brat, conll, .*wikitext, word"):
        texts(b"Text.", "a", format="rtf")


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "A\tO\nring\tB-term\nis\tO\n", "conll"),
        ("a.tsv", "A\tO\nring\tB-term\nis\tO\n", "conll"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.3\n", "webanno"),
        ("a.tsv", "text\tyear\nA [[ring]].\t1921\n", "csv"),
        ("a.conll", "1\tA\ta\tDET\t_\t_\t0\troot\t_\t_\n", "conllu"),
        ("a.jsonl", '{"text": "A [[ring]].", "answer": "accept"}', "prodigy"),
        ("a.jsonl", "A [[ring]].", "jsonl"),
        ("a.xml", '<TEI xmlns="http://www.tei-c.org/ns/1.0"/>', "tei"),
        ("a.md", "\\section{Rings}", "markdown"),
    ],
)
def test_only_a_shared_suffix_leaves_the_format_to_the_content(name, content, format):
    assert detect(Entry.of(content.encode(), name), "", ignore).name == format


REAL_FILES = {
    "brat": "*.ann",
    "conll": "*.conll",
    "conllu": "*.conllu",
    "doccano": "bsner* legacy* doccano*",
    "jats": "PMC* journal*",
    "label-studio": "bionet* kiji*",
    "latex": "*.tex",
    "markdown": "*.md",
    "pdf": "*.pdf",
    "prodigy": "news_* rel_*",
    "tei": "*.tei.xml",
    "text": "*.txt",
    "webanno": "*.tsv",
    "word": "*.docx",
}


def test_every_real_file_is_detected():
    paths = [*shared_path("data/documents").rglob("*.*"), *shared_path("data/exchange").iterdir()]
    found = {path.name: detect(Entry.of(path.read_bytes(), path.name), "", ignore).name for path in paths}
    assert found == {
        path.name: format
        for path in paths
        for format, patterns in REAL_FILES.items()
        if any(map(path.match, patterns.split()))
    }
    assert set(found.values()) == REAL_FILES.keys()


@pytest.mark.parametrize("name", ["text", "jsonl", "mediawiki", "latex"])
def test_a_chosen_encoding_holds_unless_a_byte_order_mark_speaks(name):
    sample = SAMPLES[name].replace("Gödel", "Гёдель")
    for data in (sample.encode("cp1251"), sample.encode("utf-16")):
        assert texts(data, "a", encoding="cp1251") == ["A Гёдель number."]
    assert texts(sample.encode("utf-16-le"), "a", encoding="utf-16") == ["A Гёдель number."]


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "line 2: this is not"), ("rot13", "no encoding")])
def test_a_chosen_encoding_must_exist_and_fit(encoding, cause):
    with pytest.raises(InputError, match=cause):
        texts(b"One.\nG\xf6del.", "a.txt", encoding=encoding)


def test_an_export_is_read_page_by_page():
    records = read_records(EXPORT.replace("</mediawiki>", "<broken").encode(), "a.xml")
    assert next(records).document.title == "Gödel"
    with pytest.raises(InputError, match="XML is broken"):
        next(records)


def test_a_dump_of_unrelated_lines_is_cut_into_collections(monkeypatch):
    monkeypatch.setattr(jsonl, "COLLECTION_LINES", 2)
    rows = [f'{{"text": "Line {n}."}}\n{{"text": "Ring {n}.", "document": "Rings"}}\n' for n in range(3)]
    documents = [record.document for record in read_records("".join(rows).encode(), "a.jsonl")]
    assert [(document.title, [s.text for s in document.sentences]) for document in documents] == [
        ("a (1 of 2)", ["Line 0.", "Line 1."]),
        ("a (2 of 2)", ["Line 2."]),
        ("Rings", ["Ring 0.", "Ring 1.", "Ring 2."]),
    ]
