import io
import json

from django.core.management import call_command


def command(*arguments):
    """Run a command in this process, and return what it printed on stdout and on stderr."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def json_lines(*arguments):
    return [json.loads(line) for line in command(*arguments)[0].split("\n") if line]
