"""What the settings read from the machine."""

import ipaddress
import os
import re
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_dir

LOG_LEVELS = ("info", "warning", "error")
SECONDS_TO_CONNECT = 10


def home_folder() -> Path:
    home = Path(os.environ.get("DEFREVIEW_HOME") or user_data_dir("defreview")).expanduser().resolve()
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be made ({error.strerror}). Set DEFREVIEW_HOME to another."
        ) from error
    return home


def secret_key(home: Path) -> str:
    if key := os.environ.get("DEFREVIEW_SECRET_KEY"):
        return key
    path = home / "secret-key"
    try:
        # Processes that start together must end with the same key.
        with FileLock(home / "secret-key.lock"):
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be written ({error.strerror}). "
            "Give it to this user, or set DEFREVIEW_HOME to another."
        ) from error


def database(home: Path) -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://")):
            raise ImproperlyConfigured("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
        try:
            parsed = dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True)
        except ValueError as error:
            raise ImproperlyConfigured(f"DATABASE_URL cannot be read: {error}") from error
        # A host that does not answer would otherwise hold each request for minutes.
        return {**parsed, "OPTIONS": {"connect_timeout": SECONDS_TO_CONNECT, **parsed.get("OPTIONS", {})}}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "defreview.sqlite3",
        "CONN_MAX_AGE": 60,
        "OPTIONS": {
            # A transaction that reads before it writes would otherwise fail at once when another writes.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def storage() -> dict[str, Any]:
    """Where files are stored, as an entry of Django's STORAGES."""
    place = os.environ.get("DEFREVIEW_FILES", "")
    if "://" not in place:
        options = {"location": Path(place).expanduser().resolve()} if place else {}
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": options}
    if not (bucket := re.fullmatch(r"s3://([\w.-]+)(/.*)?", place)):
        raise ImproperlyConfigured("DEFREVIEW_FILES must be a folder, or s3://BUCKET/PREFIX.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            "A bucket in DEFREVIEW_FILES needs DefReview installed with its extra, [s3]."
        )
    return {
        "BACKEND": "defreview.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": bucket[1], "location": (bucket[2] or "").strip("/")},
    }


def public_address() -> tuple[str, str]:
    """The origin at which people reach the site, and its host. Both are empty if it is not set."""
    if not (url := os.environ.get("DEFREVIEW_URL", "").strip().lower()):
        return "", ""
    if not (parts := re.fullmatch(r"(https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?)/?", url)):
        raise ImproperlyConfigured(
            "DEFREVIEW_URL must be an address with no path, such as https://glossary.example.org."
        )
    return parts[1], parts[2]


def trusted_proxy(default: str) -> str:
    proxy = os.environ.get("DEFREVIEW_PROXY", "").strip() or default
    try:
        return proxy if proxy in ("", "*") else str(ipaddress.ip_address(proxy))
    except ValueError:
        raise ImproperlyConfigured(f"DEFREVIEW_PROXY must be one IP address or *, not {proxy!r}.") from None


def log_level() -> str:
    level = os.environ.get("DEFREVIEW_LOG_LEVEL") or "warning"
    if level.lower() not in LOG_LEVELS:
        raise ImproperlyConfigured(f"DEFREVIEW_LOG_LEVEL must be one of {', '.join(LOG_LEVELS)}.")
    return level.upper()


def listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("REDIS_URL must start with redis://. Unset it to queue jobs in SQLite.")
    return url


def whole_number(name: str, default: int, least: int = 1) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more, not {text!r}.")
    return int(text)
