import pytest

from extraction.scoring.intervals import f1_interval, macro_f1_interval

MIXED = [(1, 0, 0), (0, 1, 1)]


def test_the_interval_matches_the_binomial_one():
    # With these groups F1 is the share of right ones: 0.5 ± 1.96 × √(0.25 / 400).
    assert f1_interval(MIXED * 200, seed=0) == pytest.approx((0.451, 0.549), abs=0.008)


def test_whole_groups_are_resampled():
    assert f1_interval([(200, 0, 0), (0, 200, 200)], seed=0) == (0, 1)


def test_the_seed_fixes_the_interval():
    counts = [(n % 5, n % 3, n % 7) for n in range(30)]
    assert f1_interval(counts, 1) == f1_interval(counts, 1) != f1_interval(counts, 2)


@pytest.mark.parametrize("counts", [[], [(3, 1, 1)]])
def test_under_two_groups_nothing_is_known(counts):
    assert f1_interval(counts, seed=0) == (0, 1)


def test_the_classes_of_a_group_are_drawn_together():
    assert macro_f1_interval([MIXED * 10, MIXED[::-1] * 10], seed=0) == pytest.approx((0.5, 0.5))
