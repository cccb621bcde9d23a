from annotation.labels.disputes import dispute_of
from annotation.labels.services import answers_reject, sentence_split
from defreview.accounts.models import Role
from extraction.reports.models import Run
from tests.support.cast import make_user
from tests.support.commands import command
from tests.support.corpus import labelled_rows
from tests.support.documents import add_lines


def test_a_run_shows_no_labels_of_a_sentence_to_someone_who_is_asked_for_it_again(
    client, project, lead, expert, settings
):
    settings.PARSER = "none"
    add_lines(project, *labelled_rows(10))
    command("evaluate", project.slug, "--model", "rules", "--folds", 2)

    def listed(user):
        client.force_login(user)
        page = client.get(f"/p/algebra/evaluation/{Run.objects.get().pk}/", {"show": "sentence-fn"})
        return [item.outcome.sentence for item in page.context["items"]], "may still be asked" in page.text

    both = make_user("both", project, Role.ANNOTATOR, Role.EXPERT)
    missed, _ = listed(both)
    for row in missed[:2]:
        answers_reject(sentence=row, lead=lead.contributor, reason="Again", version=dispute_of(row).version)
    sentence_split(sentence=missed[1], token=2)
    assert (listed(both), listed(expert)) == ((missed[2:], True), (missed, False))
