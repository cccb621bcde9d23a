import json

import pytest

from annotation.formats.gold_json import gold_rows, read_gold, with_aliases, write_gold
from annotation.formats.problems import InputError
from annotation.text.meanings import Definiens, GoldFormula, Meaning
from extraction.scoring.policy import score_run
from tests.support.needs import shared_path


def public(name):
    return read_gold(shared_path(f"data/identifier-gold/{name}").read_bytes(), name)


def entry(definitions=None, **about):
    formula = {"qID": "1", "fid": "0", "math_inputtex": "m", "title": "Mass"} | about
    return {"definitions": definitions or {"m": ["mass"]}, "formula": formula}


def one_a_line(*entries):
    return ("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]").encode()


def test_the_public_gold_is_written_back_with_the_same_content():
    gold = public("gold.json")
    assert sum(len(formula.meanings) for formula in gold) == 310
    assert json.loads(write_gold(gold)) == json.loads(
        shared_path("data/identifier-gold/gold.json").read_bytes()
    )


def test_the_gold_as_a_run_makes_no_mistake():
    gold = public("gold.json")
    score = score_run(gold, gold_rows(gold))
    assert (score.tp, score.fp, score.fn) == (310, 0, 0)


def test_aliases_join_their_items_and_are_not_exported():
    gold = public("gold.json")
    named = with_aliases(gold, public("gold_with_alias.json"))
    assert named[0].meanings[1].definientia[0].aliases == ("ℤ", "Integer", "whole number")
    assert write_gold(named) == write_gold(gold)


def test_only_decided_identifiers_are_written():
    defined = Meaning(
        "m", definientia=(Definiens(" mass"), Definiens("", "Q1"), Definiens("b", "Q2", joined=True))
    )
    meanings = (defined, Meaning("d", "struck"), Meaning("x", "open"), Meaning("i", "meaningless"))
    text = write_gold([GoldFormula("7", "Mäss", 3, "m", meanings, complete=False)])
    assert json.loads(text)[0]["definitions"] == {"m": [" mass", {"Q1": "", "Q2": "b"}], "i": []}
    assert read_gold(text.encode("utf-16"), "g") == (
        GoldFormula("7", "Mäss", 3, "m", (defined, meanings[3]), complete=False),
    )


def test_numbers_may_stand_for_ids_and_a_gold_may_be_empty():
    assert read_gold(one_a_line(entry(qID=1, fid=0)), "g") == read_gold(one_a_line(entry()), "g")
    assert read_gold(b" [ ] ", "g") == ()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (entry(), "earlier formula has the qID 1"),
        (entry(qID="2", fid="-1"), "whole number"),
        (entry(qID="2", title=None), 'needs "title"'),
        (entry({"m": "mass"}, qID="2"), "must be a list"),
        (entry({"m": [{"label": "mass"}]}, qID="2"), "words, or an item"),
        (entry({"m": ["a\0"]}, qID="2"), "NUL"),
        ({"formula": {}}, "two objects"),
    ],
)
def test_a_bad_entry_is_named_by_its_line(bad, cause):
    with pytest.raises(InputError, match=f"gold.json, line 3: .*{cause}"):
        read_gold(one_a_line(entry(), bad), "gold.json")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[\n{,]", "line 2: not valid JSON"),
        (b"{}", "a list of formulae"),
        (b'[{"definitions": {"m": [], "m": []}}]', '"m" stands twice'),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_gold(data, "gold.json")
