"""How much more often people agree with a suggestion that they see than with one that is withheld."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist, fmean

from annotation.labels.worklog import Model, Verdict

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Sway:
    """Counts of answers, the shares that equal the suggestion, and a 95% interval for their difference."""

    shown: int
    withheld: int
    agreed_shown: float
    agreed_withheld: float
    low: float
    high: float

    @property
    def difference(self) -> float:
        return self.agreed_shown - self.agreed_withheld


def _margins(share: float, count: float) -> tuple[float, float]:
    """How far Wilson's interval reaches below and above the share."""
    centre = (share * count + Z**2 / 2) / (count + Z**2)
    reach = Z * math.sqrt(max(0, share * (1 - share)) * count + Z**2 / 4) / (count + Z**2)
    return share - centre + reach, centre + reach - share


def sway_of(verdicts: Iterable[Verdict]) -> Sway | None:
    """None until one model version has answers of both kinds. The interval is Newcombe's.

    People agree more with a better model, so each version weighs the same on both sides: by its share of the
    withheld answers.
    """
    shown: dict[Model, list[bool]] = defaultdict(list)
    withheld: dict[Model, list[bool]] = defaultdict(list)
    for verdict in verdicts:
        (shown if verdict.was_shown else withheld)[verdict.model].append(verdict.agrees)
    models = [model for model in withheld if model in shown]
    if not models:
        return None
    bare = [agrees for model in models for agrees in withheld[model]]
    strata = [(len(withheld[model]) / len(bare), shown[model]) for model in models]
    with_it, without = sum(weight * fmean(answers) for weight, answers in strata), fmean(bare)
    effective_count = 1 / sum(weight**2 / len(answers) for weight, answers in strata)
    (below, above), (bare_below, bare_above) = (
        _margins(with_it, effective_count),
        _margins(without, len(bare)),
    )
    return Sway(
        shown=sum(len(answers) for _, answers in strata),
        withheld=len(bare),
        agreed_shown=with_it,
        agreed_withheld=without,
        low=with_it - without - math.hypot(below, bare_above),
        high=with_it - without + math.hypot(above, bare_below),
    )
