from annotation.labels.models import Annotation
from annotation.labels.services import sentence_split, work_set
from defreview.accounts.models import Role
from tests.support.api import Caller, new_id
from tests.support.cast import make_user
from tests.support.commands import json_lines
from tests.support.documents import add_lines
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, marked, save, suggest, words_of


def span(start, end, label="term", **more):
    return {"start": start, "end": end, "label": label, **more}


def sent(sentence, term=None, definition=None, **more):
    labels = marked(sentence, term, definition).to_json()
    return {"id": new_id(), "sentence": sentence.public_id, "labels": labels, **more}


def test_sentences_come_until_they_are_answered_or_skipped_and_are_held_from_others(project, annotator, lead):
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    suggest(ring, "ring", "a set")
    me, other = Caller(annotator, project), Caller(lead, project)

    def taken(caller, count):
        return [each["text"] for each in caller.post("next", {"count": count})["items"]]

    [first] = me.post("next", {})["items"]
    assert (taken(me, 2), taken(me, 2), taken(other, 3)) == ([RING, FIELD], [RING, FIELD], [THANKS])
    me.post("answers", {"id": new_id(), "sentence": first["id"], "labels": first["suggestion"]["labels"]})
    me.post("skips", {"sentence": field.public_id}, 204)
    assert (taken(me, 2), taken(other, 3)) == ([], [THANKS, FIELD])
    stored = Annotation.objects.get()
    assert (words_of(stored), stored.queue_reason) == (["term: ring", "definition: a set"], "document")
    assert me.get(f"sentences/{ring.public_id}")["curated"] == first["suggestion"]["labels"]
    assert me.get(f"sentences/{thanks.public_id}")["curated"] is None


def test_a_retry_saves_once_and_a_stale_save_is_kept_as_a_conflict(project, annotator):
    ring, field = add_sentences(project, RING, FIELD)
    me, first = Caller(annotator, project), sent(ring)
    assert me.post("answers", first) == me.post("answers", first)
    for reused in (sent(ring, "ring"), sent(field)):
        assert "another save" in me.post("answers", reused | {"id": first["id"]}, 400)
    assert Annotation.objects.count() == 1
    second, stale = sent(ring, "ring", base=first["id"]), sent(ring, "set", base=first["id"])
    me.post("answers", second)
    assert me.post("answers", stale, 409) == me.post("answers", stale, 409)
    me.post("answers", first)
    read = me.get(f"sentences/{ring.public_id}")
    assert (read["answer"]["id"], [each["id"] for each in read["conflicts"]]) == (second["id"], [stale["id"]])
    me.post("answers", sent(ring, "set", base=second["id"], settles=[stale["id"]]))
    assert me.get(f"sentences/{ring.public_id}")["conflicts"] == []


def test_a_save_for_a_sentence_that_was_split_is_a_conflict_on_its_successors(project, annotator):
    [ring] = add_sentences(project, RING)
    me, successors = Caller(annotator, project), sentence_split(sentence=ring, token=5)
    named = ", ".join(each.public_id for each in successors)
    assert named in me.post("answers", sent(ring, "ring"), 409)
    assert named in me.get(f"sentences/{ring.public_id}", 410)
    assert [len(each["conflicts"]) for each in me.items("sentences")] == [1, 1]


def test_offsets_are_code_points_on_token_edges(project, annotator):
    texts = {"a/1": "Let 𝔽 be a field.", "a/2": "It is a ring."}
    add_lines(project, *({"id": key, "document": "Fields", "text": text} for key, text in texts.items()))
    add_lines(project, {"id": "elsewhere", "document": "Other", "text": "It is a ring too."})
    me, far = Caller(annotator, project), {"span": 0, "sentence": "a/2", "start": 6, "end": 12}

    def saved(status, *spans, **more):
        return me.post(
            "answers", {"id": new_id(), "sentence": "a/1", "labels": {"spans": spans, **more}}, status
        )

    for start, end in ((12, 17), (11, 15), (11, 99), (11, 10), (16, 16)):
        assert f"{start}–{end} does not run" in saved(400, span(start, end))
    for pieces in ([[0, 5], [4, 16]], [[4, 5], [11, 16]]):
        assert "pieces" in saved(400, span(0, 16, pieces=pieces))
    for other in (0, 1):
        assert "not a term and a definition" in saved(
            400, span(11, 16), links=[{"term": 0, "definition": other}]
        )
    for wrong in ({"span": 1}, {"sentence": "a/1"}, {"sentence": "elsewhere"}, {"end": 11}):
        saved(400, span(11, 16), far_links=[far | wrong])
    assert "up to 500" in saved(400, *[span(11, 16)] * 501)
    assert not Annotation.objects.exists()
    labels = saved(200, span(11, 16), span(0, 8, "definition", pieces=[[6, 8], [0, 3]]), far_links=[far])[
        "labels"
    ]
    assert words_of(Annotation.objects.get()) == ["definition: Let be", "term: field"]
    assert (
        labels["far_links"] == [far | {"span": 1}] and me.get("sentences/a/1")["answer"]["labels"] == labels
    )


def test_nobody_who_may_be_asked_gets_others_answers_or_a_withheld_suggestion(project, annotator, lead):
    work_set(project=project, user=lead, answers_per_sentence=2, overlap_share=100, blind_share=100)
    [ring] = add_sentences(project, RING)
    suggest(ring, "two", "operations")
    save(ring, make_user("first", project, Role.ANNOTATOR), "ring", "a set")
    me, labelling_lead = Caller(annotator, project), Caller(lead, project)
    nothing = {"curated": None, "suggestion": None, "answer": None, "conflicts": [], "other_answers": []}
    for caller in (labelling_lead, me):
        for [seen] in (caller.items("sentences"), [caller.get(f"sentences/{ring.public_id}")]):
            assert nothing.items() <= seen.items()
        for probe in (
            {"label": "term"},
            {"answers_of": "first"},
            {"q": "ring", "within": "term"},
            {"min_confidence": 0},
        ):
            assert caller.items("sentences", **probe) == [], probe
    assert nothing.items() <= me.post("next", {})["items"][0].items()
    assert b'"spans"' not in labelling_lead.get("export/jsonl", answers_of="first")
    [seen] = Caller(make_user("only-lead", project, Role.LEAD), project).items(
        "sentences", answers_of="first"
    )
    assert [each["author"] for each in seen["other_answers"]] == ["first"]

    me.post("answers", sent(ring, "ring", "a set"))
    [seen] = me.items("sentences")
    assert seen["curated"] == seen["answer"]["labels"] and seen["other_answers"] == []
    assert len(labelling_lead.items("sentences")[0]["other_answers"]) == 2


def test_the_filters_are_those_of_the_search(project, annotator):
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    save(ring, annotator, "ring", "a set")
    suggest(field, "field", "a commutative ring")
    me = Caller(annotator, project)
    for filters, texts in [
        ({"q": "RING"}, [RING, FIELD]),
        ({"q": "ring", "within": "definition"}, [FIELD]),
        ({"label": "pair"}, [RING, FIELD]),
        ({"state": "open"}, [FIELD, THANKS]),
        ({"answers_of": "annotator"}, [RING]),
        ({"answers_of": "nobody"}, []),
        ({"flag": "any"}, []),
        ({"min_confidence": 0.9, "max_confidence": 0.95}, [FIELD]),
        ({"document": thanks.document_id + 1}, []),
    ]:
        assert [each["text"] for each in me.items("sentences", **filters)] == texts, filters
    assert me.get(f"documents/{ring.document_id}")["title"] == "Rings"


def test_the_agreement_is_the_commands(project, annotator, lead):
    work_set(project=project, user=lead, answers_per_sentence=2, overlap_share=100, blind_share=0)
    [ring] = add_sentences(project, RING)
    save(ring, annotator, "ring", "a set")
    save(ring, lead, "ring", "a set with two operations")
    found, [printed] = Caller(lead, project).get("agreement"), json_lines("agreement", project.slug, "--json")
    assert 0 < found["token_kappa"] == found["pairs"][0]["token_kappa"] < 1
    assert all(found[key] == printed[key] for key in found.keys() - {"pairs", "by_label"})
    assert all(each.items() <= printed["by_label"][name].items() for name, each in found["by_label"].items())
