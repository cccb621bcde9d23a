"""Time a project's insights: the count, and each page of the suggestions beside the list of documents.

    DEFREVIEW_HOME=FOLDER python benchmarks/insights.py PROJECT

No server may be running on FOLDER. Whatever this writes to it is rolled back.
"""

import os
import sys
from functools import partial

import django
from glossary import timed


def measure(name):
    from django.test import Client

    from defreview.accounts.models import User
    from defreview.accounts.selectors import project_named
    from defreview.jobs.progress import Progress
    from extraction.reports.insights.catalogue import INSIGHTS
    from extraction.reports.insights.services import insights_count

    project, client = project_named(name), Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("insights-benchmark"))

    def fetch(address):
        assert client.get(f"/p/{project.slug}/{address}").status_code == 200

    print(f"{'':<44}{'seconds':>9}{'own CPU':>9}")
    timed("count", partial(insights_count, project=project, progress=Progress()), 1)
    timed("documents/", partial(fetch, "documents/"))
    queries = [f"show={insight}" for insight in INSIGHTS]
    for query in (*queries, "show=trends&terms=HMM,MEMM,CRF,SVM", "download=report.html"):
        timed(query, partial(fetch, f"insights/?of=suggested&{query}"))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "defreview.settings"
    django.setup()
    from django.db import transaction

    with transaction.atomic():
        measure(sys.argv[1])
        transaction.set_rollback(True)
