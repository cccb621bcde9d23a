"""Pure computation in a child process.

Training holds the interpreter's lock and can crash it. In a child it can be cancelled, and the worker
lives on to renew its lease. This module imports no Django, since the child imports it.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from defreview.errors import Refusal

Result = TypeVar("Result")
Report = Callable[[float], None]
SECONDS_BETWEEN_REPORTS = 0.5
# A worker has threads, so it cannot be forked.
START_METHOD = "spawn"


class ComputationRefused(Refusal):
    """The computation found its input wanting."""


def follow_parent() -> None:
    """In a child process: leave Ctrl-C to the parent, and die with it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _work(pipe: Connection, refusals: tuple[type[Exception], ...]) -> None:
    follow_parent()
    try:
        compute = pipe.recv()
        pipe.send(("result", compute(progress=lambda fraction: pipe.send(("progress", fraction)))))
    except refusals as error:
        pipe.send(("refusal", str(error)))
    except OSError as error:
        # As it is, so that a full disk is known for one.
        error.add_note(traceback.format_exc())
        pipe.send(("system", error))
    except Exception:
        pipe.send(("crash", traceback.format_exc()))


def in_child(
    compute: Callable[..., Result], report: Report, refusals: tuple[type[Exception], ...] = ()
) -> Result:
    """Return `compute(progress=…)`. An exception from `report`, which is called regularly, kills the child.

    Exceptions of the classes in `refusals` come back as ComputationRefused, with the same message.
    """
    context = multiprocessing.get_context(START_METHOD)
    ours, theirs = context.Pipe()
    child = context.Process(target=_work, args=(theirs, refusals), daemon=True)  # type: ignore[attr-defined]
    child.start()
    theirs.close()
    fraction = 0.0
    try:
        ours.send(compute)
        while True:
            report(fraction)
            if not ours.poll(SECONDS_BETWEEN_REPORTS):
                continue
            match ours.recv():
                case "progress", value:
                    fraction = value
                case "result", value:
                    result: Result = value
                    return result
                case "refusal", message:
                    raise ComputationRefused(message)
                case "system", error:
                    raise error
                case _, details:
                    error = RuntimeError(details.strip().splitlines()[-1])
                    error.add_note(details)
                    raise error
    except (EOFError, ConnectionError):
        child.join()
        raise Refusal(
            f"The computation died (exit code {child.exitcode}). The machine may have run out of memory."
        ) from None
    finally:
        child.kill()
        child.join()
        ours.close()
