"""Keeping a few processes running. Children import this module before Django is set up."""

import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.utils.module_loading import import_string

from defreview.cli import collect_garbage_seldom
from defreview.jobs.child import follow_parent

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_STARTS = 2
SECONDS_TO_STOP = 8


@dataclass(frozen=True)
class Program:
    """`function` is a dotted path, since its module can only be imported once Django is set up."""

    name: str
    function: str
    arguments: tuple[Any, ...]
    niceness: int = 0


def worker_program(lane: str) -> Program:
    # People wait for the web server, so it comes first where cores are short.
    return Program(f"{lane} worker", "defreview.jobs.worker.serve_lane", (lane,), niceness=10)


def _run(program: Program) -> None:
    follow_parent()
    collect_garbage_seldom()
    if hasattr(os, "nice"):
        os.nice(program.niceness)
    # The lanes and their children share the cores; numerical libraries would each take them all.
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))
    django.setup()
    import_string(program.function)(*program.arguments)


def _start(program: Program) -> tuple[BaseProcess, float]:
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(program,), name=program.name)
    process.start()
    return process, time.monotonic()


def supervise(programs: Sequence[Program], on_started: Callable[[], None]) -> None:
    """Run the programs, restarting any that ends, until SIGINT or SIGTERM comes."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    running = [_start(program) for program in programs]
    try:
        on_started()
        while not signals:
            for index, (process, started) in enumerate(running):
                if (
                    not process.is_alive()
                    and time.monotonic() - started > SECONDS_BETWEEN_STARTS
                    and not signals
                ):
                    logger.warning(
                        "The %s ended with code %s; starting it again", process.name, process.exitcode
                    )
                    running[index] = _start(programs[index])
            time.sleep(0.2)
    finally:
        for process, _ in running:
            process.terminate()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for process, _ in running:
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()
