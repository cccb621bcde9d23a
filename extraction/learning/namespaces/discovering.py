"""Discovering a project's namespaces in what its live model suggests."""

from functools import partial

from defreview.accounts.models import Project
from defreview.jobs.child import in_child
from defreview.jobs.progress import Progress
from extraction.identifiers.namespace_discovery import discover
from extraction.learning.linking import documents_link
from extraction.learning.namespaces.models import Origin, Survey
from extraction.learning.namespaces.selectors import notations_of, subjects_of
from extraction.learning.namespaces.services import survey_store
from extraction.learning.parsing import syntax_of

COUNTS = ("documents", "categorised", "clusters", "large_clusters", "large_purity")


def namespaces_discover(*, project: Project, ignore_categories: bool, progress: Progress) -> Survey:
    # A part never makes way, so every document gets its candidates.
    documents_link(project=project, syntax=syntax_of(project, progress), progress=progress.part(0, 0.8))
    notations, model = notations_of(project)
    documents = list(notations)
    discovery = in_child(
        partial(
            discover,
            list(notations.values()),
            subjects=subjects_of(project),
            ignore_categories=ignore_categories,
        ),
        lambda done: progress.update(0.9 + done / 10, "Clustering"),
    )
    survey = Survey(
        project=project,
        origin=Origin.DISCOVERED,
        source=model[:300],
        counts={name: getattr(discovery, name) for name in COUNTS},
        ignores_categories=ignore_categories,
    )
    found = [(namespace, [documents[n] for n in members], ()) for namespace, members in discovery.namespaces]
    return survey_store(survey=survey, found=found, progress=progress)
