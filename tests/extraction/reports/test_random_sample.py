from defreview.jobs.progress import Progress
from extraction.reports.selectors import random_sample
from extraction.reports.services import model_evaluate
from tests.support.labelling import THANKS, add_sentences, save


def test_the_drawn_sentences_are_scored_apart_as_they_were_at_the_run(
    client, project, annotator, lead, settings
):
    settings.PARSER = "none"
    found, missed, thanks = add_sentences(
        project, "A ring is defined as a closed set of points.", "Field ~ any map.", THANKS
    )

    def evaluate():
        return model_evaluate(project=project, name="rules", folds=2, progress=Progress())

    save(missed, annotator, "Field", "any map", queue_reason="uncertain")
    save(thanks, annotator, queue_reason="uncertain")
    assert random_sample(evaluate()) is None

    answer = save(found, annotator, queue_reason="random")
    save(found, lead, "ring", "a closed set of points", base=answer, decides=True)
    run = evaluate()
    save(missed, lead, queue_reason="random")
    client.force_login(lead)
    page = client.get(f"/p/algebra/evaluation/{run.pk}/")
    sample = page.context["sample"]
    assert (sample.size, sample.scores["sentence"]["recall"], run.scores["sentence"]["recall"]) == (1, 1, 0.5)
    assert "Drawn at random" in page.text
