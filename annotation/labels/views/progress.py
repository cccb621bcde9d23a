from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.dateformat import format as format_date
from django.views.decorators.http import require_safe

from annotation.labels.progress import RECENT_DAYS, Effort, Reception, TeamProgress
from annotation.labels.selectors import curation_waiting_count
from annotation.labels.worklog import Outcome
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.charts import Series, bar_chart, line_chart
from defreview.downloads import Cell, csv_download

DAYS_DRAWN = 30
OUTCOMES = get_args(Outcome)
EFFORT = ("sentences", "median_seconds", "hours", *OUTCOMES)
SWAY = ("shown", "agreed_shown", "withheld", "agreed_withheld", "difference", "low", "high")

Rows = Iterator[list[Cell]]


def _counts(reception: Reception) -> list[Cell]:
    return [reception.counts[outcome] for outcome in OUTCOMES]


def _effort(name: str, effort: Effort) -> list[Cell]:
    return [name, effort.sentences, effort.median_seconds, effort.hours, *_counts(effort.reception)]


def _days(team: TeamProgress) -> Rows:
    return (_effort(day.isoformat(), effort) for day, effort in team.days.items())


def _people(team: TeamProgress) -> Rows:
    return (_effort(*row) for row in team.people)


def _models(team: TeamProgress) -> Rows:
    return ([*model, *_counts(reception)] for model, reception in team.models)


def _sways(team: TeamProgress) -> Rows:
    return ([kind, *(getattr(sway, name) for name in SWAY)] for kind, sway in team.sways.items())


TABLES: dict[str, tuple[Sequence[str], Callable[[TeamProgress], Rows]]] = {
    "days": (("day", *EFFORT), _days),
    "people": (("person", *EFFORT), _people),
    "suggestions": (("model", "version", *OUTCOMES), _models),
    "sway": (("suggested", *SWAY), _sways),
}


@require_safe
@project_view(Role.LEAD)
def progress(request: HttpRequest, access: Access) -> HttpResponse:
    team = TeamProgress(access.project)
    days = team.last_days(DAYS_DRAWN)
    labels = [format_date(day, "j M") for day in days]
    sentences = Series("sentences", [effort.sentences for effort in days.values()])
    seconds = Series("median seconds", [effort.median_seconds for effort in days.values()])
    period = f"over the last {DAYS_DRAWN} days. The CSV file has the figures."
    context = {
        "team": team,
        "waiting": curation_waiting_count(access.project),
        "recent_days": RECENT_DAYS,
        "sentences_chart": bar_chart(f"Sentences a day, {period}", labels, [sentences]),
        "seconds_chart": line_chart(f"Median seconds a sentence, {period}", labels, [seconds]),
    }
    return render(request, "labels/progress.html", context)


@require_safe
@project_view(Role.LEAD)
def table(request: HttpRequest, access: Access, name: str) -> HttpResponse:
    if name not in TABLES:
        raise Http404
    header, rows = TABLES[name]
    return csv_download(f"{access.project.slug}-{name}", header, rows(TeamProgress(access.project)))
