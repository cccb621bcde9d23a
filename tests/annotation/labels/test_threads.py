import uuid

import pytest
from django.urls import reverse

from annotation.corpora.models import Flag, Formula
from annotation.gold.editing import formula_flag
from annotation.gold.log import Step
from annotation.labels.forms import MAX_NOTE
from annotation.labels.services import sentence_skip, sentence_split
from annotation.labels.services.flags import flag_reply
from defreview.console.services import project_archive
from tests.support.labelling import FIELD, RING, add_sentences, save
from tests.support.oversight import address, flag, queries_of, submit, team, visit

FORM = str(uuid.uuid4())


def reply(thread, user, note):
    flag_reply(flag=thread, author=user.contributor, note=note, client_id=uuid.uuid4())


def all_pages(client, user, sentence):
    """Everywhere that a thread shows."""
    routes = (["threads"], ["sentence_threads", sentence.pk], ["document", sentence.document_id])
    return [visit(client, user, route, sentence.project, *arguments).text for route, *arguments in routes]


def test_a_thread_is_started_answered_resolved_and_reopened(client, project, annotator, lead):
    (ring,) = add_sentences(project, RING)

    def listed(user, show):
        return visit(client, user, "threads", project, show=show).context["page"].paginator.count

    for _ in range(2):
        started = submit(client, annotator, "sentence_threads", project, ring.pk, id=FORM, note="<b>Why?")
    thread = Flag.objects.get()
    assert started.url == f"{address('sentence_threads', project, ring.pk)}#t{thread.pk}"
    assert (listed(lead, ""), listed(lead, "mine"), listed(annotator, "mine")) == (1, 0, 1)
    for note in ("Because", "Because", "And\r\nso"):
        submit(client, lead, "reply", project, thread.pk, id=FORM, note=note)
    assert [row.note for row in thread.replies.order_by("pk")] == ["Because", "And\nso"]
    for page in all_pages(client, annotator, ring):
        assert "&lt;b&gt;Why?" in page and "And\nso" in page

    submit(client, lead, "reply", project, thread.pk, id=FORM, note="Done", resolve="")
    assert (listed(lead, ""), listed(lead, "resolved"), listed(lead, "mine")) == (0, 1, 1)
    submit(client, annotator, "reopen_flag", project, thread.pk)
    assert listed(lead, "") == 1
    submit(client, annotator, "reply", project, thread.pk, id=FORM, resolve="")
    assert (listed(lead, ""), thread.replies.count()) == (0, 3)
    submit(client, annotator, "reply", project, thread.pk, id=FORM, note="One more thing")
    assert listed(lead, "") == 1


def test_no_thread_gives_away_an_answer_to_someone_who_may_still_be_asked(client, project, lead, expert):
    ann, bob = team(project, "ann", "bob", answers=3)
    (ring,) = add_sentences(project, RING)
    theirs, mine = flag(ring, ann, "secret-flag"), flag(ring, bob, "my-question")
    save(ring, ann, "ring")
    reply(mine, ann, "secret-reply")
    reply(mine, lead, "general-advice")
    sentence_skip(sentence=ring, contributor=bob.contributor)

    for user in (bob, lead):
        for page in all_pages(client, user, ring):
            assert "secret" not in page and "my-question" in page and "general-advice" in page
            assert (f"#t{theirs.pk}" in page or f'id="t{theirs.pk}"' in page) == (user is lead)
    assert submit(client, bob, "reply", project, theirs.pk, id=FORM, note="Hm").status_code == 404
    assert "secret-flag" in all_pages(client, expert, ring)[1]

    save(ring, bob)
    page = all_pages(client, bob, ring)[1]
    assert "secret-flag" in page and "secret-reply" in page


def test_experts_talk_about_a_formula_from_the_gold_screen(client, project, annotator, expert, lead):
    (sentence,) = add_sentences(project, "A ring is a set, and $m$ is the mass.")
    formula = Formula.objects.get()
    formula_flag(formula=formula, note="Rest mass?", step=Step(lead.contributor))
    thread = Flag.objects.get()
    submit(client, expert, "reply", project, thread.pk, id=FORM, note="Yes")
    home = sentence_split(sentence=sentence, token=6)[1]
    gold = reverse("gold:formula", args=[project.slug, formula.pk])
    link = f'{address("sentence_threads", project, home.pk)}#t{thread.pk}">1 reply'
    assert link in client.get(gold).context["sheet"]["history"]
    page = all_pages(client, expert, home)[1]
    assert "Yes" in page and gold in page
    assert not any("Rest mass?" in page for page in all_pages(client, annotator, home))

    submit(client, expert, "resolve_flag", project, thread.pk)
    assert "1 resolved thread" in client.get(gold).context["sheet"]["history"]
    assert "flagged</span>" not in client.get(reverse("gold:formulae", args=[project.slug])).text


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"id": FORM},
        {"id": "x", "note": "a"},
        *({"id": FORM, "note": n} for n in ("\0", "a" * (MAX_NOTE + 1))),
    ],
)
def test_a_bad_note_is_refused(client, project, lead, fields):
    (ring,) = add_sentences(project, RING)
    for route, pk in (("sentence_threads", ring.pk), ("reply", flag(ring, lead).pk)):
        assert submit(client, lead, route, project, pk, **fields).status_code == 302
    assert Flag.objects.count() == 1


def test_who_may_write(client, project, annotator, expert, outsider):
    thread = flag(add_sentences(project, RING)[0], annotator)
    note = {"id": FORM, "note": "Mine"}
    assert submit(client, expert, "reply", project, thread.pk, **note, resolve="").status_code == 403
    assert submit(client, expert, "reopen_flag", project, thread.pk).status_code == 403
    for home in (project, outsider.memberships.get().project):
        assert submit(client, outsider, "reply", home, thread.pk, **note).status_code == 404
    project_archive(project=project, archived=True)
    submit(client, annotator, "reply", project, thread.pk, **note)
    assert Flag.objects.get() == thread


def test_the_latest_talk_comes_first_in_the_same_queries(client, project, annotator, lead):
    ring, field = add_sentences(project, RING, FIELD)
    counts = []
    for sentences in ([ring], [field, ring, field]):
        for sentence in sentences:
            reply(flag(sentence, annotator), lead, "Seen")
        counts.append(
            (
                queries_of(client, lead, "threads", project),
                queries_of(client, lead, "sentence_threads", project, ring.pk),
            )
        )
    assert counts[0] == counts[1]
    reply(oldest := Flag.objects.earliest("pk"), annotator, "Again")
    assert visit(client, lead, "threads", project).context["rows"][0][0].flag == oldest
