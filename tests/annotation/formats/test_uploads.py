import gzip
import tempfile
from functools import partial

import pytest

from annotation.formats import archives, decoding
from annotation.formats.problems import InputError
from annotation.formats.reading import read_records
from tests.support.needs import shared_path
from tests.support.packing import paper, tar_of, zip_of

PACKERS = [zip_of, tar_of, partial(tar_of, compression="xz"), partial(tar_of, compression="")]


def read(data, name="upload", **options):
    """The sentences of each document, and the notes."""
    notes = []
    records = list(read_records(data, name, notify=notes.append, **options))
    return [[s.text for s in record.document.sentences] for record in records], list(map(str, notes))


@pytest.mark.parametrize("pack", PACKERS)
def test_an_archive_gives_its_documents_through_any_nesting(pack):
    inner = tar_of({"b.jsonl.gz": gzip.compress(b'{"text": "Two."}')})
    files = {"x/a.txt": "One.", "inner.tgz": inner, "__MACOSX/x/._a.txt": b"\0\5", "x/logo.png": b"\x89PNG"}
    documents, [note] = read(pack(files))
    assert documents == [["One."], ["Two."]]
    assert note.endswith("no documents: __MACOSX/x/._a.txt, x/logo.png")


def test_a_paper_is_one_document_and_its_figures_are_none():
    files = {
        "A part.TEX": "A ring is a set.",
        "unused.tex": "A draft.",
        "main.tex": paper("\\input{a part}\n\n\\includegraphics{curve}"),
        "letter.tex": paper("Dear editor."),
        "picture.tex": paper(""),
        **dict.fromkeys(["curve.pdf", "main.pdf", "plot-17.pdf", "figs/data.csv"], b"%PDF-1.4"),
        **dict.fromkeys(["style.sty", "refs.bib", "00README.txt", "points.dat"], "Words."),
        "notes.md": "A field is a ring.",
    }
    documents, [empty, note] = read(tar_of(files), "2301.00001v2")
    assert empty == "2301.00001v2/picture.tex: skipped, because it has no sentences"
    assert documents == [["A ring is a set."], ["Dear editor."], ["A field is a ring."]]
    assert note.count(", ", note.index("documents:")) == 8


def test_a_real_paper_beside_a_latex_one_is_no_figure():
    other = shared_path("data/documents/2020.sdp-1.22-heddex.pdf").read_bytes()
    assert len(read(zip_of({"main.tex": paper("A ring."), "other.pdf": other}))[0]) == 2


def test_members_get_names_that_can_be_shown_and_stored():
    from_macos = zip_of({"Goodel.txt": "A."}).replace(b"Goodel", "Gödel".encode())
    from_latin_1 = tar_of({"G\udcf6del\n.txt": "A."})
    titles = [next(read_records(data, "upload")).document.title for data in (from_macos, from_latin_1)]
    assert titles == ["Gödel", "G\ufffddel\ufffd"]


def test_a_gzipped_paper_needs_no_suffix():
    assert read(gzip.compress(paper("A ring.").encode()), "2301.00001")[0] == [["A ring."]]


def test_parts_that_a_reader_took_are_not_read_again():
    files = {
        "a.txt": "A ring is a set.",
        "a.ann": "T1\tterm 2 6\tring\n",
        "annotation.conf": "[entities]",
        "w/b.tag": "O TERM O\n",
        "w/b.txt": "A field.\n",
        "w/b.word": "A field .\n",
    }
    records = list(read_records(zip_of(files), "all.zip"))
    assert [len(record.labellings[0].labels.spans) for record in records] == [1, 1]


def test_a_zipped_document_is_no_archive_whatever_its_name():
    data = shared_path("data/documents/docling-equations.docx").read_bytes()
    assert read(zip_of({"download": data}))[0] == read(data, "a.docx")[0]


def test_nothing_leads_out_of_an_archive(tmp_path, monkeypatch):
    (scratch := tmp_path / "a" / "scratch").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (secret := tmp_path / "secret.tex").write_text("A secret.")
    files = {
        "main.tex": paper(f"A ring.\n\n\\input{{link}}\\input{{../up}}\\input{{{secret}}}"),
        "../up.tex": "Above.",
        str(tmp_path / "absolute.txt"): "Elsewhere.",
    }
    documents, notes = read(tar_of(files, links={"link.tex": str(secret)}))
    assert documents == [["A ring."]]
    assert sum("skipped" in note and ("leads out of" in note or "is a link" in note) for note in notes) == 3
    assert sorted(tmp_path.rglob("*")) == [scratch.parent, scratch, secret]


def wrapped(times):
    return gzip.compress(wrapped(times - 1)) if times else b"A ring."


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a" * 1001, "the file is larger than the limit"),
        (gzip.compress(b"a" * 1001), "once unpacked, the file is larger"),
        (zip_of({"a.txt": "a" * 1001}), "upload/a.txt: once unpacked, the file is larger"),
        (gzip.compress(b'{"text": "A.", "label": []}\n' * 50), "the file is larger than the limit"),
        (gzip.compress(b'{"text": "A."}\n' * 2000), "once unpacked, it is larger"),
        (zip_of({"a.jsonl": " " * 15_000, "b.jsonl": " " * 15_000}), "upload: once unpacked, it is larger"),
        (tar_of({"a.txt": "a" * 30_000}), "upload: once unpacked, it is larger"),
        (zip_of(dict.fromkeys("abc", tar_of({"a.txt": "A."}))), "upload/c: once unpacked, it is larger"),
        (tar_of(dict.fromkeys("abcdef", "A.")), "limit of 5 files"),
        (
            tar_of({"a": zip_of(dict.fromkeys("ab", "A.")), "b": zip_of({"c": "C.", "d": "D."})}),
            "limit of 5 files",
        ),
        (wrapped(6), "limit of 5 times"),
        (b'{"text": "' + b"a" * 500 + b'"}', "line 1: the line is longer"),
        (zip_of({"a.png": "", "b.sty": ""}), "holds no documents"),
        (zip_of({"a.txt": "A ring."}).replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1"), "password"),
        (tar_of({"a.txt": "A ring." * 100}, compression="")[:600], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_past_a_limit_or_damaged_is_refused(monkeypatch, data, cause):
    for name, limit in {"MAX_FILE_BYTES": 1000, "MAX_UNPACKED_BYTES": 25_000, "MAX_MEMBERS": 5}.items():
        monkeypatch.setattr(archives, name, limit)
    monkeypatch.setattr(decoding, "MAX_LINE_LENGTH", 500)
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_dump_may_unpack_to_more_than_other_files(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    assert len(read(gzip.compress(b'{"text": "A ring."}\n' * 100))[0][0]) == 100
    assert read(wrapped(5))[0] == [["A ring."]]
