import os
import socket
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from defreview.accounts.models import User
from defreview.accounts.services import invitation_create
from defreview.console.services import demo_ensure
from defreview.environment import listed
from defreview.errors import Refusal
from defreview.jobs.commands import SiteCommand
from defreview.jobs.models import Lane
from defreview.jobs.supervisor import Program, supervise, worker_program

EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(SiteCommand):
    help = "Run the site and both lanes of workers, and restart any of them that ends."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
        parser.add_argument("--no-browser", action="store_true", help="do not open the site")
        parser.add_argument("--no-workers", action="store_true", help="leave the jobs to `defreview worker`")

    def run(self, **options: Any) -> None:
        host, port = options["host"], options["port"]
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except (OSError, OverflowError) as error:
            raise Refusal(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
        name = socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        # The web process reads its settings anew.
        os.environ["DEFREVIEW_HOSTS"] = ",".join([*listed("DEFREVIEW_HOSTS"), name])
        address = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
        lines = [f"DefReview is at {address}/ and keeps its data in {settings.HOME}. Ctrl-C stops it."]
        if not User.objects.exists():
            demo_ensure(self.progress)
            address += reverse("accounts:join", args=[invitation_create()])
            lines.append(f"Make the first account at this one-time link: {address}")
        connection.close()

        def announce() -> None:
            self.say("\n".join(lines))
            self.stdout.flush()
            if not options["no_browser"]:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        web = Program("web server", "defreview.console.web.serve_web", (listener,))
        lanes = [] if options["no_workers"] else Lane.values
        supervise([web, *map(worker_program, lanes)], announce)
