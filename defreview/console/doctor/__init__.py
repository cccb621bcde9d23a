"""What `defreview doctor` looks at. No check changes anything."""

from collections.abc import Callable, Iterable, Iterator

from django.db import DatabaseError

from defreview.console.doctor import machine, site
from defreview.console.doctor.findings import Finding, Level, fault, note
from defreview.errors import Refusal

Check = Callable[[], Iterable[Finding]]

ALWAYS: dict[str, Check] = {
    "Data folder": machine.data_folder,
    "Disk space": machine.disk_space,
    "Storage": machine.storage,
    "Queue": machine.queue,
    "Settings": machine.deployment,
}
# The second is made only if the first finds nothing wrong, and the rest only if neither does.
GATES: dict[str, Check] = {"Database": site.database, "Migrations": site.migrations}
READING_ROWS: dict[str, Check] = {
    "Workers": site.workers,
    "Jobs": site.jobs,
    "Parser": site.parsers,
    "Files": site.files,
}


def _findings(check: Check) -> Iterator[Finding]:
    try:
        yield from check()
    except Refusal as error:
        yield fault(str(error))
    except (DatabaseError, OSError) as error:
        yield fault(f"It could not be checked: {error}", "Mend that, and run this again.")


def examine() -> Iterator[tuple[str, Finding]]:
    """Each finding, with its topic."""
    for topic, check in ALWAYS.items():
        yield from ((topic, finding) for finding in _findings(check))
    is_readable = True
    for topic, check in (GATES | READING_ROWS).items():
        findings = list(_findings(check)) if is_readable else [note("Not checked, for the reason above.")]
        if topic in GATES and any(finding.level is not Level.OK for finding in findings):
            is_readable = False
        yield from ((topic, finding) for finding in findings)
