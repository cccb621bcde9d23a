from dataclasses import astuple

import pytest

from extraction.scoring.calibration import Calibration


@pytest.mark.parametrize(
    ("probabilities", "happened", "expected"),
    [
        ([1, 0], [True, False], (0, 0)),
        ([1, 0], [False, True], (1, 1)),
        ([0.25] * 4, [True, False, False, False], (0.1875, 0)),
        # Too sure in one bin and too unsure in another: the gaps do not cancel.
        ([0.9, 0.9, 0.1, 0.1], [True, False, True, False], (0.41, 0.4)),
        ([], [], (0, 0)),
    ],
)
def test_brier_score_and_expected_error(probabilities, happened, expected):
    assert astuple(Calibration.of(probabilities, happened)) == pytest.approx(expected)
