"""A campaign that any release stored opens whole, and plays on."""

import json
from zipfile import ZipFile

import pytest
from sqlmodel import select

from pbp import rulesets
from pbp.app import open_campaign
from pbp.email.inbound import processing  # noqa: F401 (it has kinds of record of its own)
from pbp.store.database import SCHEMA
from pbp.store.tables import RecordRow
from tests.support.storing import STORED, contents

each_stored = pytest.mark.parametrize("stored", sorted(STORED.glob("*.zip")), ids=lambda p: p.stem)


@pytest.fixture
def folder(stored, tmp_path):
    with ZipFile(stored) as archive:
        archive.extractall(tmp_path / "game")
    return tmp_path / "game"


def holds(now, then):
    """Whether all that was stored is still there. A later version may show more."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_this_schema_is_stored_for_each_ruleset():
    for rules in {*rulesets.MODULES, "pbta"} - {"toy"}:
        assert (STORED / f"{SCHEMA}-{rules}.zip").exists()


@each_stored
def test_it_reads_as_it_did(stored, folder):
    assert holds(contents(folder), json.loads(stored.with_suffix(".json").read_text()))


@each_stored
def test_no_record_loses_a_field(folder):
    campaign = open_campaign(folder)
    with campaign.read() as tx:
        rows = tx.session.exec(select(RecordRow)).all()
        assert len({row.kind for row in rows}) > 10
        for row in rows:
            record = tx.state.get(tx.state.model(row.kind), row.key)
            assert holds(record.dump(), json.loads(row.fields)), row.kind
    campaign.database.close()


@each_stored
def test_what_was_open_can_be_settled_and_the_dice_still_verify(folder, pbp):
    def run(*args):
        return pbp("-C", folder, *args).output

    (claim,) = json.loads(run("log", "--json", "--kind", "claim"))
    assert "fulfilled" in run("approve", claim["id"])
    assert "answers #" in run("roll", "1d20", "--as", "Bob")
    assert "The hill" in run("close")
    run("export", "ledger", folder / "dice.json")
    run("verify", folder / "dice.json")


@each_stored
def test_it_restores(stored, pbp, tmp_path):
    pbp("restore", stored, tmp_path / "restored")
    assert "Ann" in pbp("-C", tmp_path / "restored", "player", "list").output
