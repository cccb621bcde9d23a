import random

import pytest

from annotation.formats.decoding import decode
from annotation.formats.problems import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_every_encoding_gives_the_same_text(encoding):
    notes = []
    assert decode("A “Gödel number”\r\nis\ra code.".encode(encoding), "a.txt", notes.append) == (
        "A “Gödel number”\nis\na code."
    )
    assert bool(notes) == (encoding == "cp1252")


def test_big_endian_utf16():
    assert decode("\ufeffGödel 𝔽".encode("utf-16-be"), "a.txt", print) == "Gödel 𝔽"


def test_a_nul_is_removed_and_its_line_is_named():
    notes = []
    assert decode(b"one\r\ntw\0o\r\nthree", "batch.txt", notes.append) == "one\ntwo\nthree"
    assert [str(note) for note in notes] == ["batch.txt, line 2: removed a NUL character"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (random.Random(0).randbytes(2000), "binary"),
        ("A ring is a set.".encode("utf-16-le"), "UTF-16 without"),
        (b"\xef\xbb\xbfone\nG\xf6del", "line 2: the file is marked as UTF-8"),
        (b"one\ntwo \x81", "line 2: neither"),
    ],
    ids=["random", "unmarked", "mismarked", "unknown"],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, "a.txt", print)
