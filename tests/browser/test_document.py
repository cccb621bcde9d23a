from django.urls import reverse
from playwright.sync_api import expect

from annotation.labels.selectors import curations_current
from annotation.labels.services import sentence_split
from tests.support.editor import (
    expect_pairs,
    expect_sentence,
    expect_status,
    expect_words,
    open_document,
    press,
)
from tests.support.labelling import (
    FIELD,
    RING,
    THANKS,
    add_sentences,
    revisions,
    save,
    suggest,
    training_data,
)


def test_a_lead_clicks_a_sentence_and_decides(page_for, project, annotator, lead):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, annotator, "ring", "a set")
    suggest(field, "field")
    page = page_for(lead)
    page.goto(reverse("labels:document", args=[project.slug, ring.document_id]))
    page.locator(f"#s{ring.pk}").click()
    expect(page.locator("#editor-state")).to_contain_text("Labelled by annotator")
    press(page, "4 > > > Enter")
    expect_sentence(page, field)
    expect(page.locator(f"#s{ring.pk} mark")).to_have_text(["ring", "a set with two operations"])
    assert curations_current().get().method == "decided"

    press(page, "n")
    expect(page.locator("#dock")).to_be_hidden()
    expect(page.locator(f"#s{field.pk} mark")).to_have_count(0)
    press(page, "Enter")
    expect_sentence(page, field)
    expect_pairs(page)


def test_one_key_blanks_the_rest_of_a_paragraph_and_overwrites_nothing(page_for, project, annotator, lead):
    texts = ["It starts here.", THANKS, RING, FIELD, "It ends here.", "Another paragraph."]
    rows = add_sentences(project, *texts, paragraphs=[0, 0, 0, 0, 0, 1])
    save(rows[2], annotator, "ring")
    page = page_for(annotator)
    page.goto(reverse("labels:document", args=[project.slug, rows[0].document_id]))
    save(rows[3], lead, "field")
    press(page, "j j r")
    expect(page.locator(f"#s{rows[5].pk}")).to_be_focused()
    expect(page.locator(f"#s{rows[3].pk} mark")).to_have_text("field")
    expect_status(page)
    assert training_data(project) == {THANKS: [], RING: ["term: ring"], FIELD: ["term: field"], texts[4]: []}


def test_splitting_and_joining_redraw_the_text(page_for, project, annotator):
    ring, _ = add_sentences(project, RING, FIELD)
    save(ring, annotator, "ring", "a set with two operations")
    page = open_document(page_for(annotator), ring)
    sentences = page.locator("#document [data-sentence]")
    press(page, "> > > > > b")
    expect(sentences).to_have_text(["A ring is a set", "with two operations.", FIELD])
    expect(page.locator("#document mark")).to_have_text(["ring", "a set", "with two operations"])
    press(page, "j Shift+M")
    expect(sentences).to_have_text([RING, FIELD])
    expect_pairs(page, "ring a set with two operations")
    press(page, "x")
    expect(sentences.first).to_have_attribute("data-state", "excluded")
    press(page, "u")
    expect(sentences.first).to_have_attribute("data-state", "labelled")


def test_a_save_for_a_sentence_split_meanwhile_comes_back_on_its_parts(page_for, project, annotator):
    (ring,) = add_sentences(project, RING)
    page = open_document(page_for(annotator), ring)
    sentence_split(sentence=ring, token=3)
    press(page, "> t > >> d Enter")
    expect(page.locator("#editor[data-state=conflict]")).to_be_visible()
    expect_words(page, "A ring is")
    press(page, "1 Enter 1 Enter")
    expect_status(page)
    assert list(training_data(project).values()) == [["term: ring"], ["definition: a set"]]
    assert revisions("conflict") == []


def test_my_answers_reopens_a_sentence_and_a_flag_is_resolved(page_for, project, annotator):
    ring, _ = add_sentences(project, "A ring $R$ is a <b>set</b>.", FIELD)
    save(ring, annotator, "ring")
    page = page_for(annotator)
    page.goto(reverse("labels:answers", args=[project.slug]))
    page.locator("#answers a").click()
    expect_pairs(page, "ring no definition linked")
    expect(page.locator("#document .katex")).to_be_visible()
    expect(page.locator(".words")).to_contain_text("<b>set</b>")
    press(page, "f")
    page.keyboard.type("Odd markup\n")
    expect(page.locator("#document .flagged")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Resolve").click()
    expect(page.locator("#flags")).to_have_count(0)
