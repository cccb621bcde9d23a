"""How the labelling goes: its pace, what becomes of suggestions, and what is left."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import fmean, median
from typing import TypeVar

from django.db.models import Count, Sum
from django.utils import timezone

from annotation.labels.models import QueueItem
from annotation.labels.selectors import answers_current, queue_open
from annotation.labels.sway import Sway, sway_of
from annotation.labels.worklog import Model, Outcome, Verdict, Work, work_of
from defreview.accounts.models import Contributor, Project

RECENT_DAYS = 14
# More is a break, and not work on the sentence.
LONGEST_SECONDS = 300

Key = TypeVar("Key")


@dataclass(frozen=True)
class Effort:
    """Of a day, a person or the whole team."""

    work: Sequence[Work] = ()

    @property
    def sentences(self) -> int:
        return len(self.work)

    @cached_property
    def times(self) -> list[float]:
        """Answers given in bulk took no time of their own."""
        return [min(each.seconds, LONGEST_SECONDS) for each in self.work if each.seconds]

    @property
    def median_seconds(self) -> float | None:
        return median(self.times) if self.times else None

    @property
    def hours(self) -> float:
        return sum(self.times) / 3600

    @property
    def last_day(self) -> date:
        return max(each.day for each in self.work)

    @cached_property
    def reception(self) -> "Reception":
        return Reception.of(each.verdict for each in self.work if each.verdict)


@dataclass(frozen=True)
class Reception:
    """What became of the suggestions that were shown."""

    counts: Counter[Outcome]

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Reception":
        return cls(Counter(verdict.outcome for verdict in verdicts if verdict.was_shown))

    @property
    def with_spans(self) -> int:
        return self.counts.total() - self.without_spans

    @property
    def without_spans(self) -> int:
        return self.counts["confirmed"] + self.counts["missed"]


@dataclass(frozen=True)
class Left:
    """The estimates are None where nothing has been timed, or done lately."""

    sentences: int
    answers: int
    hours: float | None
    a_day: float
    days: int | None


@dataclass(frozen=True)
class TeamProgress:
    project: Project

    @cached_property
    def whole(self) -> Effort:
        return Effort(list(work_of(self.project)))

    def _by(self, key: Callable[[Work], Key]) -> dict[Key, Effort]:
        groups: dict[Key, list[Work]] = defaultdict(list)
        for each in self.whole.work:
            groups[key(each)].append(each)
        return {name: Effort(work) for name, work in groups.items()}

    @cached_property
    def days(self) -> dict[date, Effort]:
        """Those on which somebody answered, in order."""
        return dict(sorted(self._by(lambda each: each.day).items()))

    def last_days(self, count: int) -> dict[date, Effort]:
        """Up to today, the idle ones too."""
        days = (timezone.now().date() - timedelta(days=back) for back in reversed(range(count)))
        return {day: self.days.get(day, Effort()) for day in days}

    @cached_property
    def people(self) -> list[tuple[str, Effort]]:
        """The busiest first."""
        efforts = self._by(lambda each: each.person)
        named = [(person.name, efforts[person.pk]) for person in Contributor.objects.filter(pk__in=efforts)]
        return sorted(named, key=lambda row: (-row[1].sentences, row[0]))

    @cached_property
    def models(self) -> list[tuple[Model, Reception]]:
        """The newest version first."""
        efforts = self._by(
            lambda each: each.verdict.model if each.verdict and each.verdict.was_shown else None
        )
        rows = [(model, effort.reception) for model, effort in efforts.items() if model]
        return sorted(rows, key=lambda row: (-row[0][1], row[0][0]))

    @cached_property
    def sways(self) -> dict[str, Sway]:
        verdicts = [each.verdict for each in self.whole.work if each.verdict]
        kinds = {
            "All suggestions": sway_of(verdicts),
            "A term or definition": sway_of(each for each in verdicts if each.had_spans),
            "No definition": sway_of(each for each in verdicts if not each.had_spans),
        }
        return {kind: sway for kind, sway in kinds.items() if sway}

    @cached_property
    def left(self) -> Left:
        queue = queue_open(self.project).aggregate(count=Count("pk"), wanted=Sum("answers_wanted", default=0))
        begun_items = self.project.queue.filter(state=QueueItem.State.BEGUN)
        given = answers_current().filter(extra=False, sentence__in=begun_items.values("pk"))
        answers = queue["wanted"] - given.count()
        begun = min(self.days, default=date.max)
        recent = [effort.sentences for day, effort in self.last_days(RECENT_DAYS).items() if day >= begun]
        a_day = fmean(recent or [0])
        return Left(
            sentences=queue["count"],
            answers=answers,
            hours=answers * fmean(self.whole.times) / 3600 if self.whole.times else None,
            a_day=a_day,
            days=math.ceil(answers / a_day) if a_day else None,
        )
