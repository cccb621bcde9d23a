"""What Linux knows of a running server's processes."""

import os
from contextlib import suppress
from pathlib import Path


def _fields(pid: int | str) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def children_of(pid: int) -> list[int]:
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        # It may have ended meanwhile.
        with suppress(OSError):
            if int(_fields(process.name)[1]) == pid:
                children.append(int(process.name))
    return children


def processor_seconds(pid: int) -> float:
    """Of the process and all its descendants, in user and in system mode."""
    try:
        own = sum(map(int, _fields(pid)[11:15])) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0
    return own + sum(map(processor_seconds, children_of(pid)))
