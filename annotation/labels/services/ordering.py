"""Writing the head of the queue."""

from collections.abc import Mapping

from django.db import transaction

from annotation.corpora.services import batches
from annotation.labels.head import head_of, is_served
from annotation.labels.models import QueueItem
from defreview.accounts.models import Project
from defreview.accounts.services import project_lock

# A priority and a reason.
Place = tuple[float, str]
NO_PLACE: Place = (0, Project.Order.DOCUMENT)


def head_set(*, project: Project, places: Mapping[int, Place]) -> None:
    """Give these sentences their places, and take the rest of the head back into document order."""
    rows = head_of(project).values_list("pk", "priority", "reason")
    before = {pk: (priority, reason) for pk, priority, reason in rows}
    after = {**places, **dict.fromkeys(before.keys() - places.keys(), NO_PLACE)}
    for batch in batches([pk for pk, place in after.items() if before.get(pk) != place]):
        with transaction.atomic():
            project_lock(project.pk)
            # Somebody may have been handed one since the order was worked out.
            movable = QueueItem.objects.filter(~is_served(), pk__in=batch, is_open=True)
            items = list(movable.only("pk"))
            for item in items:
                item.priority, item.reason = after[item.pk]
            QueueItem.objects.bulk_update(items, ["priority", "reason"])
