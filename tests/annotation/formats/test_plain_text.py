import pytest

from annotation.formats.problems import InputError
from annotation.formats.reading import read_records


def document(text):
    (record,) = read_records(text.encode(), "notes/Rings.txt")
    return record.document


def texts(text):
    return [sentence.text for sentence in document(text).sentences]


def test_paragraphs_and_wrapped_lines():
    read = document("Rings\n\nA ring is\na set.  It has\r\ntwo laws.\n \n\nIt costs $5 and $10.\n")
    assert read.title == "Rings"
    assert [(sentence.paragraph, sentence.text) for sentence in read.sentences] == [
        (0, "Rings"),
        (1, "A ring is a set."),
        (1, "It has two laws."),
        (2, "It costs $5 and $10."),
    ]
    assert not read.formulae


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("display", ["$$E = m\nc^2$$", "\\[ E = m c^2 \\]"])
def test_a_sentence_runs_through_a_displayed_formula(gap, display):
    read = document(f"It is given by{gap}{display}{gap}where \\(m\\) is the mass. So $ c $ counts.")
    assert [sentence.text for sentence in read.sentences] == [
        "It is given by $E = m c^2$ where $m$ is the mass.",
        "So $c$ counts.",
    ]
    assert [(f.fid, f.tex, f.sentence, f.token, f.display) for f in read.formulae] == [
        (0, "E = m c^2", 0, 4, True),
        (1, "m", 0, 6, False),
        (2, "c", 1, 1, False),
    ]


def test_a_displayed_formula_can_end_a_sentence():
    assert texts("We have $$a = b.$$ $a$ is real. Also $$c = d$$\nThe rest follows.") == [
        "We have $a = b.$",
        "$a$ is real.",
        "Also $c = d$",
        "The rest follows.",
    ]


def test_list_items_are_sentences_but_a_wrapped_dash_is_no_item():
    assert texts("We use:\n- $m$ is the\n  mass\n- $c$ is a speed\n\nIt is a\n- b here.") == [
        "We use:",
        "$m$ is the mass",
        "$c$ is a speed",
        "It is a - b here.",
    ]


def test_invisible_characters_go():
    assert texts("A \x1b[32msub\xadring\x1b[0m\u200b.") == ["A subring."]


def test_formulae_that_touch_or_hold_dollars():
    assert [formula.tex for formula in document("So $a$$b$$c$ and $$\\text{if $x$ is}$$ hold.").formulae] == [
        "a",
        "b",
        "c",
        "\\text{if $x$ is}",
    ]


def test_a_sentence_that_cannot_be_cut_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"Rings.txt, line 3: .* longer than the limit"):
        document("Fine.\n\n" + "x" * 20_001)
