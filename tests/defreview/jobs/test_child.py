import os
from functools import partial

import pytest

from defreview.errors import Refusal
from defreview.jobs.child import ComputationRefused, in_child
from defreview.jobs.progress import Stopped
from tests.support import computations


def test_the_result_and_the_progress_come_back():
    reports = []
    assert in_child(partial(computations.double, 21), reports.append) == 42
    assert reports[-1] == 0.5


@pytest.mark.parametrize(
    ("compute", "refusals", "error", "message"),
    [
        (computations.refuse, (LookupError,), ComputationRefused, r"^Too little\.$"),
        (computations.refuse, (), RuntimeError, "LookupError: Too little"),
        (computations.die, (), Refusal, "exit code 7"),
    ],
)
def test_failures_come_back_as_messages(compute, refusals, error, message):
    with pytest.raises(error, match=message):
        in_child(compute, lambda fraction: None, refusals)


def test_stopping_kills_the_child(tmp_path):
    def stop_once_begun(fraction):
        if fraction:
            raise Stopped

    with pytest.raises(Stopped):
        in_child(partial(computations.never_end, tmp_path / "pid"), stop_once_begun)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
