import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotation.corpora.models import Flag
from annotation.labels.models import Annotation, Claim
from annotation.labels.services import phrases_store, queue_claim, suggester_set
from annotation.text.labels import FarLink, Labels
from tests.support.editor import (
    expect_pairs,
    expect_sentence,
    expect_status,
    expect_words,
    open_label,
    press,
)
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, revisions, suggest, training_data
from tests.support.oversight import team

RING_PAIR = ["term: ring", "definition: a set with two operations"]


@pytest.fixture
def label(page_for, project, annotator):
    return lambda: open_label(page_for(annotator), project)


def test_the_key_costs(label, project):
    texts = [RING, THANKS, FIELD, "A group is a monoid in which all elements have inverses."]
    ring, thanks, field, group = add_sentences(project, *texts)
    suggest(ring, "ring", "a set with two operations")
    suggest(thanks, "referees")
    suggest(field, "field", "a commutative")
    suggest(group)
    phrases_store({group.pk: [(3, 5), (3, 11)]})
    page = label()
    expect(page.locator(".pairs .origin")).to_have_text("suggested, 91%")

    press(page, "Enter")  # Accept: one key.
    press(page, "n")  # No definition: one key.
    press(page, "4 > Enter")  # A boundary: two keys, and one to go on.
    press(page, "> t > e e d Enter")  # A pair from nothing: seven keys.
    expect(page.locator("#queue-end")).to_be_visible()
    expect(page.locator("[data-part=count]")).to_have_text("4 of 4")
    assert training_data(project) == {
        RING: RING_PAIR,
        THANKS: [],
        FIELD: ["term: field", "definition: a commutative ring"],
        group.text: ["term: group", "definition: a monoid in which all elements have inverses"],
    }
    assert group.annotations.get().labels["links"] == [{"term": 0, "definition": 1}]
    answer = field.annotations.get()
    assert (answer.suggestion["labels"]["spans"][1]["end"], answer.queue_reason) == (24, "document")


def test_undo_leads_back_through_edits_skips_and_sent_sentences(label, project):
    ring, thanks, field = add_sentences(project, RING, THANKS, FIELD)
    suggest(ring, "ring", "a set with two operations")
    page = label()
    press(page, "n s t")
    expect_pairs(page, "A no definition linked")
    press(page, "u")
    expect_pairs(page)
    press(page, "u")
    expect_sentence(page, thanks)
    press(page, "u")
    expect_pairs(page, "ring a set with two operations")
    press(page, "Enter s x")
    expect(page.get_by_role("button", name="Bring back what you skipped")).to_be_visible()
    press(page, "u")
    expect_sentence(page, field)
    press(page, "n")
    page.get_by_role("button", name="Bring back what you skipped").click()
    expect_sentence(page, thanks)
    assert training_data(project) == {RING: RING_PAIR, FIELD: []}
    assert revisions("conflict") == []


def test_a_term_inside_a_definition_and_no_text_moves_or_doubles(label, project):
    add_sentences(project, FIELD)
    page = label()
    boxes = "[...document.querySelectorAll('.words .token')].map((t) => t.getBoundingClientRect().toJSON())"
    before = page.evaluate(boxes)
    press(page, "> t > Shift+End d < t")
    expect_pairs(page, "field a commutative ring", "ring no definition linked")
    expect(page.locator(".span-tag")).to_have_text(["term 1", "definition 1", "term 2"])
    expect_words(page, FIELD)
    assert page.evaluate(boxes) == before
    press(page, "Enter")
    expect_status(page)
    spans = Annotation.objects.get().labels["spans"]
    assert [tuple(span[key] for key in ("start", "end", "label")) for span in spans[1:]] == [
        (11, 29, "definition"),
        (25, 29, "term"),
    ]


def test_pieces_clearing_and_links(label, project):
    first, second = add_sentences(
        project, "A group is abelian or commutative if it commutes.", "That is , order never matters."
    )
    page = label()
    press(page, ">> d > t")
    press(page, "> > Shift+End p Home > > > > > t l")
    expect_pairs(page, "abelian · commutative A group … if it commutes")
    press(page, "Home o u End o")
    expect_pairs(page, "abelian · commutative A group … if it")
    press(page, "u Enter > > > e Shift+E e d l")
    expect(page.locator(".option .pair")).to_contain_text(["abelian", "commutative"])
    press(page, "1 Enter")
    expect_status(page)
    assert training_data(project) == {
        first.text: ["definition: A group if it commutes", "term: abelian", "term: commutative"],
        second.text: ["definition: order never matters"],
    }
    assert len(first.annotations.get().labels["links"]) == 2
    assert Labels.from_json(second.annotations.get().labels).far_links == (
        FarLink(0, first.public_id, 11, 18),
    )


def test_keys_go_by_their_place_on_a_russian_layout_and_do_not_repeat(label, project):
    ring, field, _ = add_sentences(project, RING, FIELD, THANKS)
    page = label()
    keyboard = page.context.new_cdp_session(page)

    def type_(key, code, repeat=False):
        keyboard.send(
            "Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "autoRepeat": repeat}
        )

    press(page, ">")
    type_("е", "KeyT")
    press(page, ">")
    type_("у", "KeyE")
    type_("в", "KeyD")
    press(page, "Enter")
    for key, code in (("Enter", "Enter"), ("т", "KeyN"), ("ы", "KeyS")):
        type_(key, code, repeat=True)
    expect_sentence(page, field)
    type_("т", "KeyN")
    expect_status(page)
    assert training_data(project) == {ring.text: RING_PAIR, field.text: []}


def test_enter_waits_for_a_pending_suggestion_and_a_new_models_come_in_ahead(label, project):
    ring, field = add_sentences(project, RING, FIELD)
    suggest(field, "ring")
    page = label()
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("no suggestion yet")
    suggest(ring, "ring")
    expect_pairs(page, "ring no definition linked")

    for sentence in (ring, field):
        suggest(sentence, "A", version=1, stamp=2)
    with page.expect_response("**/next/") as fetched:
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    fetched.value.finished()
    page.evaluate("new Promise(requestAnimationFrame)")
    press(page, "Enter")
    expect(page.locator("#editor-state")).to_have_text("Suggested by crf v1. Why?")
    expect_status(page)
    assert training_data(project) == {RING: ["term: ring"]}


def test_a_save_tells_the_page_of_a_new_model(label, project):
    rows = add_sentences(project, *(f"A ring is set {number} here." for number in range(7)))
    for row in rows:
        suggest(row, "ring")
    page = label()
    expect_pairs(page, "ring no definition linked")
    suggester_set(project=project, model="crf", version=1)
    for row in rows:
        suggest(row, "set", version=1, stamp=2)
    # Enough cards are ahead, so only the save's reply can bring this about.
    with page.expect_response("**/next/") as fetched:
        press(page, "Enter")
    assert len(fetched.value.json()["cards"]) == len(rows)
    page.evaluate("new Promise(requestAnimationFrame)")
    press(page, "Enter")
    expect_pairs(page, "set no definition linked")


def test_after_a_break_the_page_drops_the_sentences_that_others_have_taken(page_for, project, annotator):
    rows = add_sentences(project, *(f"A ring is set {number} here." for number in range(7)))
    for row in rows:
        suggest(row, "ring")
    page = page_for(annotator)
    page.clock.install()
    open_label(page, project)
    page.clock.fast_forward("20:00")
    Claim.objects.update(expires_at=timezone.now())
    (bob,) = team(project, "bob")
    assert queue_claim(project=project, contributor=bob.contributor, count=4) == [row.pk for row in rows[:4]]
    # The page's own timer would wait 20 seconds.
    with page.expect_request("**/next/", timeout=15_000) as asked:
        press(page, "Enter")
    asked.value.response().finished()
    page.evaluate("new Promise(requestAnimationFrame)")
    press(page, "Enter")
    expect_sentence(page, rows[4])


def test_splitting_and_joining_keep_unsaved_marks_and_can_be_undone(label, project):
    whole = "A semi-ring is a set It has no inverses."
    add_sentences(project, whole, THANKS)
    page = label()
    press(page, "> > > >> d Home > w Enter")
    expect(page.locator(".words .token")).to_have_count(11)
    press(page, "t > > > > b")
    expect_words(page, "A semi-ring is a set")
    expect_pairs(page, "semi a set")
    press(page, "u")
    expect_words(page, whole)
    press(page, "m")
    expect_words(page, f"{whole} {THANKS}")
    press(page, "u")
    expect_words(page, whole)
    press(page, "Enter")
    expect_words(page, THANKS)
    expect_status(page)
    assert training_data(project) == {whole: ["term: semi", "definition: a set"]}


def test_flags_guidelines_and_the_list_of_keys(label, project):
    (ring,) = add_sentences(project, RING)
    page = label()
    press(page, "g n")
    expect(page.locator("#guidelines")).to_contain_text("Hard cases")
    press(page, "g ?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "Escape f")
    page.keyboard.type("not sure\n")
    expect(page.locator("#toast")).to_contain_text("Flagged")
    expect_status(page)
    expect_sentence(page, ring)
    assert (Flag.objects.get().note, Annotation.objects.count()) == ("not sure", 0)
