from defreview.accounts.models import Role
from extraction.reports.glossary import services
from extraction.reports.glossary.models import Entry
from tests.support.jobs import run_queued_jobs

A, E, L = Role.values
ROUTES = {
    (A, E, L): "glossary/ glossary/N/ glossary/decisions/ glossary/status/N/ notation/ notation/N/",
    (E, L): "glossary/N/decide/ glossary/N/others/ glossary/N/items/ glossary/decisions/N/undo/",
}


def fill(project, lead):
    job = services.glossary_request(project=project)
    run_queued_jobs(only=job.kind)
    ring = Entry.objects.get(project=project, key="ring")
    decision = services.definition_prefer(pair=ring.pairs.earliest("rank"), author=lead.contributor)
    return {
        "glossary/": [ring.pk],
        "glossary/decisions/": [decision.pk],
        "glossary/status/": [job.pk],
        "notation/": [project.documents.get(title="Motion").pk],
    }
