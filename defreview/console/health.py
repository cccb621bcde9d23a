"""What a load balancer or a monitor may know without signing in."""

import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from defreview.jobs.models import Lane
from defreview.jobs.selectors import lanes_unserved

logger = logging.getLogger(__name__)


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """People can label while no worker runs, so only the database decides the status."""
    try:
        unserved = lanes_unserved()
    except Error as error:
        logger.error("The database does not answer: %s", error)
        return JsonResponse({"status": "down"}, status=503)
    return JsonResponse({"status": "ok", "workers": {lane: lane not in unserved for lane in Lane.values}})
