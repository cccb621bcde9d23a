"""A team at work: two answers a sentence, a lead's decisions, and a look back."""

from django.urls import reverse
from playwright.sync_api import expect

from annotation.labels.models import Annotation
from annotation.labels.selectors import curations_in_use
from defreview.accounts.models import Project, Role
from defreview.jobs.progress import Progress
from extraction.learning.examples import curations_of, examples_of
from extraction.learning.models import ModelVersion
from extraction.learning.parsing import NO_SYNTAX
from extraction.learning.selectors import live_version
from tests.support.cast import make_user
from tests.support.corpus import labelled_rows
from tests.support.documents import add_lines
from tests.support.editor import expect_pairs, expect_sentence, expect_status, open_label, press
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, marked, save, suggest, training_data


def expect_curating(page, sentence):
    expect(page.locator("#curate")).to_have_attribute("data-sentence-id", str(sentence.pk))
    expect(page.locator("#curate")).to_be_focused()


def test_two_annotators_disagree_a_lead_decides_and_the_model_learns_the_decision(
    page_for, settings, project, annotator, lead
):
    settings.PARSER = "none"
    Project.objects.update(retrain_after=1)
    (disputed,) = add_sentences(project, "Here widget ~ any closed set.")
    curating = page_for(lead)
    curating.goto(reverse("labels:work", args=[project.slug]))
    curating.get_by_label("Answers per sentence").fill("2")
    curating.get_by_role("button", name="Save").click()
    expect(curating.get_by_text("Saved.")).to_be_visible()

    for user, keys in (
        (annotator, "n"),
        (make_user("second", project, Role.ANNOTATOR), "> t > >> >> d Enter"),
    ):
        page = open_label(page_for(user), project)
        expect_pairs(page)
        press(page, keys)
        expect(page.locator("#queue-end")).to_be_visible()
    add_lines(project, *labelled_rows(15))
    run_queued_jobs()
    assert live_version(project, "terms").examples == 30

    curating.goto(reverse("labels:curate", args=[project.slug]))
    expect_curating(curating, disputed)
    press(curating, "r")
    curating.keyboard.type("The tilde defines")
    press(curating, "Enter 2")
    expect(curating.get_by_text("Nothing to curate")).to_be_visible()
    run_queued_jobs()
    assert ModelVersion.objects.latest("pk").examples == 31
    learned = examples_of(curations_of(project), NO_SYNTAX, Progress(), min_documents=1)
    assert [row.labels for row in learned if row.sentence.text == disputed.text] == [
        marked(disputed, "widget", "any closed set")
    ]

    page = page_for(annotator)
    page.goto(reverse("labels:answers", args=[project.slug]))
    page.get_by_role("link", name="Overruled").click()
    expect(page.locator(".ruling")).to_contain_text("The tilde defines")


def test_a_lead_edits_is_stopped_when_stale_rejects_and_undoes(page_for, project, annotator, lead):
    Project.objects.update(answers_per_sentence=2)
    ring, field = add_sentences(project, RING, FIELD)
    second = make_user("second", project, Role.ANNOTATOR)
    save(ring, annotator, "ring"), save(field, annotator, "field"), save(field, second)
    theirs = save(ring, second, "set")
    page = page_for(lead, has_touch=True)
    page.goto(reverse("labels:curate", args=[project.slug]))
    expect_curating(page, ring)
    expect(page.locator(".differs .text")).to_have_text(["ring", "set"])

    press(page, "Shift+Digit1 > > > >> d r")
    page.keyboard.type("Both halves")
    save(ring, second, "operations", base=theirs)
    press(page, "Enter Enter")
    expect(page.locator("#curate .error")).to_contain_text("changed meanwhile")
    expect(page.locator(".differs .text")).to_have_text(["ring", "operations"])
    expect_pairs(page, "ring a set")
    press(page, "Enter")
    expect_curating(page, field)
    assert training_data(project) == {RING: ["term: ring", "definition: a set"]}
    assert curations_in_use(project).get().reason == "Both halves"

    press(page, "x")
    page.keyboard.type("Read it again")
    press(page, "Enter")
    expect(page.get_by_text("Nothing to curate")).to_be_visible()
    assert Annotation.objects.filter(status="rejected").count() == 2
    for sentence in (field, ring):
        press(page, "u")
        expect_curating(page, sentence)
    expect(page.locator("#waiting")).to_have_text("2 waiting")

    press(page, "e > > > > > b")
    expect(page.locator(".aligned .text")).to_have_text(["A", "ring", "is", "a", "set"])
    page.locator(".versions .option").first.tap()
    expect(page.locator(".aligned .text")).to_have_text(["with", "two", "operations", "."])
    assert training_data(project) == {"A ring is a set": ["term: ring"]}


def test_a_lead_reviews_hits_and_is_warned_of_unsent_marks(page_for, project, annotator, lead):
    Project.objects.update(blind_share=100)
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    save(ring, annotator, "ring"), save(field, annotator, "ring")
    suggest(thanks, "referees")
    page = page_for(lead)
    page.goto(reverse("labels:search_review", args=[project.slug]) + "?q=ring")
    expect_sentence(page, ring)
    press(page, "Enter")
    expect(page.locator("#review [data-part=count]")).to_have_text("2 of 2")
    press(page, "n")
    expect(page.get_by_text("That was the last one")).to_be_visible()
    expect_status(page)
    assert training_data(project) == {RING: ["term: ring"], FIELD: []}
    assert [row.method for row in curations_in_use(project)] == ["decided"] * 2

    open_label(page, project)
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("There is no suggestion.")
    press(page, "t")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()
