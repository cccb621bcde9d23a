"""What benchmarks/fuzz_parsers.py has found."""

import json

import pytest

from annotation.formats import read_records, write_records
from annotation.formats.writing import WRITERS
from annotation.text import find_identifiers
from annotation.text.tex import normalise_identifier

TEXT = "A ring is a set."


def read(row, format="jsonl"):
    return list(read_records(json.dumps(row).encode(), "file.jsonl", format=format))


@pytest.mark.parametrize("format", ["jsonl", "doccano"])
def test_a_span_that_ends_between_the_given_tokens_gets_one(format):
    tokens = [[0, 1], [2, 5], [7, 9], [12, 15]]
    ours = {"tokens": tokens, "spans": [{"start": 2, "end": 6, "label": "term"}]}
    home = {"document": "Rings", "position": [0, 0], "sentences": [[0, 16]], "tokens": tokens}
    theirs = {"label": [[2, 6, "term"]], "defreview": home | {"labelled": [0]}}
    (record,) = read({"text": TEXT} | (ours if format == "jsonl" else theirs), format)
    assert record.document.sentences[0].words == ["A", "rin", "g", "is", "set"]
    assert record.labellings[0].labels.spans[0].text_in(TEXT) == "ring"


@pytest.mark.parametrize("format", WRITERS)
def test_tokens_with_white_space_are_exported_so_that_they_can_be_read(format):
    tokens = [[0, 1], [1, 2], [2, 7], [7, 9], [10, 11], [12, 16]]
    records = read({"text": TEXT, "tokens": tokens, "spans": [{"start": 2, "end": 6, "label": "term"}]})
    records += read({"text": " ", "tokens": [[0, 1]]})
    written = b"".join(write_records(records, format))
    back = next(read_records(written, f"file{WRITERS[format].ending}", format=format))
    assert back.labellings[0].labels.spans[0].text_in(back.document.sentences[0].text) == "ring"


def test_a_name_in_a_formula_that_breaks_off_is_whole():
    assert (
        find_identifiers(r"E_{\mathrm{kin") == find_identifiers(r"E_{\mathrm{kin}}") == (r"E_{\text{kin}}",)
    )


def test_a_doubled_underscore_is_no_subscript_itself():
    assert find_identifiers("x__i") == ("x_{i}",)
    assert normalise_identifier("x_{a__b}") == normalise_identifier("x_{a_{}_{b}}") == "x_{a_{}_{b}}"


def test_dollars_and_spaces_around_an_identifier_go_in_one_step():
    assert normalise_identifier("$ $x_i$ $") == "x_{i}"
