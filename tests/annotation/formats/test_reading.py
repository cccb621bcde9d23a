import bz2
import gzip

import pytest

from annotation.formats import reading
from annotation.formats.problems import InputError
from annotation.formats.reading import read_records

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
}


def texts(data, source, **options):
    return [s.text for record in read_records(data, source, **options) for s in record.document.sentences]


@pytest.mark.parametrize("name", reading.FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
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
        (b"%PDF-1.7\n", "upload", "PDF files are not read yet"),
        (b"PK\x03\x04", "a.docx", "Word files are not read yet"),
        (b"% A paper\n\\documentclass{article}", "pasted", "LaTeX files"),
        (b"a;b", "a.CSV", "CSV files"),
        (b"<article/>", "a.xml", "other XML files"),
        (b'[{"text": "A."}]', "a.json", "JSON array"),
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
    with pytest.raises(InputError, match="text, jsonl, wikitext, mediawiki"):
        texts(b"Text.", "a", format="rtf")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_the_size_limit_also_holds_once_unpacked(monkeypatch, pack):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 1000)
    assert texts(pack(b"a" * 1000), "a") == ["a" * 1000]
    with pytest.raises(InputError, match="larger than the limit"):
        texts(pack(b"a" * 1001), "a")
