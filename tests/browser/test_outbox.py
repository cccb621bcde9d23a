import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from annotation.corpora.models import Document
from annotation.corpora.services import document_set_state
from annotation.labels.models import Annotation
from tests.support.cast import PASSWORD
from tests.support.editor import (
    expect_pairs,
    expect_sentence,
    expect_status,
    open_label,
    press,
)
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, revisions, suggest, training_data

SAVES = "**/save/"
LATE_REPLIES = """
const promptly = window.fetch;
window.fetch = async (...request) => {
  const response = await promptly(...request);
  await new Promise((resolve) => setTimeout(resolve, 500));
  return response;
};
"""


@pytest.fixture
def rows(project):
    return add_sentences(project, RING, FIELD, THANKS)


def sign_in(page, user):
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_with_late_replies_each_label_lands_on_its_own_sentence(page_for, project, annotator):
    words = ["zero", "one", "two", "three", "four"]
    rows = add_sentences(project, *(f"{' '.join(words)} in row {number}." for number in range(5)))
    page = page_for(annotator)
    page.add_init_script(LATE_REPLIES)
    open_label(page, project)
    for number in range(5):
        press(page, "> " * number + "t Enter")
    expect_status(page)
    assert training_data(project) == {
        row.text: [f"term: {word}"] for row, word in zip(rows, words, strict=True)
    }


def test_saves_survive_a_dead_server_and_a_reload(page_for, project, annotator, rows):
    page = open_label(page_for(annotator), project)
    page.context.set_offline(True)
    press(page, "> t Enter n")
    expect(page.locator("#save-status")).to_have_text("2 unsent, retrying")

    page.route(SAVES, lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect_sentence(page, rows[2])
    expect_status(page, "offline")
    assert not Annotation.objects.exists()

    page.unroute(SAVES)
    page.goto("/")
    expect_status(page)
    assert training_data(project) == {RING: ["term: ring"], FIELD: []}


def test_a_save_whose_reply_was_lost_is_stored_once(page_for, project, annotator, rows):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page = open_label(page_for(annotator), project)
    page.route(SAVES, lose_the_reply, times=1)
    press(page, "n")
    expect_status(page)
    assert Annotation.objects.count() == 1


def test_a_save_that_crosses_a_sign_in_is_sent_again(page_for, project, annotator, rows):
    def refuse_the_old_token(route):
        page.context.add_cookies(
            [{"name": "defreview_csrf", "value": "n" * 32, "url": page.url.split("/p/")[0]}]
        )
        route.fulfill(status=403)

    page = open_label(page_for(annotator), project)
    page.route(SAVES, refuse_the_old_token, times=1)
    with page.expect_response(lambda response: response.url.endswith("/save/") and response.ok):
        press(page, "n")
    assert Annotation.objects.count() == 1


def test_saves_survive_an_expired_login_and_wait_for_their_own_user(page_for, project, annotator, lead, rows):
    page = open_label(page_for(annotator), project)
    Session.objects.all().delete()
    press(page, "> t Enter")
    expect(page.get_by_role("link", name="Sign in to save 1")).to_be_visible()

    other_tab = page.context.new_page()
    other_tab.goto(reverse("accounts:sign_in"))
    sign_in(other_tab, lead)
    expect_status(other_tab)
    with page.expect_response(SAVES) as retried:
        page.evaluate("dispatchEvent(new Event('online'))")
    assert retried.value.status == 401
    assert not Annotation.objects.exists()

    page.get_by_role("link", name="Sign in to save 1").click()
    sign_in(page, annotator)
    expect_sentence(page, rows[1])
    expect_status(page)
    assert revisions("current", contributor=annotator.contributor) == [["term: ring"]]


def test_a_refused_save_stays_in_view_and_holds_up_no_other(page_for, project, annotator):
    archived = add_sentences(project, RING)[0].document
    add_sentences(project, FIELD)
    page = open_label(page_for(annotator), project)
    document_set_state(document=archived, state=Document.State.ARCHIVED)
    press(page, "> t Enter n")
    expect_status(page, "refused")
    expect(page.locator("#queue-end")).to_be_visible()
    assert training_data(project) == {FIELD: []}

    page.get_by_role("button", name="1 not saved").click()
    expect(page.locator("#refused")).to_contain_text("is archived")
    document_set_state(document=archived, state=Document.State.READY)
    page.get_by_role("button", name="Try again").click()
    expect_status(page)
    assert training_data(project) == {RING: ["term: ring"], FIELD: []}


def test_a_stale_tab_shows_the_conflict_and_both_edits_are_kept(page_for, project, annotator, rows):
    # A tab that still waits for a suggestion would fetch the other's save, and not be stale.
    suggest(rows[0])
    first = open_label(page_for(annotator), project)
    stale = open_label(first.context.new_page(), project)
    press(first, "> t Enter")
    expect_status(first)
    press(stale, "> > > > t Enter")
    expect(stale.locator("#editor[data-state=conflict] .option .pair-term")).to_have_text(["ring", "set"])
    press(stale, "Enter n")
    expect_sentence(stale, rows[0])
    assert (revisions("current"), revisions("conflict")) == ([["term: ring"]], [["term: set"]])

    first.get_by_role("link", name="My answers").first.click()
    expect(first.locator("#conflicts mark")).to_have_text(["ring", "set"])
    press(stale, "2")
    expect_pairs(stale, "set no definition linked")
    press(stale, "Enter")
    expect_sentence(stale, rows[1])
    expect_status(stale)
    assert (revisions("current"), revisions("conflict")) == ([["term: set"]], [])


def test_without_local_storage_saves_still_arrive(page_for, project, annotator, rows):
    page = page_for(annotator)
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('full'); };")
    press(open_label(page, project), "n")
    expect_status(page)
    assert training_data(project) == {RING: []}
