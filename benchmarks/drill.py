"""The fault drill: 20 clients label while each server is killed and started again, and the disk fills.

    python benchmarks/drill.py                # SQLite
    python benchmarks/drill.py --postgresql   # PostgreSQL and Redis, which must be installed

It starts its own servers on loopback. Their disk is a small tmpfs that no other process sees, so it needs
Linux and `unshare`. It exits with 1 if anything was lost, and then leaves the servers' logs.
"""

import argparse
import ctypes
import os
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp

from drill_servers import own_site

DISK_MEGABYTES = 300
LEASE_SECONDS = 4
COMPLAINTS_SHOWN = 20
DETACH = 2
IN_OWN_MOUNTS = "DRILL_IN_OWN_MOUNTS"


def get_own_mounts() -> None:
    """Start again in a mount namespace, whose mounts vanish with it however the drill ends."""
    if not os.environ.get(IN_OWN_MOUNTS):
        as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        command = ["unshare", "--mount", *as_user, sys.executable, *sys.argv]
        os.execvpe(command[0], command, os.environ | {IN_OWN_MOUNTS: "1"})


def drill(disk: Path, logs: Path, *, on_postgresql: bool, slowness: int) -> list[str]:
    (disk / "tmp").mkdir()
    settings = {"DEFREVIEW_PARSER": "none", "DEFREVIEW_LEASE_SECONDS": str(LEASE_SECONDS + 2 * slowness)}
    with own_site(disk, logs, on_postgresql=on_postgresql, TMPDIR=str(disk / "tmp"), **settings) as servers:
        # They import Django's models, which need the site.
        from drill_checks import complaints_about
        from drill_faults import Drill

        from defreview.jobs.models import Job

        course = Drill(disk, logs, servers, slowness)
        try:
            course.run()
        except TimeoutError as error:
            return [str(error), *(f"{job.status}: {job}" for job in Job.objects.exclude(status="done"))]
        seen = course.testimony()
        course.say(
            f"done: {len(seen.imports)} imports, {Job.objects.count()} jobs, {len(seen.models)} live models; "
            f"{seen.replies[0]} requests got no reply and {seen.replies[503]} were put off"
        )
        return complaints_about(seen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument(
        "--slow", type=int, default=1, metavar="N", help="label N times as slowly, on a busy machine"
    )
    options = parser.parse_args()
    get_own_mounts()
    logs, libc = Path(mkdtemp(prefix="defreview-drill-")), ctypes.CDLL(None, use_errno=True)
    logs.chmod(0o755)
    (disk := logs / "disk").mkdir()
    if libc.mount(b"drill", bytes(disk), b"tmpfs", 0, f"size={DISK_MEGABYTES}m".encode()):
        sys.exit(f"The drill's disk cannot be mounted: {os.strerror(ctypes.get_errno())}.")
    if complaints := drill(disk, logs, on_postgresql=options.postgresql, slowness=options.slow):
        sys.exit("\n".join([*complaints[:COMPLAINTS_SHOWN], f"Failed. The logs are in {logs}."]))
    libc.umount2(bytes(disk), DETACH)
    shutil.rmtree(logs)
    print("Passed, and every check failed on data that was spoilt for it.")


if __name__ == "__main__":
    main()
