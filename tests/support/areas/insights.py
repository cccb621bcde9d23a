from defreview.accounts.models import Role
from defreview.jobs.progress import Progress
from extraction.reports.insights.services import insights_count

A, E, L = Role.values
ROUTES = {(E, L): "insights/ insights/count/"}


def fill(project, lead):
    insights_count(project=project, progress=Progress())
    return {}
