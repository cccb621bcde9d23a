import json
import os
import threading
import uuid
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from stat import S_ISDIR

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, connections
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F

from annotation.corpora.models import Document, Flag, Sentence, SourceFile
from annotation.exchange.services import source_bytes, source_store
from defreview.accounts.models import Project, User
from defreview.accounts.services import project_create
from defreview.backups import restoring, upgrading
from defreview.backups.archive import archive_checked
from defreview.backups.rows import last_id
from defreview.backups.saving import backup_write
from defreview.backups.schema import Table, migrations_applied, migrations_known, tables_after
from defreview.jobs.models import Job
from defreview.jobs.progress import Progress, still_held
from defreview.jobs.services import job_claim, job_enqueue
from extraction.learning.kinds import PRELABEL
from extraction.learning.models import ModelVersion
from extraction.learning.selectors import usable_archive
from tests.support.commands import command
from tests.support.labelling import FIELD, RING, add_sentences, save
from tests.support.routes import PROJECT, address
from tests.support.site import Site

# A site that the first release filled, with the project of tests/support/busy.py. Never make it again.
FIRST_RELEASE = Path(__file__).with_name("first-release.zip")
# Each migration adds to these.
DJANGOS_OWN = {"auth_permission", "django_content_type"}
FEW_APPS = ("contenttypes", "auth", "accounts", "jobs")
ODD = 'Évariste’s \U0001d538 "100%s" \\n\t\r\n\u2028'

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.HOME, settings.UPGRADE_BACKUPS = tmp_path, 3


def everything():
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table not in DJANGOS_OWN
    }


def changed_since(before):
    return {table: (before[table], rows) for table, rows in everything().items() if rows != before[table]}


def stored(settings):
    return {path: path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(source, target, change):
    """`change` edits the members and the manifest."""
    parts = members(source)
    manifest = json.loads(parts["manifest.json"])
    change(parts, manifest)
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in (parts | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return target


def test_every_column_is_of_a_kind_that_both_databases_take_back():
    portable = (
        "Auto Integer Float Boolean Char Slug Text File JSON UUID Binary Date DateTime Decimal OneToOne"
    )
    kinds = {
        field.get_internal_type()
        for table in tables_after(migrations_known())
        for field in table.fields.values()
    }
    endings = (*(f"{kind}Field" for kind in portable.split()), "ForeignKey")
    assert [kind for kind in kinds if not kind.endswith(endings)] == []


def test_a_site_comes_back_whole_from_postgresql_by_way_of_sqlite(client, settings, tmp_path, project, lead):
    ring, _ = add_sentences(project, RING, FIELD)
    save(ring, lead, "ring", "a set")
    Document.objects.update(title=ODD, metadata={ODD: [0.1 + 0.2, None, True, 2**60, "null"]})
    flag = Flag.objects.create(sentence=ring, author=lead.contributor, note=ODD, client_id=uuid.UUID(int=1))
    Flag.objects.update(resolved_at=datetime(2030, 1, 1, tzinfo=UTC))
    gone = Flag.objects.create(sentence=ring, author=lead.contributor)
    last_flag = gone.pk
    gone.delete()
    source_store(project=project, name="a.txt", data=bytes(range(256)))
    waiting = job_enqueue(PRELABEL, project=project)
    before, files = everything(), stored(settings)

    command("backup", tmp_path / "site.zip")
    if connection.vendor == "postgresql":
        other = Site(tmp_path, "")
        other.run("restore", "site.zip")
        assert other.query("SELECT seq FROM sqlite_sequence WHERE name = 'corpora_flag'") == [(last_flag,)]
        other.run("backup", "site.zip")

    in_hand = job_claim(waiting.pk)
    next(row for row in before["jobs_job"] if row["id"] == waiting.pk)["attempt"] = in_hand.attempt
    later = project_create(name="Later")
    source_store(project=later, name="b.txt", data=b"later")
    next(iter(files)).write_bytes(b"damaged")
    with pytest.raises(CommandError, match="Add --replace"):
        command("restore", tmp_path / "site.zip")
    _, remarks = command("restore", tmp_path / "site.zip", "--replace")
    assert changed_since(before) == {} and stored(settings) == files
    [set_aside] = (tmp_path / "backups").iterdir()
    assert str(set_aside) in remarks and b"later" in members(set_aside).values()

    assert job_claim(waiting.pk) and not still_held(in_hand)
    assert project_create(name="Next").pk > later.pk
    assert Flag.objects.create(sentence=ring, author=flag.author).pk > last_flag
    client.force_login(lead)
    assert f"/sentences/{ring.pk}/" in client.get("/p/algebra/search/?q=OPERATIONS").text
    with connection.cursor() as cursor:
        assert "sentence_search" in connection.introspection.get_constraints(cursor, "corpora_sentence")


def test_a_backup_is_of_one_moment_and_holds_up_no_save(tmp_path, project):
    add_sentences(project, RING)
    source_store(project=project, name="first.txt", data=b"first")

    def elsewhere(work):
        def run():
            work()
            connections.close_all()

        thread = threading.Thread(target=run)
        thread.start()
        thread.join()

    def replace_everything():
        add_sentences(project, FIELD)
        for source in SourceFile.objects.all():
            source.file.delete(save=False)
        SourceFile.objects.all().delete()

    steps = {
        "Saving the files": lambda: source_store(project=project, name="second.txt", data=b"second"),
        "Saving the tables": replace_everything,
    }

    class Meddling(Progress):
        def update(self, fraction, message):
            if work := steps.pop(message, None):
                elsewhere(work)

    manifest = backup_write(tmp_path / "out.zip", Meddling())
    assert (Sentence.objects.count(), SourceFile.objects.count()) == (2, 0)
    assert [manifest.tables[name].rows for name in ("corpora_sentence", "corpora_sourcefile")] == [1, 2]
    parts = members(tmp_path / "out.zip")
    assert {parts[f"files/{name}"] for name in manifest.files} == {b"first", b"second"}


@pytest.mark.one_database
def test_a_backup_replaces_only_a_backup_and_only_when_it_is_whole(capsys, monkeypatch, tmp_path, project):
    source = source_store(project=project, name="a.txt", data=b"text")
    default_storage.delete(source.file.name)
    path, notes = tmp_path / "out.zip", tmp_path / "notes.txt"
    with pytest.raises(CommandError, match="lacks the stored files"):
        call_command("backup", path)
    assert f"{source.file.name} is missing" in capsys.readouterr().err
    source.delete()
    good = path.read_bytes()
    notes.write_text("mine")
    with pytest.raises(CommandError, match="is not a backup, so it stays"):
        command("backup", notes)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(CommandError, match=r"No backup was written.*No space"):
        command("backup", path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == {path: good, notes: b"mine"}

    monkeypatch.setattr("os.fsync", lambda descriptor: S_ISDIR(os.fstat(descriptor).st_mode) and full(0))
    assert "Backed up" in command("backup", path)[0]


@pytest.mark.one_database
def test_a_bad_file_is_refused_before_anything_is_touched(tmp_path, project):
    whole = FIRST_RELEASE.read_bytes()
    with zipfile.ZipFile(FIRST_RELEASE) as archive:
        inside = archive.getinfo("tables/corpora_sentence.jsonl").header_offset + 500
    with zipfile.ZipFile(tmp_path / "foreign", "w") as archive:
        archive.writestr("manifest.json", "{}")
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(whole[:-30])
    (tmp_path / "flipped").write_bytes(whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :])
    changes = {
        "format": lambda parts, manifest: manifest.update(format=2),
        "migration": lambda parts, manifest: manifest["migrations"].append(["labels", "9999_later"]),
        "outside": lambda parts, manifest: manifest["files"].append("../secret-key"),
        "rows": lambda parts, manifest: parts.update({"tables/accounts_user.jsonl": b""}),
        "table": lambda parts, manifest: manifest["tables"].pop("labels_curation"),
    }
    for name, change in changes.items():
        rewritten(FIRST_RELEASE, tmp_path / name, change)
    messages = {
        "absent": "There is no file",
        "foreign": "is not a DefReview backup",
        "empty": "is not a DefReview backup",
        "cut": "damaged or cut short",
        "flipped": "damaged or cut short",
        "format": "made by a newer release",
        "migration": "made by a newer release.*labels.9999_later",
        "outside": "outside the storage",
        "rows": "has 0 rows, not 2",
        "table": "not those of its migrations",
    }
    for name, message in messages.items():
        with pytest.raises(CommandError, match=message):
            command("restore", tmp_path / name, "--replace")
    assert Project.objects.get() == project and not (tmp_path / "backups").exists()


def few_apps(parts, manifest):
    manifest["migrations"] = [each for each in manifest["migrations"] if each[0] in FEW_APPS]
    tables = manifest["tables"].items()
    manifest["tables"] = {name: each for name, each in tables if name.startswith((*FEW_APPS, "django_cont"))}


def test_a_restore_that_fails_at_its_last_file_leaves_the_site_as_it_was(
    monkeypatch, settings, tmp_path, project
):
    # Migrating is most of the cost, and only PostgreSQL minds that it happens within one transaction.
    path = FIRST_RELEASE
    if connection.vendor == "sqlite":
        path = rewritten(FIRST_RELEASE, tmp_path / "small.zip", few_apps)
        few = {each for each in migrations_known() if each[0] in FEW_APPS}
        monkeypatch.setattr(restoring, "migrations_known", lambda: few)
    source_store(project=project, name="a.txt", data=b"mine")
    job_enqueue(PRELABEL, project=project)
    Job.objects.update(id=F("id") + 1000)
    before, files, save_file = everything(), stored(settings), default_storage.save
    last_job = Job.objects.latest("pk").pk

    def save_until_full(name, content):
        if "/uploads/" in name:
            assert last_id(Table(Job)) >= last_job
            raise OSError("No space left on device")
        return save_file(name, content)

    monkeypatch.setattr(default_storage, "save", save_until_full)
    with pytest.raises(CommandError, match="No space"):
        command("restore", path, "--replace")
    assert changed_since(before) == {} and stored(settings) == files
    assert migrations_applied() == migrations_known()


@pytest.mark.one_database
def test_a_restore_names_the_first_of_a_chain_of_failures(monkeypatch):
    def full(tables):
        try:
            raise OperationalError("database or disk is full")
        finally:
            connection.cursor().execute("RELEASE SAVEPOINT gone")

    monkeypatch.setattr(restoring, "_tables_drop", full)
    with pytest.raises(CommandError, match="failed: database or disk is full"):
        command("restore", FIRST_RELEASE)


@pytest.mark.one_database
def test_a_ctrl_c_during_the_commit_leaves_the_restored_site_its_files(monkeypatch, settings, project):
    commit = connection.commit

    def interrupted():
        commit()
        raise KeyboardInterrupt

    for step in ("_tables_drop", "_migrate", "_tables_fill"):
        monkeypatch.setattr(restoring, step, lambda *given: None)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(connection, "commit", interrupted)
        command("restore", FIRST_RELEASE, "--replace", "--no-upgrade")
    files = {data for name, data in members(FIRST_RELEASE).items() if name.startswith("files/")}
    assert set(stored(settings).values()) == files != set()


def test_a_site_of_the_first_release_is_backed_up_upgraded_and_opens_whole(client, tmp_path):
    with archive_checked(FIRST_RELEASE, Progress()) as (_, released):
        assert "Install the earlier release" in command("restore", FIRST_RELEASE, "--no-upgrade")[1]
    assert migrations_applied() == set(released.migrations) != migrations_known()

    exported, remarks = command("export", "algebra")
    [copy] = (tmp_path / "backups").iterdir()
    assert str(copy) in remarks
    assert members(copy).keys() == members(FIRST_RELEASE).keys()
    rows = {name: len(found) for name, found in everything().items()}
    for name in released.tables.keys() - DJANGOS_OWN:
        assert rows[name] == released.tables[name].rows == members(copy)[f"tables/{name}.jsonl"].count(b"\n")

    assert "a commutative ring" in exported
    assert source_bytes(SourceFile.objects.get()) == b"A ring is a set."
    version = ModelVersion.objects.get(name="crf")
    assert usable_archive(version, version.parser)
    client.force_login(User.objects.get(username="lead"))
    statuses = {route: client.get(address(version.project, route)).status_code for route in PROJECT}
    assert max(statuses.values()) < 500
    assert {statuses[route] for route in ("", "label/", "documents/N/", "gold/", "evaluation/N/")} == {200}
    assert not Job.objects.filter(status="failed")


@pytest.mark.one_database
def test_upgrades_keep_few_backups_and_stop_if_none_can_be_made(monkeypatch, settings, tmp_path, project):
    migrated = []
    monkeypatch.setattr(upgrading, "migrations_known", set)
    monkeypatch.setattr(upgrading, "call_command", lambda *given, **options: migrated.append(given))
    folder = tmp_path / "backups"
    folder.touch()
    with pytest.raises(CommandError, match="was not upgraded"):
        command("export", "algebra")
    assert not migrated

    folder.unlink(), folder.mkdir()
    earlier = [f"before-upgrade-200{year}0101-000000.{year}.zip" for year in range(3)]
    for name in (*earlier, "before-restore-20000101-000000.zip", ".defreview-x.unfinished"):
        (folder / name).touch()

    def failing(*given, **options):
        raise OperationalError("disk full")

    with monkeypatch.context() as patched, pytest.raises(CommandError, match="disk full"):
        patched.setattr(upgrading, "call_command", failing)
        command("export", "algebra")
    assert len(list(folder.glob("before-upgrade-*"))) == 4
    for day in ("20300101", "20300102"):
        monkeypatch.setattr(upgrading, "dated_name", lambda prefix, day=day: f"{prefix}-{day}.zip")
        command("export", "algebra")
    *kept, newest = sorted(path.name for path in folder.iterdir())
    assert kept == ["before-restore-20000101-000000.zip", *earlier[1:]]
    assert newest.startswith("before-upgrade-20300102") and len(migrated) == 2


@pytest.mark.django_db(transaction=False)
@pytest.mark.one_database
def test_a_newer_database_is_refused(tmp_path, project):
    MigrationRecorder(connection).record_applied("labels", "9999_later")
    for arguments in (("export", "algebra"), ("backup", tmp_path), ("restore", FIRST_RELEASE, "--replace")):
        with pytest.raises(CommandError, match=r"belongs to a newer release.*labels\.9999_later"):
            command(*arguments)
