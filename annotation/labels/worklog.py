"""The answers that people gave in the editor, each with what became of its suggestion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, Literal

from annotation.corpora.selectors import VISIBLE
from annotation.labels.models import Annotation
from annotation.text.labels import Labels
from defreview.accounts.models import Project

Status = Annotation.Status
# The last two are for a suggestion of "no definition".
Outcome = Literal["accepted", "edited", "rejected", "confirmed", "missed"]
Model = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Verdict:
    model: Model
    outcome: Outcome
    was_shown: bool

    @property
    def agrees(self) -> bool:
        return self.outcome in ("accepted", "confirmed")

    @property
    def had_spans(self) -> bool:
        return self.outcome not in ("confirmed", "missed")


@dataclass(frozen=True, slots=True)
class Work:
    """One person's work on one sentence: the day of their first save, and the seconds of all."""

    person: int
    day: date
    seconds: float
    verdict: Verdict | None


def outcome_of(suggested: Labels, answer: Labels) -> Outcome:
    """An edit keeps some word of a suggested span under the same label."""
    if not suggested.spans:
        return "missed" if answer.spans else "confirmed"
    if suggested.normalised() == answer.normalised():
        return "accepted"
    kept = (
        start < other_end and other_start < end
        for span in suggested.spans
        for other in answer.spans
        if span.label == other.label
        for start, end in span.ranges
        for other_start, other_end in other.ranges
    )
    return "edited" if any(kept) else "rejected"


def _verdict(
    suggestion: Mapping[str, Any] | None, labels: Mapping[str, Any], was_shown: bool
) -> Verdict | None:
    if not suggestion:
        return None
    outcome = outcome_of(Labels.from_json(suggestion["labels"]), Labels.from_json(labels))
    return Verdict((suggestion["model"], suggestion["version"]), outcome, was_shown)


def work_of(project: Project) -> Iterator[Work]:
    """Imports, decisions and edits of labels that were there already are not counted."""
    rows = (
        Annotation.objects.filter(sentence__project=project, sentence__document__state__in=VISIBLE)
        .filter(
            source=Annotation.Source.EDITOR, status__in=(Status.CURRENT, Status.SUPERSEDED, Status.REJECTED)
        )
        .order_by("sentence", "contributor", "pk")
        .values(
            "sentence",
            "contributor",
            "base_client_id",
            "created_at",
            "seconds",
            "labels",
            "suggestion",
            "withheld",
        )
    )
    for (_, person), group in groupby(rows.iterator(), lambda row: (row["sentence"], row["contributor"])):
        saves = list(group)
        first = saves[0]
        if first["base_client_id"] is None:
            # The last save counts, so an Enter that was undone is no acceptance.
            verdict = _verdict(
                first["suggestion"] or first["withheld"], saves[-1]["labels"], bool(first["suggestion"])
            )
            yield Work(person, first["created_at"].date(), sum(row["seconds"] or 0 for row in saves), verdict)
