"""Settings. Those that a site may change are environment variables, listed in docs/running.md."""

import os
from pathlib import Path

import django_stubs_ext

from defreview import environment

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).resolve().parent
# The wheel carries templates, static files and fixtures inside the package; a checkout, beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
HOME = environment.home_folder()

SECRET_KEY = environment.secret_key(HOME)
DEBUG = False
PUBLIC_URL, _public_host = environment.public_address()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.listed("DEFREVIEW_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(_public_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

BEHIND_HTTPS = PUBLIC_URL.startswith("https://")
TRUSTED_PROXY = environment.trusted_proxy(default="127.0.0.1" if BEHIND_HTTPS else "")
if BEHIND_HTTPS:
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": environment.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
UPGRADE_BACKUPS = environment.whole_number("DEFREVIEW_UPGRADE_BACKUPS", 3, least=0)

DEMO_FILE = ASSETS / "fixtures" / "demo.jsonl"

REDIS_URL = environment.redis_url()
JOB_LEASE_SECONDS = environment.whole_number("DEFREVIEW_LEASE_SECONDS", 30)
CORPORA_URL = os.environ.get("DEFREVIEW_CORPORA_URL", "https://raw.githubusercontent.com")
WIKIDATA_URL = os.environ.get("DEFREVIEW_WIKIDATA_URL", "https://www.wikidata.org/w/api.php")
WIKI_URL = os.environ.get("DEFREVIEW_WIKI_URL", "https://en.wikipedia.org/w/api.php")
CONTACT = os.environ.get("DEFREVIEW_CONTACT", "")
PARSER = os.environ.get("DEFREVIEW_PARSER", "")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "template_partials",
    "defreview.accounts",
    "defreview.jobs",
    "annotation.corpora",
    "annotation.labels",
    "annotation.gold",
    "annotation.exchange",
    "extraction.learning",
    "extraction.learning.namespaces",
    "extraction.reports",
    "extraction.reports.diagnosis",
    "extraction.reports.glossary",
    "extraction.reports.insights",
    "extraction.ondemand",
    "defreview.console",
]

MIDDLEWARE = [
    "defreview.middleware.protective_headers",
    "django.middleware.security.SecurityMiddleware",
    "defreview.middleware.CompressScripts",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "defreview.middleware.refuse_nul",
    "defreview.console.api_loading.api_routes",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # Before the CSRF check, so that a script whose login ran out is told just that.
    "defreview.middleware.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "defreview.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "defreview.accounts.access.access_context",
                "defreview.console.navigation.navigation_context",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
# File names carry no hash, so browsers must ask again after an upgrade.
WHITENOISE_MAX_AGE = 0

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["defreview.accounts.sessions.Backend"]
SESSION_ENGINE = "defreview.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "accounts:sign_in"
# Cookies ignore the port, so Django's default names would clash with other sites on localhost.
SESSION_COOKIE_NAME = "defreview_session"
CSRF_COOKIE_NAME = "defreview_csrf"

LANGUAGE_CODE = "en"
USE_I18N = False
TIME_ZONE = "UTC"
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "{asctime} {levelname} [{processName}] {name}: {message}", "style": "{"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": environment.log_level()},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
