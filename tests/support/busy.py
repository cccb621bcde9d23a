"""A project in which every screen has something to show."""

from io import BytesIO

from annotation.corpora.models import Flag
from annotation.exchange.batches import Given, batch_preview, batch_upload
from annotation.gold.services import version_create
from annotation.labels.services.guidelines import guidelines_save
from defreview.accounts.models import Role
from defreview.accounts.services import invitation_create
from extraction.learning.services import training_enqueue
from extraction.reports.models import IdentifierOutcome
from extraction.reports.services import evaluation_enqueue
from tests.support.areas import AREAS
from tests.support.cast import make_user
from tests.support.corpus import definition_row, gold_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.gold_article import add_article
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, save
from tests.support.oversight import flag


def fill(project, lead):
    """Return the ids that its routes can take, by the words that come before them. It needs no parser."""
    mistaken = gold_row("Motion", {"p": "momentum", "m": "mass"})
    mistaken["identifiers"][0]["definiens"] = "impulse"
    unmarked = definition_row("ring", "closed set", "Today") | {"spans": [], "links": []}
    add_lines(project, *labelled_rows(20), unmarked, mistaken, gold_row("Heat", {"q": "heat", "t": "time"}))
    text = add_article(project)
    version_create(project=project, name="first", author=lead.contributor)

    project.answers_per_sentence = 2
    project.save()
    ring, field, _ = add_sentences(project, RING, FIELD, THANKS)
    second = make_user("second", project, Role.ANNOTATOR)
    save(ring, lead, "ring", "a set", seconds=4), save(ring, second, "ring", "a set with two operations")
    save(field, lead, "field", "a commutative ring"), save(field, second, "field", "a commutative ring")
    flag(ring, second, "Where does it end?")
    guidelines_save(project=project, author=lead.contributor, markdown="# Rules\n\nMark *terms*.", base=0)
    invitation_create(project=project, roles=[Role.EXPERT], invited_by=lead)

    table = b"Sentence;Year\nA group is a monoid with inverses.;2001\n"
    waiting = batch_upload(
        project=project, files=[Given("groups.csv", BytesIO(table), len(table))], user=lead
    )
    batch_preview(batch=waiting)
    training_enqueue(project=project, task="terms")
    for name in ("crf-single", "pm"):
        evaluation_enqueue(project=project, name=name, folds=2, gold_version="", user=lead)
    run_queued_jobs()

    def ids(rows):
        return list(rows.values_list("pk", flat=True))

    own = {
        "documents/": [ring.document_id, text.row.pk],
        "sentences/": [ring.pk],
        "curate/": [ring.pk],
        "flags/": ids(Flag.objects.all()),
        "gold/formulae/": [text.formulae[0].pk],
        "gold/notation/": [text.row.pk],
        "evaluation/": ids(project.runs),
        "evaluation/synonym/": ids(IdentifierOutcome.objects.filter(kind="fp"))[:1],
        "people/": ids(second.memberships),
        "people/invitations/": ids(project.invitations),
        "jobs/": ids(project.jobs)[:1],
        "import/": [project.batches.earliest("pk").pk, waiting.pk],
        "guidelines/": [1],
        "models/WORD/": [1],
    }
    return own | {words: numbers for area in AREAS for words, numbers in area.fill(project, lead).items()}


def numbers_for(route, ids):
    return ids[route.partition("N")[0]] if "N" in route else [1]
