from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def render_live(request: HttpRequest, template: str, context: Mapping[str, Any]) -> HttpResponse:
    """A page that follows its jobs: jobs/polling.html asks for its `live` partial again and again."""
    return render(request, f"{template}#live" if "HX-Request" in request.headers else template, context)
