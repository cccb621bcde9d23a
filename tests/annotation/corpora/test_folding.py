import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.corpora.folding import fold, places_of


def places(typed, text):
    return places_of([re.compile(re.escape(fold(typed)))], text)


@pytest.mark.parametrize(
    ("typed", "text", "found"),
    [
        ("godel", "A Gödel number", "Gödel"),
        ("GÖDEL", "A Go\u0308del number", "Go\u0308del"),
        ("erdos", "By Erdős.", "Erdős"),
        ("lukasiewicz", "Łukasiewicz logic", "Łukasiewicz"),
        ("gauss", "Gauß’s law", "Gauß"),
        ("gauss's law", "Gauß’s\u00a0 law holds", "Gauß’s\u00a0 law"),
        ("finite field", "A ﬁnite 𝔽ield", "ﬁnite 𝔽ield"),
        ("cauchy-schwarz", "The Cauchy–Schwarz inequality", "Cauchy–Schwarz"),
        ("ΛΟΓΟΣ", "ο λόγος", "λόγος"),
        ("КОЛЬЦО", "Это кольцо́.", "кольцо́"),
        ("ışık", "IŞIK hızı", "IŞIK"),
        ("حلقة", "هذه حَلْقَة", "حَلْقَة"),
        ("可换环", "域是可换环。", "可换环"),
        ("ガロア", "ｶﾞﾛｱ理論", "ｶﾞﾛｱ"),
        ("환", unicodedata.normalize("NFD", "가환 군"), unicodedata.normalize("NFD", "환")),
        ("ring", "a ri\u00adng", "ri\u00adng"),
    ],
)
def test_words_are_found_however_they_are_written(typed, text, found):
    assert fold(typed) in fold(text)
    assert [text[start:end] for start, end in places(typed, text)] == [found]


@pytest.mark.parametrize(("typed", "text"), [("=", "a ≠ b"), ("カ", "ガ"), ("कल", "कुल"), ("하", "한")])
def test_marks_that_change_the_meaning_count(typed, text):
    assert fold(typed) not in fold(text)


@given(st.text("aAé\u0301ßﬁİΣς \u00a0\u200b≠\u0338=ｶﾞ한\u1100\u1161ि¨", max_size=12))
def test_whatever_the_database_finds_can_be_highlighted(text):
    assert not fold(text) or places(text, text)
    assert fold(text) == fold(unicodedata.normalize("NFD", text))
