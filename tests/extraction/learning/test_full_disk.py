"""Training in a child whose files cannot grow, as on a full disk."""

from functools import partial

import pytest

from defreview.jobs.child import in_child
from tests.support.computations import train_with_little_room


def test_a_chain_that_was_not_written_whole_is_no_result():
    with pytest.raises(OSError, match="File too large"):
        in_child(partial(train_with_little_room, lacking=10), lambda fraction: None)
