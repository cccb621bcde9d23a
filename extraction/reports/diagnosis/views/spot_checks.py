from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.labels.forms import cleaned
from annotation.labels.selectors import suggester_of
from annotation.text.labels import Labels
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role
from defreview.charts import Bar, ranking_chart
from defreview.exhibits import Exhibit, Linked, report_response
from extraction.reports.diagnosis.models import Spot, SpotCheck
from extraction.reports.diagnosis.spot_checks import SIZE, spot_check_start, spot_checks_of, spot_judge
from extraction.scoring.proportions import wilson_interval

TEMPLATE = "diagnosis/spot_check.html"
PUBLISHED, PUBLISHED_BY = 0.778, "Jin et al. 2013"
PUBLISHED_NOTE = (
    f"{PUBLISHED_BY}, section 4.4, found that {PUBLISHED:.1%} of the sentences that their model extracted "
    "from two years of ACL workshop papers were definitions. The intervals are Wilson's, at 95%."
)
LARGEST_SEED = 2**31 - 1
KEYS = dict(zip(Spot.Verdict, "ymn", strict=True))


class StartForm(forms.Form):
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED)


class VerdictForm(forms.Form):
    spot = forms.IntegerField()
    verdict = forms.ChoiceField(choices=Spot.Verdict, required=False)


def _share(hits: int, judged: int) -> tuple[float | None, ...]:
    return (hits / judged, *wilson_interval(hits, judged)) if judged else (None, None, None)


def _percent(share: float) -> str:
    return f"{share:.1%}"


def _model(check: SpotCheck) -> str:
    return check.model + (f", threshold {check.threshold}%" if check.threshold else "")


@require_safe
@project_view(Role.LEAD)
def spot_checks(request: HttpRequest, access: Access) -> HttpResponse:
    checks: list[Any] = list(spot_checks_of(access.project))
    rows = [
        (
            Linked(str(check), reverse("diagnosis:spot_check", args=[access.project.slug, check.pk])),
            _model(check),
            check.seed,
            f"{check.judged} of {check.size}",
            *_share(check.right + check.mismarked, check.judged),
        )
        for check in checks
    ]
    headings = ("Check", "Model", "Seed", "Judged", "Precision", "From", "To")
    note = f"Precision is the share of the judged sentences that are definitions. {PUBLISHED_NOTE}"
    context = {
        "size": SIZE,
        "seed": min(set(range(len(checks) + 1)) - {check.seed for check in checks}),
        "largest_seed": LARGEST_SEED,
        "suggester": suggester_of(access.project),
        "unfinished": next((check for check in checks if check.judged < check.size), None),
    }
    exhibits = [Exhibit("checks", "Spot checks so far", headings, rows, note)]
    return report_response(
        request, "diagnosis/spot_checks.html", context, title="Spot checks", exhibits=exhibits
    )


@require_POST
@project_view(Role.LEAD)
def start(request: HttpRequest, access: Access) -> HttpResponse:
    seed = cleaned(StartForm, request.POST)["seed"]
    check = spot_check_start(project=access.project, seed=seed, user=access.user)
    return redirect("diagnosis:spot_check", access.project.slug, check.pk)


def _precision(check: Any) -> Exhibit:
    hits = {"Is a definition": check.right + check.mismarked, "Is also marked right": check.right}
    bars = [
        Bar(name, count / check.judged, wilson_interval(count, check.judged))
        for name, count in hits.items()
        if check.judged
    ]
    rows = [(name, count, check.judged, *_share(count, check.judged)) for name, count in hits.items()]
    return Exhibit(
        "precision",
        "Precision",
        ("The sentence", "Count", "Of", "Precision", "From", "To"),
        [*rows, (f"Is a definition, {PUBLISHED_BY}", None, None, PUBLISHED, None, None)],
        f"Drawn with seed {check.seed} from the {check.population:,} unlabelled sentences in which "
        f"{_model(check)} suggested a definition. {PUBLISHED_NOTE}",
        ranking_chart("Precision", [*bars, Bar(PUBLISHED_BY, PUBLISHED)], wording=_percent),
    )


def _verdicts(check: SpotCheck) -> Exhibit:
    rows = []
    for number, spot in enumerate(check.spots.select_related("sentence").order_by("pk"), 1):
        text, spans = spot.sentence.text, Labels.from_json(spot.labels).spans
        terms, definitions = (
            "; ".join(span.text_in(text) for span in spans if span.label == label)
            for label in ("term", "definition")
        )
        if spot.verdict:
            verdict = Linked(spot.get_verdict_display(), f"?spot={spot.pk}")
            rows.append((number, verdict, terms, definitions, text))
    return Exhibit("verdicts", "The verdicts", ("No.", "Verdict", "Term", "Definition", "Sentence"), rows)


def _judging(check: SpotCheck, wanted: str = "") -> dict[str, Any]:
    """The suggestion to judge: the one that is wanted, or else the next, if any."""
    spots = check.spots.select_related("sentence__document").order_by("pk")
    named = spots.filter(pk=wanted).first() if wanted.isdecimal() and len(wanted) < 19 else None
    spot = named or spots.filter(judged_at=None).first()
    context: dict[str, Any] = {
        "check": check,
        "spot": spot,
        "last": check.spots.exclude(judged_at=None).order_by("judged_at", "pk").last(),
        "verdicts": KEYS.items(),
    }
    if spot:
        highlights = label_highlights(Labels.from_json(spot.labels), "suggested")
        number = check.spots.filter(pk__lte=spot.pk).count()
        context |= {"html": sentence_html(spot.sentence.pure(), highlights), "number": number}
    return context


@require_safe
@project_view(Role.LEAD)
def spot_check(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    check = get_object_or_404(spot_checks_of(access.project), pk=pk)
    context = _judging(check, request.GET.get("spot", ""))
    if "HX-Request" in request.headers:
        if not context["spot"]:
            address = reverse("diagnosis:spot_check", args=[access.project.slug, pk])
            return HttpResponse(headers={"HX-Redirect": address})
        return render(request, f"{TEMPLATE}#judging", context)
    exhibits = [_precision(check), _verdicts(check)]
    return report_response(request, TEMPLATE, context, title=f"{check}: {_model(check)}", exhibits=exhibits)


@require_POST
@project_view(Role.LEAD)
def judge(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    check = get_object_or_404(access.project.spot_checks, pk=pk)
    given = cleaned(VerdictForm, request.POST)
    spot = get_object_or_404(check.spots, pk=given["spot"])
    spot_judge(spot=spot, verdict=given["verdict"])
    address = reverse("diagnosis:spot_check", args=[access.project.slug, pk])
    return redirect(address if given["verdict"] else f"{address}?spot={spot.pk}")
