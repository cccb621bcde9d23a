import json

import pytest

from annotation.text.tokenising import tokenise
from tests.support.commands import command
from tests.support.labelling import FIELD, RING, THANKS, revisions


def line(text, term=None, definition=None, *, is_whole=False):
    spans = [
        {"start": text.index(words), "end": text.index(words) + len(words), "label": label}
        for label, words in (("term", term), ("definition", definition))
        if words
    ]
    return {"text": text, "spans": spans} | ({"tokens": tokenise(text)} if is_whole else {})


@pytest.fixture
def bring(project, tmp_path):
    def bring(name, *rows):
        (path := tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return command("import", project.slug, path, "--as", name)[1]

    return bring


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_files_that_space_and_cut_a_text_differently_agree_on_the_same_words(bring, order):
    files = {
        "A": [line(RING, "ring", "a set"), line(FIELD, "field"), line(THANKS)],
        "B": [
            line("A  ring is a set with two operations .", "ring", "a set"),
            line(f"{FIELD} {THANKS}", "field", is_whole=True),
        ],
    }
    assert [bring(name, *files[name]) for name in order] == ["", ""]
    printed = json.loads(command("agreement", "algebra", "--json")[0])
    assert (printed["token_kappa"], printed["identical"]) == (1, len(files[order[0]]))


def test_a_span_across_a_stored_cut_becomes_two(bring):
    bring("A", line(RING), line(FIELD))
    bring("B", line(f"{RING} {FIELD}", None, "two operations. A field"))
    assert revisions("current", contributor__name="B") == [
        ["definition: two operations."],
        ["definition: A field"],
    ]


def test_a_stored_sentence_that_is_labelled_only_in_part_gets_no_answer(bring):
    bring("A", line(f"{RING} {FIELD}", is_whole=True))
    assert "1 labelled sentence found no place" in bring("B", line(RING, "ring"), {"text": FIELD})
    assert revisions("current", contributor__name="B") == []
