import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from pbp.refusal import Refusal
from pbp.store import database, migrations
from pbp.store.database import Database
from pbp.store.facts import Fact, Facts

NEXT = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9998", "{previous}"
def upgrade():
    op.add_column("fact", sa.Column("extra", sa.String()))
    {then}
"""

INDEXES = ("post_words", "trail_mark")
"""These have no class in tables.py."""
COUNT = Fact("count", int)


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path / "campaign.sqlite")) as db:
        with db.writing() as session:
            Facts(session)[COUNT] = 0
        yield db


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_tables_that_the_code_expects(db):
    with db.reading() as session:
        only_ours = {"include_name": lambda name, *_: not str(name).startswith(INDEXES)}
        context = MigrationContext.configure(session.connection(), opts=only_ours)
        assert context.get_current_revision() == database.SCHEMA
        assert compare_metadata(context, SQLModel.metadata) == []


def test_only_its_owner_can_read_it(db):
    files = list(db.path.parent.glob("campaign.sqlite*"))
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


def test_no_concurrent_update_is_lost(db):
    def add_one(_):
        with db.writing(durable=False) as session:
            Facts(session)[COUNT] += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(100)))
    with db.reading() as session:
        assert Facts(session)[COUNT] == 100


def test_a_newer_database_is_refused_untouched(db):
    db.close()
    sql(db.path, "UPDATE alembic_version SET version_num = '9999'")
    before = db.path.read_bytes()
    with pytest.raises(Refusal, match="newer version"):
        Database(db.path)
    assert db.path.read_bytes() == before


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Pretend that a later version has one more migration."""

    def release(then="pass"):
        copy = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
        (copy / "versions" / "9998.py").write_text(NEXT.format(previous=database.SCHEMA, then=then))
        monkeypatch.setattr(migrations, "__file__", str(copy / "__init__.py"))
        monkeypatch.setattr(database, "SCHEMA", "9998")

    return release


def test_an_older_database_is_backed_up_and_then_migrated(db, release):
    release()
    Database(db.path).close()
    assert sql(db.path, "SELECT * FROM fact") == [("count", "0", None)]
    assert sql(db.path.with_suffix(".before-9998.sqlite"), "SELECT * FROM fact") == [("count", "0")]


def test_a_failed_migration_changes_nothing(db, release):
    release(then="op.execute('no such statement')")
    with pytest.raises(Refusal):
        Database(db.path)
    assert sql(db.path, "SELECT * FROM fact") == [("count", "0")]


def test_a_corrupt_file_gets_a_sentence(tmp_path):
    (tmp_path / "bad.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(Refusal, match="pbp restore"):
        Database(tmp_path / "bad.sqlite")


def test_a_lost_database_does_not_quietly_start_a_new_game(game):
    game.campaign.database.close()
    game.campaign.database.path.unlink()
    (game.folder / "backups").mkdir()
    (game.folder / "backups" / "nightly-2027-03-01.zip").touch()
    with pytest.raises(Refusal, match=r"is missing.*pbp restore"):
        game.reopen()
    game.campaign.database.path.touch()
    with pytest.raises(Refusal, match="is empty"):
        game.reopen()


def test_a_writer_waits_its_turn_and_then_gives_up_in_words(db, monkeypatch):
    with closing(sqlite3.connect(db.path, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as patch:
            patch.setattr(database, "BUSY_SECONDS", 0.05)
            with pytest.raises(Refusal, match="locked"), db.writing():
                pass
        release = Timer(0.05, other.rollback)
        release.start()
        with db.writing() as session:
            Facts(session)[COUNT] = 1
        release.join()
    with db.reading() as session:
        assert Facts(session)[COUNT] == 1
