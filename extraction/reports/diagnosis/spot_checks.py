"""Drawing suggestions on unlabelled text for a lead to judge."""

import random
from itertools import islice

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotation.corpora.services import batches
from annotation.labels.models import Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.selectors import queue_open, sentences_to_suggest, suggester_of
from defreview.accounts.models import Project, User
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from extraction.learning.thresholds import threshold_of
from extraction.reports.diagnosis.models import Spot, SpotCheck

SIZE = 100


def spot_checks_of(project: Project) -> QuerySet[SpotCheck]:
    """Newest first, each with its `size`, how many are `judged`, and a count for each verdict."""
    counts = {name: Count("spots", filter=Q(spots__verdict=name)) for name in Spot.Verdict.values}
    judged = Count("spots", filter=Q(spots__judged_at__isnull=False))
    return project.spot_checks.annotate(size=Count("spots"), judged=judged, **counts).order_by("-pk")


def _drawn(project: Project, population: list[int], seed: int) -> list[Suggestion]:
    """The sentences that are to be labelled without a suggestion stay out. Their share is random too."""
    shuffled = random.Random(seed).sample(population, len(population))
    rows = Suggestion.objects.select_related("sentence")
    found = (row for batch in batches(shuffled, SIZE) for row in map(rows.in_bulk(batch).get, batch) if row)
    return list(islice((row for row in found if not is_bare(project, row.sentence.text)), SIZE))


def spot_check_start(*, project: Project, seed: int, user: User) -> SpotCheck:
    """The same suggestions and seed give the check that is there already."""
    suggester = suggester_of(project)
    if sentences_to_suggest(project, stamp=suggester.stamp, limit=1):
        raise Refusal(
            f"{suggester} has not been through all the open sentences yet, so a sample would favour the "
            "head of the queue. Start when it has."
        )
    marked = queue_open(project).filter(
        sentence__suggestion__stamp=suggester.stamp, sentence__suggestion__labels__spans__0__isnull=False
    )
    population = list(marked.order_by("document", "start").values_list("pk", flat=True))
    if not (drawn := _drawn(project, population, seed)):
        raise Refusal(f"{suggester} suggests no definition in the unlabelled sentences. Add more documents.")
    with transaction.atomic():
        project_lock(project.pk)
        if suggester_of(project).stamp != suggester.stamp:
            raise Refusal("The model changed just now. Start when it has been through the open sentences.")
        fields = {
            "model": str(suggester),
            "threshold": threshold_of(project) if suggester.version else None,
            "population": len(population),
            "started_by": user,
        }
        check, is_new = project.spot_checks.get_or_create(stamp=suggester.stamp, seed=seed, defaults=fields)
        if is_new:
            Spot.objects.bulk_create(
                Spot(spot_check=check, sentence=row.sentence, labels=row.labels, confidence=row.confidence)
                for row in drawn
            )
    return check


def spot_judge(*, spot: Spot, verdict: str) -> None:
    """With no verdict, the last is taken back."""
    judged_at = timezone.now() if verdict else None
    Spot.objects.filter(pk=spot.pk).update(verdict=verdict, judged_at=judged_at)
