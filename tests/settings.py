"""The site's settings, with a data folder of their own and no way out to the network."""

import atexit
import os
import shutil
import tempfile

os.environ["DEFREVIEW_HOME"] = tempfile.mkdtemp(prefix="defreview-test-")
atexit.register(shutil.rmtree, os.environ["DEFREVIEW_HOME"], ignore_errors=True)
# A developer's own DATABASE_URL and REDIS_URL name a real site, which the tests must not touch.
os.environ["DATABASE_URL"] = os.environ.get("DEFREVIEW_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = ""
os.environ["DEFREVIEW_PARSER"] = "spacy"
# Tests that need one of these services start a stand-in and set its address.
for service in ("CORPORA", "WIKIDATA", "WIKI"):
    os.environ[f"DEFREVIEW_{service}_URL"] = ""
# Playwright runs an event loop in the tests' thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from defreview.settings import *  # noqa: E402, F403
from defreview.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and worker processes share it as they do on a site.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "defreview.sqlite3")}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_defreview_{os.getpid()}"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A job run inside a test's transaction holds SQLite's lock, so a heartbeat could only wait and fail.
JOB_LEASE_SECONDS = 3600
