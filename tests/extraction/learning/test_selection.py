import random
from dataclasses import replace

import pytest

from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from annotation.text.tokenising import tokenise
from extraction.learning.methods import TERMS as TERMS_METHOD
from extraction.learning.selection import Champion, Entry, TrainingSet, is_set_aside, judge, train
from extraction.terms import Example, make_labeller
from tests.support.corpus import TERMS, labelled_rows


def examples(definitions):
    rows = labelled_rows(definitions)
    return [
        Example(Sentence(row["text"], tokenise(row["text"])), None, Labels.from_json({"links": []} | row))
        for row in rows
    ]


def trained(items, champion=None, basis="sentences"):
    data = TrainingSet(items, [is_set_aside(item.sentence.text) for item in items], basis)
    return train("crf-single", data, champion, seed=0, progress=lambda done: None)


@pytest.fixture(scope="module")
def champion():
    first = trained(examples(200))
    assert (first.entry.basis, first.verdict.rival, first.verdict.won) == ("sentences", "rules", True)
    return Champion("crf-single v1", "crf-single", first.entry.basis, first.entry.score, first.archive)


@pytest.fixture(scope="module")
def spoilt():
    """The definitions of half the terms lose their labels, except in the held-out fifth."""
    return [
        replace(item, labels=Labels())
        if item.sentence.words[1] in TERMS[:5] and not is_set_aside(item.sentence.text)
        else item
        for item in examples(200)
    ]


def test_about_a_fifth_is_set_aside():
    generator = random.Random(0)
    assert sum(is_set_aside(str(generator.random())) for _ in range(20_000)) == pytest.approx(4000, rel=0.05)


def test_with_few_definitions_a_version_is_judged_out_of_fold():
    result = trained(examples(30))
    assert (result.entry.basis, result.verdict.rival, result.verdict.won) == ("out-of-fold", "rules", True)


def test_a_version_that_only_equals_the_rules_stays_out():
    texts = [f"A {term} is defined as a set of {n} points." for term in TERMS for n in range(2, 5)]
    texts += [f"We drew one {term}." for term in TERMS]
    unlabelled = [Example(Sentence(text, tokenise(text)), None) for text in texts]
    found = make_labeller("rules").predict(unlabelled)
    result = trained([replace(item, labels=p.labels) for item, p in zip(unlabelled, found, strict=True)])
    assert (result.verdict.rival_score, result.verdict.won) == (1, False)


def test_a_version_as_good_as_the_live_one_replaces_it(champion):
    result = trained(examples(200), champion)
    assert (result.verdict.rival, result.verdict.won) == ("crf-single v1", True)


def test_a_worse_version_stays_out(champion, spoilt):
    result = trained(spoilt, champion)
    assert 0 < result.entry.score < result.verdict.rival_score
    assert (result.verdict.rival, result.verdict.won) == ("crf-single v1", False)


def test_a_version_that_is_worse_by_chance_still_brings_the_new_labels_in(champion):
    """It has learnt that one term is none, and one held-out sentence says otherwise."""
    items = examples(200)
    doubted = [item for item in items if item.sentence.words[1] == TERMS[0]]
    dissenter = next(item for item in doubted if is_set_aside(item.sentence.text))
    kept = [item for item in items if item not in doubted] + [dissenter]
    kept += [replace(item, labels=Labels()) for item in doubted if not is_set_aside(item.sentence.text)]
    result = trained(kept, champion)
    assert (result.entry.score < result.verdict.rival_score, result.verdict.won) == (True, True)


def test_a_champion_that_may_have_seen_the_new_held_out_documents_is_no_rival(champion, spoilt):
    assert trained(spoilt, champion, basis="documents").verdict.rival == "rules"


def test_another_kind_of_model_gets_no_benefit_of_the_doubt(champion):
    items = examples(200)
    data = TrainingSet(items, [is_set_aside(item.sentence.text) for item in items], "sentences")
    tally = TERMS_METHOD.tally(make_labeller("crf-single").fit(items), data.part(aside=True))
    tally[0][next(n for n, (right, _, _) in enumerate(tally[0]) if right)] = (0, 0, 1)

    def wins(name, basis="sentences", tally=tally):
        entry = Entry(name, basis, 0.99, tally, 0)
        return judge(entry, data, champion, seed=0, progress=lambda done: None).won

    assert (wins("crf-single"), wins("encoder")) == (True, False)
    assert (wins("crf-single", "out-of-fold", None), wins("encoder", "out-of-fold", None)) == (True, False)


def test_a_borrowed_model_is_scored_on_the_projects_own_labels(champion):
    verdict = trained(examples(30), replace(champion, basis="borrowed", score=0.1)).verdict
    assert (verdict.rival, verdict.rival_score) == ("crf-single v1", 1)
