"""Time a restart to the first page, and weigh the web process after every screen has been used. Linux only.

    python benchmarks/restart.py FOLDER PROJECT... [--restarts 5]

FOLDER is a copy of a data folder: an admin is added, and the workers take up its queued jobs. The first
page is the Label screen of the first project. The screens are all that an address or a link leads to,
downloads included; each is named on stderr.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urljoin, urlsplit

import django
import httpx
import lxml.html
from drill_servers import DEFREVIEW, free_port

VISITS_PER_SCREEN = 2


def admin_cookies():
    from django.conf import settings
    from django.test import Client

    from defreview.accounts.models import User
    from defreview.accounts.services import contributor_of
    from defreview.jobs.commands import migrate_as_needed

    migrate_as_needed()
    admin, _ = User.objects.get_or_create(username="benchmark", defaults={"is_superuser": True})
    contributor_of(admin)
    client = Client()
    client.force_login(admin)
    return {settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value}


def addresses_without_ids(slug, patterns=None, prefix="/"):
    from django.urls import URLResolver, get_resolver

    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        address = prefix + str(pattern.pattern).replace("<slug:slug>", slug)
        if isinstance(pattern, URLResolver):
            yield from addresses_without_ids(slug, pattern.url_patterns, address)
        elif "<" not in address:
            yield address


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid, measure="VmRSS"):
    return int(re.search(rf"{measure}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 10**6


def web_process(supervisor):
    """The first program that it started."""
    children = Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split()
    return next(pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes())


@contextmanager
def started(client, page):
    """Yields the web process, the seconds until the page came, and the CPU seconds that it waited for."""
    began = time.monotonic()
    command = [*DEFREVIEW, "serve", "--port", str(client.base_url.port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                if server.poll() is not None:
                    sys.exit("The server ended.")
                with suppress(httpx.ConnectError):
                    client.get(page).raise_for_status()
                    break
                time.sleep(0.02)
            seconds, web = time.monotonic() - began, web_process(server.pid)
            yield web, seconds, cpu_seconds(server.pid) + cpu_seconds(web)
        finally:
            server.terminate()


def screen_of(address):
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    return re.sub(r"/\d+/", "/N/", parts.path), *query.get("download", [bool(query)])


def walk(client, first, web):
    """Returns the statuses, and by how much each address raised the process's peak."""
    waiting, seen, visits, statuses, growth = deque(first), set(), Counter(), Counter(), Counter()
    while waiting:
        address = waiting.popleft()
        if address in seen or visits[screen_of(address)] == VISITS_PER_SCREEN:
            continue
        seen.add(address)
        visits[screen_of(address)] += 1
        peak = megabytes(web, "VmHWM")
        response = client.get(address)
        statuses[response.status_code] += 1
        growth[address] = megabytes(web, "VmHWM") - peak
        print(f"{response.status_code} {peak + growth[address]:4.0f} MB {address}", file=sys.stderr)
        links = [response.headers["Location"]] if response.is_redirect else []
        if response.content.strip() and "html" in response.headers.get("Content-Type", ""):
            links = lxml.html.fromstring(response.content).xpath("//a/@href | //@hx-get")
        joined = (urljoin(address, link).partition("#")[0] for link in links)
        waiting += [
            link for link in joined if any(link.startswith(own) for own in first if own.startswith("/p/"))
        ]
    return statuses, growth


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--restarts", type=int, default=5)
    options = parser.parse_args()
    os.environ |= {"DEFREVIEW_HOME": options.folder, "DJANGO_SETTINGS_MODULE": "defreview.settings"}
    os.environ |= {"DEFREVIEW_WIKIDATA_URL": "", "DEFREVIEW_WIKI_URL": ""}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    django.setup()
    page, base = f"/p/{options.projects[0]}/label/", f"http://127.0.0.1:{free_port()}"
    with httpx.Client(base_url=base, cookies=admin_cookies(), timeout=600, trust_env=False) as client:
        # This start also compiles the source, so it is not timed.
        with started(client, page) as (web, *_):
            print(f"Web process after the first page: {megabytes(web):.0f} MB")
            first = [address for slug in options.projects for address in addresses_without_ids(slug)]
            statuses, growth = walk(client, first, web)
            print(f"After {statuses.total()} addresses (by status: {dict(sorted(statuses.items()))}):")
            print(
                f"  {megabytes(web):.0f} MB, and {megabytes(web, 'VmHWM'):.0f} MB at its peak, raised most by"
            )
            print(*(f"  {more:5.0f} MB  {address}" for address, more in growth.most_common(6)), sep="\n")
        times = []
        for _ in range(options.restarts):
            with started(client, page) as (_, seconds, cpu):
                times.append(seconds)
                print(
                    f"Restart to {page}: {seconds:.2f} s ({cpu:.2f} CPU-s in the supervisor and web server)"
                )
        if times:
            print(f"Median: {statistics.median(times):.2f} s, at a load average of {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
