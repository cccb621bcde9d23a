import uuid

import pytest
from django.urls import reverse

from annotation.corpora.models import Flag, Sentence
from annotation.corpora.selectors import DocumentText
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import curated_labels, far_links_resolved, label_counts
from annotation.labels.services import (
    flag_add,
    queue_claim,
    sentence_retokenise,
    sentence_split,
    sentences_join,
    word_split,
)
from annotation.labels.wire import from_wire
from annotation.text.labels import FarLink, Labels
from annotation.text.splitting import MAX_SENTENCE_LENGTH, MAX_SENTENCE_TOKENS
from defreview.errors import Refusal
from tests.support.documents import add_lines
from tests.support.labelling import (
    FIELD,
    RING,
    THANKS,
    add_sentences,
    marked,
    revisions,
    save,
    suggest,
    training_data,
    wire,
)


def join(first, second, user):
    return sentences_join(first=first, second=second, contributor=user.contributor)


def test_a_split_hands_on_everybodys_labels_and_a_join_restores_them(project, annotator, lead):
    ring, _ = add_sentences(project, RING, FIELD)
    save(ring, annotator, "ring", "a set with two operations")
    save(ring, lead, "set")
    first, second = sentence_split(sentence=ring, token=5)
    assert training_data(project) == {
        "A ring is a set": ["term: ring", "definition: a set"],
        "with two operations.": ["definition: with two operations"],
    }
    assert revisions("current", contributor=lead.contributor, extra=True) == [["term: set"], []]

    whole = join(first, second, annotator)
    curation = curated_labels(DocumentText(ring.document))[whole.pk]
    assert (whole.text, whole.start, whole.tokens) == (ring.text, ring.start, ring.tokens)
    assert Labels.from_json(curation.annotation.labels) == marked(ring, "ring", "a set with two operations")
    assert (curation.method, curation.annotation.contributor) == ("sole", annotator.contributor)


def test_formulae_marks_and_flags_move_with_their_text(project, annotator):
    (whole,) = add_sentences(project, "Let 𝔽 be $x$ and  then $y$ follows.")
    document = whole.document
    Sentence.objects.update(marks=[[13, 22, "italic", ""]])
    flag_add(sentence=whole, author=annotator.contributor, note="Two in one", client_id=uuid.uuid4())
    first, second = sentence_split(sentence=whole, token=5)
    text = DocumentText(document).pure
    assert [text.sentences[f.sentence].words[f.token] for f in text.formulae] == ["$x$", "$y$"]
    assert (first.marks, second.marks) == ([[13, 16, "italic", ""]], [[0, 4, "italic", ""]])
    assert Flag.objects.get().sentence == first
    assert join(first, second, annotator).text == whole.text
    document.refresh_from_db()
    assert document.revision == 3


def test_successors_keep_the_place_and_the_claim_and_wait_for_a_suggestion(project, annotator, lead):
    ring, field = add_sentences(project, RING, FIELD)
    suggest(ring, "ring")
    queue_claim(project=project, contributor=annotator.contributor, count=1)
    parts = [part.pk for part in sentence_split(sentence=ring, token=2)]
    assert queue_claim(project=project, contributor=lead.contributor, count=5) == [field.pk]
    assert queue_claim(project=project, contributor=annotator.contributor, count=5) == parts
    assert not Suggestion.objects.exists()


def test_no_definition_does_not_spread_to_unseen_text(project, annotator):
    thanks, ring = add_sentences(project, THANKS, RING)
    save(thanks, annotator)
    join(thanks, ring, annotator)
    assert (training_data(project), revisions("current")) == ({}, [])
    assert label_counts(project).open == 1


def test_two_peoples_answers_become_the_joiners_to_edit(project, annotator, lead):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, lead, "set")
    save(field, annotator, "field")
    whole = join(ring, field, annotator)
    assert training_data(project) == {whole.text: ["term: set", "term: field"]}
    save(whole, annotator, "two", base=whole.annotations.get(status="current", extra=False))
    assert training_data(project) == {whole.text: ["term: two"]}


def test_imported_labels_stay_curated_when_joined_to_a_persons(project, annotator):
    spans = [{"start": 2, "end": 6, "label": "term"}]
    rows = {"document": "Rings", "text": RING, "spans": spans}, {"document": "Rings", "text": FIELD}
    ring, field = DocumentText(add_lines(project, *rows)[0]).sentences
    save(field, annotator, "field")
    whole = join(ring, field, annotator)
    assert training_data(project) == {whole.text: ["term: ring", "term: field"]}


def test_a_save_for_a_split_sentence_is_a_conflict_on_its_successors(project, annotator):
    (ring,) = add_sentences(project, RING)
    first, second = sentence_split(sentence=ring, token=3)
    id_ = uuid.uuid4()
    for _ in range(2):
        late = save(ring, annotator, "ring", "a set", id=id_)
    assert revisions("conflict") == [["term: ring"], ["definition: a set"]]
    save(ring, annotator, "ring", "two operations", base=late)
    assert revisions("conflict") == [["term: ring"], ["definition: two operations"]]
    join(first, second, annotator)
    assert revisions("conflict") == [["term: ring", "definition: two operations"]] * 2
    assert training_data(project) == {}


def test_a_save_for_half_of_a_joined_sentence_keeps_the_other_halfs_labels(project, annotator):
    ring, field = add_sentences(project, RING, FIELD)
    shown = save(ring, annotator, "set")
    save(field, annotator, "field")
    join(ring, field, annotator)
    save(ring, annotator, "two", base=shown)
    assert revisions("conflict") == [["term: two", "term: field"]]


def test_new_tokens_keep_the_labels_and_take_a_save_made_on_the_old(project, annotator):
    (old,) = add_sentences(project, "A σ-algebra $x+y$ is a family.")
    shown = save(old, annotator, "σ-algebra")
    assert sentence_retokenise(sentence=old, edges=[0, 2, 14]) is old
    new = word_split(sentence=old, token=1, head="σ-")
    assert new.pure().words[:4] == ["A", "σ-", "algebra", "$x+y$"]
    assert training_data(project) == {old.text: ["term: σ-algebra"]}
    assert save(old, annotator, "family", base=shown).sentence == new
    assert training_data(project) == {old.text: ["term: family"]}


def test_far_links_find_todays_sentence(project, django_assert_num_queries):
    ring, field = add_sentences(project, RING, FIELD)
    _, second = sentence_split(sentence=ring, token=3)
    text = DocumentText(ring.document)
    labels = Labels(marked(field, "field").spans, (), (FarLink(0, ring.public_id, 10, 15),))
    resolved = far_links_resolved(labels, text)
    assert resolved.far_links == (FarLink(0, second.public_id, 0, 5),)
    with django_assert_num_queries(0):
        assert far_links_resolved(resolved, text) is resolved
        assert far_links_resolved(Labels(), DocumentText(ring.document)) == Labels()


def test_impossible_changes_are_refused_and_change_nothing(project, annotator):
    ring, field, formula = add_sentences(project, RING, FIELD, "So $x+y$ holds.")
    sentence_split(sentence=field, token=1)
    for message, attempt in {
        "starts the second": lambda: sentence_split(sentence=ring, token=0),
        "meanwhile": lambda: sentence_split(sentence=field, token=2),
        "the next one": lambda: join(ring, formula, annotator),
        "inside the word": lambda: word_split(sentence=ring, token=1, head="ring"),
        "A formula": lambda: word_split(sentence=formula, token=1, head="$x"),
    }.items():
        with pytest.raises(Refusal, match=message):
            attempt()
    assert (Sentence.objects.count(), Annotation.objects.count()) == (5, 0)


def test_no_join_or_cut_makes_a_sentence_that_an_import_would_refuse(project, annotator):
    long = " ".join(["w" * 50] * (MAX_SENTENCE_LENGTH // 100))
    first, second, full, short = add_sentences(
        project, long, long, " ".join(["so"] * MAX_SENTENCE_TOKENS), "No"
    )
    for attempt in (
        lambda: join(first, second, annotator),
        lambda: join(full, short, annotator),
        lambda: word_split(sentence=full, token=0, head="s"),
    ):
        with pytest.raises(Refusal, match="longer than the limit"):
            attempt()
    assert Sentence.objects.count() == 4


def test_resolved_far_links_are_in_the_order_that_an_import_gives_them(project):
    ring, field = add_sentences(project, RING, FIELD)
    _, second = sentence_split(sentence=ring, token=3)
    Sentence.objects.filter(pk=ring.pk).update(public_id="a")
    far_links = (FarLink(0, "a", 10, 15), FarLink(0, second.public_id, 0, 1))
    resolved = far_links_resolved(
        Labels(marked(field, "field").spans, (), far_links), DocumentText(ring.document)
    )
    assert resolved.far_links == (FarLink(0, second.public_id, 0, 1), FarLink(0, second.public_id, 0, 5))


def test_a_join_that_is_taken_back_restores_paragraphs_and_sections(project, annotator):
    rows = [
        {"document": "Rings", "text": text, "paragraph": number, "section": name, "metadata": {"row": number}}
        for number, (text, name) in enumerate([(RING, "Rings"), (FIELD, "Fields")])
    ]
    ring, field = DocumentText(add_lines(project, *rows)[0]).sentences
    parts = sentence_split(sentence=join(ring, field, annotator), token=len(ring.tokens))
    assert [(part.paragraph, part.section, part.metadata) for part in parts] == [
        (0, 0, {"row": 0}),
        (1, 1, {"row": 1}),
    ]


@pytest.mark.parametrize("saves_the_whole", [False, True])
def test_a_join_that_is_taken_back_leaves_unseen_text_open(project, annotator, saves_the_whole):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, annotator, "operations")
    whole = join(ring, field, annotator)
    if saves_the_whole:
        save(whole, annotator, "operations")
    sentence_split(sentence=whole, token=len(ring.tokens))
    assert training_data(project) == {RING: ["term: operations"]} | ({FIELD: []} if saves_the_whole else {})
    assert label_counts(project).open == (0 if saves_the_whole else 1)


def test_a_far_link_may_not_lead_back_into_its_own_sentence(project, annotator):
    ring, field = add_sentences(project, RING, FIELD)
    far = [{"span": 0, "sentence": field.public_id, "tokens": [0, 1]}]
    labels = wire(("term", 1, 2)) | {"far": far}
    assert from_wire(labels, ring).far_links == (FarLink(0, field.public_id, 0, 1),)
    with pytest.raises(Refusal, match="do not fit"):
        from_wire(labels, join(ring, field, annotator))


def test_a_join_with_unseen_text_is_asked_again_from_its_authors_marks(client, project, annotator):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, annotator, "operations")
    whole = join(ring, field, annotator)
    suggest(whole, "field")
    assert (training_data(project), revisions("current"), label_counts(project).open) == ({}, [], 1)
    client.force_login(annotator)
    (card,) = client.get(reverse("labels:card", args=[project.slug, whole.pk])).json()["cards"]
    assert (card["draft"]["labels"], card["suggestion"]) == (wire(("term", 7, 8)) | {"far": []}, None)
    save(whole, annotator, "operations")
    assert (training_data(project), revisions("partial")) == ({whole.text: ["term: operations"]}, [])


@pytest.mark.parametrize("term", ["set", None])
def test_a_decision_sleeps_through_joins_with_unseen_text_until_a_split_frees_it(
    project, annotator, lead, term
):
    thanks, ring, field = add_sentences(project, THANKS, RING, FIELD)
    save(ring, lead, term, base=save(ring, annotator, "ring"), decides=True)
    before = training_data(project)
    whole = join(thanks, join(ring, field, annotator), annotator)
    _, rest = sentence_split(sentence=whole, token=len(thanks.tokens))
    assert training_data(project) == {}
    sentence_split(sentence=rest, token=len(ring.tokens))
    assert (training_data(project), revisions("current")) == (before, [["term: ring"]])
    assert label_counts(project).open == 2
