"""How far a share that was counted in a random sample can be trusted."""

import math
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(hits: int, size: int) -> tuple[float, float]:
    """The 95% score interval of Wilson (1927), for a sample that is not empty."""
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (size - hits) / size + _Z**2 / 4)
    return max((centre - reach) / (size + _Z**2), 0.0), min((centre + reach) / (size + _Z**2), 1.0)
