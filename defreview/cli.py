"""The `defreview` command: a short list of Django management commands."""

import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

COMMANDS = {
    "serve": "run the site and its workers",
    "worker": "run background jobs",
    "import": "add files to a project",
    "export": "write a project's labels or gold",
    "corpora": "add a public corpus",
    "train": "train a model on a project's curated labels",
    "extract": "print the terms and identifiers of files",
    "evaluate": "cross-validate a model on a project",
    "score": "score a run of identifier meanings against a gold file",
    "reproduce": "print a paper's tables beside our runs",
    "curve": "measure whether more labelling pays",
    "namespaces": "discover or import a project's namespaces",
    "insights": "compute and print a project's insights",
    "agreement": "say how far a project's annotators agree",
    "token": "make an API token",
    "password": "set a user's password",
    "backup": "write the whole site to one file",
    "restore": "fill a site from a backup",
    "doctor": "say what is wrong with the site, and how to mend it",
}


def collect_garbage_seldom() -> None:
    """At Python's own pace, looking for cycles takes a quarter of an import's time."""
    gc.set_threshold(20_000)


def manage() -> None:
    collect_garbage_seldom()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "defreview.settings")
    try:
        # Django would put off a fault of the settings, and then call the command unknown.
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    listing = "\n".join(f"  {name:<12}{purpose}" for name, purpose in COMMANDS.items())
    usage = f"usage: defreview COMMAND [--help]\n\n{listing}"
    if command in COMMANDS:
        sys.argv[0] = "defreview"
        manage()
    elif command in ("-h", "--help", "help"):
        print(usage)
    elif command == "--version":
        print(version("defreview"))
    else:
        sys.exit(f"There is no command {command!r}.\n\n{usage}")
