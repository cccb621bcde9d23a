"""A learning curve as a chart, a table and a plain statement."""

from defreview.charts import Curve, curve_chart
from defreview.exhibits import Exhibit
from extraction.learning.models import Task
from extraction.reports.curves import WORTHWHILE, Point, verdict
from extraction.reports.models import LearningCurve
from extraction.reports.summaries import dashed


def _points(curve: LearningCurve) -> list[Point]:
    return [Point(**point) for point in curve.points]


def conclusion(curve: LearningCurve) -> str:
    return verdict(_points(curve)[-1])


def curve_exhibit(curve: LearningCurve) -> Exhibit:
    points = _points(curve)
    *_, half, last = points
    is_terms = curve.task == Task.TERMS
    unit, measure = ("sentences", "macro F1") if is_terms else ("identifiers", "strict F1")
    across, up = f"Labelled {unit} to train on", measure[0].upper() + measure[1:]
    low, high = last.gain_interval or (-1, 1)
    line = Curve(curve.model, [(each.labels, each.f1) for each in points], [each.interval for each in points])
    return Exhibit(
        curve.model,
        f"{curve.model}: {conclusion(curve)}",
        [across, up, "95% interval", "Gain from doubling", "At least", "At most"],
        [
            [each.labels, each.f1, dashed(each.interval), each.gain, *(each.gain_interval or (None, None))]
            for each in points
        ],
        f"Going from {half.labels:,} to {last.labels:,} {unit} changed {measure} by {last.gain:+.3f} "
        f"(paired 95% interval {low:+.3f} to {high:+.3f}). The next doubling seldom gains more, "
        f"and under {WORTHWHILE} counts as not worth the work. {curve.folds} folds, seed {curve.seed}, "
        f"parser {curve.parser}, feature version {curve.feature_version}.",
        curve_chart(f"Learning curve of {curve.model}", [line], across=across, up=up),
    )
