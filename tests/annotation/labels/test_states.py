"""Whatever a team does, in whatever order, each sentence is rightly open, waiting or curated."""

import random
from contextlib import suppress
from importlib import import_module

from django.apps import apps
from django.db import connection

from annotation.corpora.models import Document
from annotation.corpora.selectors import sentences_in_use, sentences_of
from annotation.corpora.services import document_purge, document_set_state
from annotation.labels import services
from annotation.labels.cards import cards_of
from annotation.labels.disputes import dispute_of
from annotation.labels.head import FIRST_PLACE
from annotation.labels.models import QueueItem, Tally
from annotation.labels.offers import open_to, sentences_free, waiting_for
from annotation.labels.selectors import (
    LabelCounts,
    curation_waiting,
    curations_in_use,
    label_counts,
    queue_open,
)
from annotation.labels.services.ordering import head_set
from annotation.text.labels import Labels, Span
from defreview.accounts.services import contributor_named
from defreview.errors import Refusal
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, save
from tests.support.oversight import access_of, team

STEPS = 80
ACTIONS = ["save"] * 5 + ["decide", "reject", "undo", "undo", "split", "join", "ask", "import"]
ACTIONS += ["skip", "skip", "unskip", "exclude", "assign"]


def act(chance, project, document, lead, annotators):
    rows = list(sentences_of(document))
    place = chance.randrange(len(rows))
    row, user = rows[place], chance.choice([lead, *annotators])
    labels = chance.choice([Labels(), Labels((Span(*row.tokens[0], "term"),))])
    seen = {"sentence": row, "version": dispute_of(row).version}
    ruling = {**seen, "lead": lead.contributor, "reason": "Because"}
    match chance.choice(ACTIONS):
        case "save":
            (card,) = cards_of(access_of(user, project), [row.pk])
            save = services.Save(labels, base=card.answer and card.answer.client_id, decides=card.decides)
            revision = services.answer_save(sentence=row, contributor=user.contributor, save=save)
            assert revision.status in ("current", "decision")
        case "decide":
            services.sentence_decide(labels=labels, **ruling)
        case "reject":
            services.answers_reject(**ruling)
        case "undo":
            services.ruling_undo(**seen)
        case "split":
            services.sentence_split(sentence=row, token=len(row.tokens) // 2)
        case "join":
            services.sentences_join(first=rows[place - 1], second=row, contributor=user.contributor)
        case "ask":
            shares = {"overlap_share": chance.choice([50, 100]), "blind_share": 0}
            services.work_set(project=project, answers_per_sentence=chance.randint(1, 3), user=lead, **shares)
        case "skip":
            services.sentence_skip(sentence=row, contributor=user.contributor)
        case "unskip":
            services.skips_return(project=project, contributor=user.contributor)
        case "exclude":
            services.sentence_exclude(sentence=row, excluded=not row.excluded)
        case "assign":
            people = [each.contributor for each in chance.sample(annotators, chance.randint(0, 2))]
            services.documents_assign(project=project, people={document.pk: people})
        case "import":
            author, curated = contributor_named(chance.choice("AB")), chance.random() < 0.2
            services.labels_import(
                project=project, contributor=author, labelled=[(row, labels)], curated=curated
            )


def check_counts_and_offers(project, people):
    """The stored tallies, and the short cuts through the queue, give what reading every row does."""
    curated = [row.annotation.labels["spans"] for row in curations_in_use(project)]
    sizes = (
        sentences_in_use(project).count(),
        len(curated),
        sum(map(bool, curated)),
        queue_open(project).count(),
    )
    assert label_counts(project) == LabelCounts(*sizes)
    for person in people:
        theirs = list(queue_open(project).filter(open_to(person.pk)).values_list("pk", flat=True))
        assert waiting_for(project, person) == len(theirs)
        assert sentences_free(project, person, count=2, held=[], done=[]) == theirs[:2]


def stored_states():
    used = Tally.objects.filter(sentences__gt=0).order_by("pk")
    return list(QueueItem.objects.order_by("pk").values()), list(used.values())


def check_migration():
    before = stored_states()
    QueueItem.objects.update(state="unused")
    Tally.objects.all().delete()
    import_module("annotation.labels.migrations.0004_fill_states").fill_states(apps, connection.cursor())
    assert stored_states() == before


def test_counts_and_offers_follow_documents_in_and_out_of_use(project):
    ann, bob = team(project, "ann", "bob", answers=1)
    first, second, third = (add_sentences(project, f"{RING} {n}", f"{FIELD} {n}") for n in range(3))
    save(first[0], ann, "ring")
    services.sentence_skip(sentence=second[0], contributor=ann.contributor)
    head_set(project=project, places={third[1].pk: (FIRST_PLACE, "random")})
    for rows, state, left in (
        (first, Document.State.ARCHIVED, 4),
        (third, Document.State.ARCHIVED, 2),
        (first, Document.State.READY, 4),
        (second, Document.State.DELETING, 2),
        (third, Document.State.READY, 4),
    ):
        document_set_state(document=rows[0].document, state=state)
        assert label_counts(project).sentences == left
        check_counts_and_offers(project, [ann.contributor, bob.contributor])
        check_migration()
    document_purge(second[0].document)
    assert label_counts(project) == LabelCounts(sentences=4, curated=1, with_definition=1, open=3)


def test_a_sentences_state_follows_from_its_answers_and_rulings(project, lead):
    chance, annotators = random.Random(1), team(project, "ann", "bob")
    document = add_sentences(project, RING, FIELD, THANKS)[0].document
    for step in range(STEPS):
        with suppress(Refusal):
            act(chance, project, document, lead, annotators)
        check_counts_and_offers(project, [annotators[0].contributor])
        if step % 8 == 0:
            check_migration()
        waiting = set(curation_waiting(project))
        for row in sentences_of(document).filter(excluded=False).select_related("queued"):
            dispute, wanted = dispute_of(row), row.queued.answers_wanted
            given = [answer.labels for answer in dispute.answers if not answer.extra]
            assert not any(answer.covers for answer in dispute.answers)
            if curation := dispute.curation:
                assert (row.queued.is_open, row in waiting) == (False, curation.contested)
                assert curation.is_firm or all(labels == curation.annotation.labels for labels in given)
            elif len(given) < wanted:
                # Nobody who has answered is asked again, so no extra answer may lie beside an empty place.
                assert (row.queued.is_open, row in waiting, len(dispute.answers)) == (True, False, len(given))
            else:
                is_lone_import = len(given) == 1 and not dispute.answers[0].contributor.user_id
                assert (row.queued.is_open, row in waiting) == (False, True)
                assert is_lone_import or any(labels != given[0] for labels in given)
