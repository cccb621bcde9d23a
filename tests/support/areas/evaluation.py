from defreview.accounts.models import Role
from extraction.reports.curves import Point

A, E, L = Role.values
ROUTES = {
    (E, L): """
        evaluation/papers/ evaluation/papers/start/ evaluation/curves/ evaluation/curves/start/
        evaluation/compare/""",
}


def fill(project, lead):
    """A second run to compare the latest with, and a curve. Measuring them would take seconds."""
    run = project.runs.exclude(scores={}).filter(task="identifiers").latest("pk")
    outcomes = list(run.identifier_outcomes.all())
    run.pk = None
    run.save()
    for outcome in outcomes:
        outcome.pk, outcome.run = None, run
        outcome.kind = "tp" if outcome.kind == "fp" else outcome.kind
        outcome.save()
    points = [Point(10, 0.4, (0.3, 0.5)), Point(20, 0.5, (0.4, 0.6), 0.1, (0.05, 0.15))]
    project.learning_curves.create(
        task="terms", model="crf", folds=5, seed=0, position=0, points=list(map(vars, points))
    )
    return {}
