import json
import random
from itertools import combinations
from statistics import fmean

import pytest
from django.core.management import CommandError

from annotation.labels.agreement import agreement_of
from annotation.labels.models import QueueItem
from annotation.labels.services import labels_import, sentence_exclude, sentence_split
from annotation.text.labels import Labels, Span
from defreview.accounts.models import Role
from defreview.accounts.services import contributor_named
from tests.support.cast import make_user
from tests.support.commands import command
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, save
from tests.support.oversight import address, flag, queries_of, rows_of, submit, team, visit


def give(project, name, *labelled):
    labels_import(project=project, contributor=contributor_named(name), labelled=labelled, curated=False)


def random_labels(chance, tokens):
    term, definition = chance.choice([1, 1, 2]), chance.choice([3, 3, 4])
    spans = [Span(*tokens[term], "term"), Span(tokens[definition][0], tokens[-2][1], "definition")]
    return Labels(tuple(span for span in spans if chance.random() < 0.5))


def test_the_figures_equal_those_of_scikit_learn_and_nltk(project):
    from nltk.metrics.agreement import AnnotationTask
    from sklearn.metrics import cohen_kappa_score, f1_score

    chance = random.Random(5)
    rows = add_sentences(project, *(f"A ring is a {'large ' * (n % 4)}set of {n}." for n in range(30)))
    given = {
        name: {row: random_labels(chance, row.tokens) for row in rows if chance.random() < 0.75}
        for name in "ABC"
    }
    for name, answers in given.items():
        give(project, name, *answers.items())
    found = agreement_of(project)
    shared = {(a, b): [row for row in given[a] if row in given[b]] for a, b in combinations("ABC", 2)}
    classes = {
        "all": lambda labels, row: labels.tags(row.tokens),
        "term": lambda labels, row: [tag == "T" for tag in labels.tags(row.tokens)],
        "definition": lambda labels, row: [tag == "D" for tag in labels.tags(row.tokens)],
        "sentence": lambda labels, row: [bool(labels.spans)],
    }
    for aspect, classes_of in classes.items():
        kappas = [
            cohen_kappa_score(*([c for row in both for c in classes_of(given[n][row], row)] for n in pair))
            for pair, both in shared.items()
        ]
        assert [pair.scores[aspect].kappa.value for pair in found.pairs] == pytest.approx(kappas)
        assert found.scores[aspect].kappa.value == pytest.approx(fmean(kappas))
        task = AnnotationTask(
            (name, (row.pk, place), value)
            for name, answers in given.items()
            for row, labels in answers.items()
            for place, value in enumerate(classes_of(labels, row))
        )
        assert found.scores[aspect].alpha.value == pytest.approx(task.alpha())
    for aspect in ("all", "term", "definition"):
        marked = [
            [span in given[name][row].spans for name in pair]
            for pair, both in shared.items()
            for row in both
            for span in {span for name in pair for span in given[name][row].spans}
            if aspect in ("all", span.label)
        ]
        assert found.scores[aspect].f1.value == pytest.approx(f1_score(*zip(*marked, strict=True)))


def test_two_equal_answers_agree_fully_though_one_has_a_note(project):
    ann, bob = team(project, "ann", "bob")
    (ring,) = add_sentences(project, RING)
    save(ring, ann, "ring", "a set", seconds=3)
    edited = save(ring, bob, "ring", "a set", seconds=9)
    flag(ring, bob, "Not sure")
    found = agreement_of(project)
    whole = found.scores["all"]
    assert (whole.kappa.value, whole.alpha.value, whole.f1.value, found.differing) == (1, 1, 1, 0)
    save(ring, bob, "ring", "a set with two operations", base=edited)
    assert {name: scores.differing for name, scores in agreement_of(project).scores.items()} == {
        "all": 1,
        "term": 0,
        "definition": 1,
        "sentence": 0,
        "link": 1,
    }


def test_undefined_figures_are_said_and_never_shown_as_zero(client, project, lead):
    ann, bob = team(project, "ann", "bob")
    (thanks,) = add_sentences(project, THANKS)
    save(thanks, ann)
    out, err = command("agreement", project.slug, "--json")
    assert set(json.loads(out)["by_label"]["all"]["undefined"].values()) == {"no overlap"}
    assert "No sentence has answers from two people" in err
    assert "nothing to compare" in visit(client, lead, "agreement", project).text

    save(thanks, bob)
    printed = json.loads(command("agreement", project.slug, "--json")[0])
    assert (printed["token_kappa"], printed["identical"]) == (None, 1)
    reasons = {"kappa": "one class only", "alpha": "one class only", "f1": "nothing marked"}
    assert printed["by_label"]["all"]["undefined"] == reasons
    page = visit(client, lead, "agreement", project).text
    assert "one class only" in page and "0.00" not in page
    assert rows_of(visit(client, lead, "agreement_csv", project))[0].items() >= reasons.items()


def test_only_answers_that_people_gave_by_themselves_count(project, lead):
    ann, bob, late = team(project, "ann", "bob", "late", answers=2)
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    first = save(ring, ann, "ring")
    save(ring, bob, "set")
    decision = save(ring, lead, "ring", base=first, decides=True)
    copy = save(ring, late, "ring", base=decision)
    save(ring, late, "operations", base=copy)
    own = save(field, lead, "ring")
    save(field, ann, "field")
    save(field, lead, "field", base=own, decides=True)
    for person in (ann, bob):
        save(thanks, person)
    sentence_exclude(sentence=thanks, excluded=True)

    def pairs():
        found = agreement_of(project).pairs
        return {frozenset(person.name for person in pair.people): pair.differing for pair in found}

    expected = {frozenset({"ann", "bob"}): 1, frozenset({"ann", "lead"}): 1}
    assert pairs() == expected
    sentence_split(sentence=ring, token=7)
    assert pairs() == expected


def test_the_command_compares_imports_of_the_same_text(db, tmp_path):
    # B's term ends inside a word, so the second import cuts the sentence's tokens anew.
    for name, end in (("A", 7), ("B", 6)):
        spans = [{"start": 2, "end": end, "label": "term"}, {"start": 12, "end": 16, "label": "definition"}]
        rows = [{"text": "A rings are sets.", "spans": spans}, {"text": THANKS, "spans": []}]
        (tmp_path / name).mkdir()
        (path := tmp_path / name / "rings.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command("import", "rings", path, "--as", name)
    printed = json.loads(command("agreement", "rings", "--json")[0])
    # Of 11 tokens, A has T T D and B has T O D.
    assert printed["token_kappa"] == pytest.approx((10 * 11 - 75) / (11 * 11 - 75))
    assert (printed["people"], printed["sentences"], printed["span_f1"]) == (["A", "B"], 2, 0.5)
    assert "0.761" in command("agreement", "rings")[0]
    with pytest.raises(CommandError, match="There is no project"):
        command("agreement", "fields")


def test_each_figure_opens_its_disagreements(client, project, lead):
    ann, bob, eve = team(project, "ann", "=bob", "eve")
    ring, field = add_sentences(project, RING, FIELD)
    for person, term, definition in ((ann, "ring", "a set"), (bob, "ring", "set"), (eve, "set", "a set")):
        save(ring, person, term, definition)
        save(field, person, "field", "ring" if person is eve else "commutative ring")

    def listed(*pair, **query):
        query |= dict(zip(("first", "second"), (user.contributor.pk for user in pair), strict=False))
        page = visit(client, lead, "disagreements", project, **query).text
        return [row for row in (ring, field) if address("curate_sentence", project, row.pk) in page]

    assert listed() == listed(on="definition") == [ring, field]
    assert listed(on="term") == listed(ann, bob) == listed(ann, eve, on="term") == [ring]
    assert listed(ann, bob, on="term") == listed(on="sentence") == listed(ann, lead) == []
    page = visit(client, lead, "agreement", project).text
    assert f"?first={ann.contributor.pk}&amp;second={eve.contributor.pk}&amp;on=term" in page
    assert {row["second"] for row in rows_of(visit(client, lead, "agreement_csv", project))} == {
        "",
        "'=bob",
        "eve",
    }
    for query in ({"on": "x"}, {"first": "²"}, {"second": "9" * 30}):
        assert visit(client, lead, "disagreements", project, **query).status_code == 404


def test_a_lead_who_may_still_be_asked_sees_no_answers(client, project, lead):
    ann, bob = team(project, "ann", "bob", answers=3)
    (ring,) = add_sentences(project, RING)
    save(ring, ann, "ring")
    save(ring, bob, "set")
    page = visit(client, lead, "disagreements", project).text
    assert "<mark" not in page and "may still be asked for 1 more" in page
    assert "<mark" in visit(client, make_user("chief", project, Role.LEAD), "disagreements", project).text


def test_agreement_is_for_leads(client, project, annotator, outsider):
    for route in ("agreement", "agreement_csv", "disagreements"):
        assert [visit(client, user, route, project).status_code for user in (annotator, outsider)] == [
            403,
            404,
        ]
        assert submit(client, annotator, route, project).status_code == 405


def test_more_sentences_and_people_take_no_more_queries(client, project, lead):
    counts = []
    for names in ("AB", "CDEF"):
        rows = add_sentences(project, *(f"A ring is set {name}." for name in names))
        for token, name in enumerate(names):
            give(project, name, *((row, Labels((Span(*row.tokens[token], "term"),))) for row in rows))
        counts.append([queries_of(client, lead, route, project) for route in ("agreement", "disagreements")])
    assert counts[0] == counts[1]


def import_as(folder, name, rows, *options):
    (path := folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command("import", "algebra", path, *(options or ("--as", name)))


def line(text, term=None):
    start = text.index(term or "")
    spans = [{"start": start, "end": start + len(term), "label": "term"}] if term else []
    return {"text": text, "spans": spans}


def test_files_with_other_lines_are_compared_on_those_that_they_share(client, project, lead, tmp_path):
    ring, field, thanks = line(RING, "ring"), line(FIELD, "field"), line(THANKS)
    import_as(tmp_path, "A", [ring, thanks, field, thanks, line("A set is a collection.", "set")])
    import_as(tmp_path, "B", [thanks, line(FIELD, "fie"), ring])
    printed = json.loads(command("agreement", "algebra", "--json")[0])
    # Of 22 tokens, with "fie" and "ld" as two, A has three as T, and B two of those.
    assert printed["sentences"] == 3
    assert printed["token_kappa"] == pytest.approx((21 * 22 - 386) / (22 * 22 - 386))
    (row,) = visit(client, lead, "disagreements", project).context["rows"]
    assert (row[0].text, len(row[1])) == (FIELD, 2)

    import_as(tmp_path, "C", [thanks, thanks, ring])
    import_as(tmp_path, "corpus", [field, ring], "--format", "jsonl")
    pairs = {tuple(map(str, pair.people)): pair.sentences for pair in agreement_of(project).pairs}
    assert pairs == {("A", "B"): 3, ("A", "C"): 3, ("B", "C"): 2}

    QueueItem.objects.filter(sentence=project.sentences.filter(text=FIELD, document__title="B").get()).update(
        answers_wanted=2, is_open=True
    )
    assert visit(client, lead, "disagreements", project).context["hidden"] == 1


def test_one_documents_repeated_sentence_is_not_compared_with_itself(project, tmp_path):
    import_as(tmp_path, "A", [line(THANKS), {"text": THANKS}])
    import_as(tmp_path, "B", [{"text": THANKS}, line(THANKS)])
    assert agreement_of(project).sentences == 0
