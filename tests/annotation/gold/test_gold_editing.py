from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import connection

from annotation.corpora.models import Document, Flag
from annotation.corpora.reshaping import parts_of_split, sentences_replace
from annotation.corpora.selectors import DocumentText
from annotation.gold import editing
from annotation.gold.history import Line, differences_between
from annotation.gold.ledger import ledger_of
from annotation.gold.log import Conflict
from annotation.gold.models import Change
from annotation.gold.selectors import gold_sequence
from annotation.text.meanings import Definiens
from defreview.errors import Refusal
from tests.support.gold_article import complete, decide, gold_of, place_of, step_of, wordings


def revert(user, sequence):
    editing.changes_revert(changes=[Change.objects.get(sequence=sequence)], step=step_of(user))


def test_a_documents_meaning_is_one_row_which_a_formulas_own_overrides(text, expert):
    decide(text, expert, 3, "m", "slope")
    decide(text, expert, 0, "m", "mass", shared=True)
    decide(text, expert, 2, "p", "momentum")
    assert [wordings(text, fid)["m"] for fid in (0, 2, 3)] == [["mass"], ["mass"], ["slope"]]

    decide(text, expert, 2, "m", "rest mass", shared=True)
    decide(text, expert, 3, "m", state="open")
    assert [wordings(text, fid)["m"] for fid in (0, 2, 3)] == [["rest mass"]] * 3


def test_a_formula_is_complete_only_while_every_identifier_is_decided(text, expert):
    decide(text, expert, 0, "m", "mass", shared=True)
    decide(text, expert, 2, "p", state="meaningless")
    with pytest.raises(Refusal, match="Still open: v"):
        complete(text, expert, 2)
    decide(text, expert, 2, "v", state="struck")
    complete(text, expert, 2)
    assert gold_of(text, 2).complete

    action = uuid4()
    editing.meaning_unshare(formula=text.formulae[0], identifier="m", step=step_of(expert, action=action))
    assert wordings(text, 0)["m"] == ["mass"]
    assert not gold_of(text, 2).complete

    editing.action_undo(document=text.row, action=action, step=step_of(expert))
    assert gold_of(text, 2).complete


def test_a_missed_identifier_takes_the_golds_form_once(text, expert):
    for typed in ("α_i", r"\alpha_{i}", "c"):
        editing.identifier_add(formula=text.formulae[1], typed=typed, step=step_of(expert))
    assert wordings(text, 1) == {"c": "open", r"\alpha_{i}": "open"}
    revert(expert, 1)
    assert gold_of(text, 1) is None


def test_a_stale_change_is_refused_but_a_pages_own_earlier_change_is_not(text, expert, colleague):
    mine, theirs = {"page": uuid4(), "seen": 0}, {"page": uuid4(), "seen": 0}
    decide(text, expert, 0, "m", "mass", **mine)
    decide(text, expert, 0, "m", "rest mass", reason="as in the text", **mine)
    decide(text, colleague, 0, "E", "energy", **theirs)
    decide(text, colleague, 0, "m", "rest mass", **theirs)
    with pytest.raises(Conflict, match=r"expert changed this .* “as in the text”"):
        decide(text, colleague, 0, "m", "matter", **theirs)
    with pytest.raises(Conflict):
        decide(text, colleague, 0, "m", "matter", shared=True, **theirs)
    assert wordings(text, 0) == {"E": ["energy"], "m": ["rest mass"], "c": "open"}
    assert ledger_of(text.row.pk).entries(None) == []


def test_of_two_experts_at_the_same_moment_one_wins_and_one_is_told(
    transactional_db, text, expert, colleague
):
    together = Barrier(2)
    assert text.formulae

    def save(user):
        together.wait()
        try:
            decide(text, user, 0, "m", user.username, page=uuid4(), seen=0)
        except Conflict:
            return None
        finally:
            connection.close()
        return user.username

    with ThreadPoolExecutor(2) as pool:
        winners = list(filter(None, pool.map(save, [expert, colleague])))
    assert wordings(text, 0)["m"] == winners
    assert Change.objects.count() == 1


def test_a_revert_is_a_new_change_and_never_undoes_a_later_one(text, expert, colleague):
    for wording in ("speed", "velocity", "celerity"):
        decide(text, expert, 1, "c", wording)
    with pytest.raises(Refusal, match="later change first"):
        revert(colleague, 2)
    revert(colleague, 3)
    revert(colleague, 2)

    assert [wordings(text, 1, sequence=number)["c"][0] for number in range(1, 6)] == [
        *("speed", "velocity", "celerity", "velocity", "speed")
    ]
    last = Change.objects.get(sequence=5)
    assert (last.author.name, last.base, last.reverts) == ("colleague", 4, 2)


def test_todays_entries_are_what_the_log_replays_to(project, text, expert):
    decide(text, expert, 0, "c", "speed")
    decide(text, expert, 0, "k", "added")
    decide(text, expert, 0, "c", "light", shared=True)
    complete(text, expert, 1)
    revert(expert, 2)
    for fid in range(4):
        assert gold_of(text, fid) == gold_of(text, fid, sequence=gold_sequence(project))


def test_two_points_of_the_log_differ_by_their_net_changes(project, text, expert):
    decide(text, expert, 0, "m", "mass", "weight")
    decide(text, expert, 0, "E", "energy")
    decide(text, expert, 0, "E", "power")
    decide(text, expert, 0, "E", "energy")
    decide(text, expert, 0, "m", "mass", Definiens("inertia", "Q122508", "inferred"))

    [forwards], [backwards] = differences_between(project, 2, 5), differences_between(project, 5, 2)
    assert (forwards.identifier, forwards.kept) == ("m", [Line("mass")])
    assert forwards.removed == backwards.added == [Line("weight")]
    assert forwards.added == backwards.removed == [Line("inertia", "Q122508, inferred")]


def test_a_definiens_keeps_its_words_when_its_sentence_is_split(text, expert):
    decide(
        text, expert, 0, "m", Definiens("rest mass", evidence="located", place=place_of(text, "rest mass"))
    )
    first = text.sentences[0]
    sentences_replace(old=[first], new=parts_of_split(first, first.pure().words.index("where")))

    place = gold_of(text, 0).meanings[1].definientia[0].place
    assert place.sentence == 1
    assert DocumentText(text.row).sentences[1].text[place.start : place.end] == "rest mass"


@pytest.mark.parametrize("is_purged", [False, True])
def test_an_edit_or_a_flag_that_a_deletion_overtook_is_refused(text, expert, is_purged):
    formula = text.formulae[0]
    assert formula.document.state == Document.State.READY
    Document.objects.update(state=Document.State.DELETING)
    if is_purged:
        Document.objects.all().delete()
    with pytest.raises(Refusal, match="has been deleted"):
        editing.meaning_set(formula=formula, identifier="m", state="struck", step=step_of(expert))
    with pytest.raises(Refusal, match="has been deleted"):
        editing.formula_flag(formula=formula, note="Look", step=step_of(expert))
    assert not (Change.objects.exists() or Flag.objects.exists())
