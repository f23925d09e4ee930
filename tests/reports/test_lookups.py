import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from tests.support.storing import STORED


def found(game, name, words):
    return game.post(name, f"[[search {words}]]").text


def test_a_recap_tells_the_story_so_far_without_table_talk(game):
    game.qm("[[premise: mice at war]] [[scene: The Larder]] Forgotten.")
    game.qm("[[scene: The Ford]] [[date: midwinter]] [[clock Flood 4]] The water rises.")
    mistake = game.post("Ann", "Pip swims. [[1d6 # oops]] [[ooc: lunch]]")
    game.qm(f"[[undo {mistake.id}]]")
    recap = game.post("Bob", "[[recap 2]]").text
    for words in ["mice at war", "Earlier scenes: The Larder", "This scene: The Ford", "midwinter"]:
        assert words in recap
    assert recap.index("The water rises.") < recap.index("Pip swims.")
    assert [word for word in ["Forgotten", "lunch", "oops"] if word in recap] == []


@pytest.mark.parametrize("command", ["recap", "search heron"])
def test_private_words_are_answered_only_to_their_readers_and_in_private(game, command):
    game.qm("A heron stands there. [[whisper Ann: the heron is SPY]]")
    game.qm("[[scene Ann: MERE]] The heron SPEAKS.")
    assert not any(word in game.post("Bob", f"[[{command}]]") for word in ["SPY", "MERE", "SPEAKS"])
    game.sent()
    game.mail("Ann", f"[[{command}]]", replying_to=game.welcomes["ann"])
    public, private = game.sent()
    assert "stands there" in public.text
    assert not any(word in public.text + public.html for word in ["SPY", "MERE", "SPEAKS"])
    assert "SPY" in private.text and "SPEAKS" in private.text
    game.qm("[[reveal 1]]")
    told = game.post("Bob", f"[[{command}]]")
    assert "SPEAKS" in told and "SPY" not in told


def test_a_search_follows_edits_retractions_and_their_undoing(game, pbp):
    said = game.post("Ann", "The password is swordfish.")
    assert "swordfish" in found(game, "Bob", "PASS")
    edit = game.post("Ann", "[[edit: The password is herring.]]")
    assert "Nothing" in found(game, "Bob", "swordfish")
    assert f"(post {said.post.id})" in found(game, "Bob", "herring password")
    game.qm(f"[[undo {edit.id}]]")
    assert "The password is swordfish" in found(game, "Bob", "swordfish")
    game.post("Ann", f"[[retract {said.post.id}]]")
    assert "Nothing" in found(game, "Bob", "password")
    assert "password is" not in pbp("-C", game.folder, "log", "--as", "Bob").output


@pytest.mark.parametrize(
    "typed", ['"ring', "ring*", "NOT ring", "ring:", "for the ring’s", "(ring) -not", "指輪"]
)
def test_what_is_typed_is_never_the_indexs_own_syntax(game, typed):
    game.qm("During the night they bring nothing.")
    game.qm("It is not a ring. 金の指輪です。")
    told = found(game, "Ann", typed)
    assert "not a ring" in told and "During" not in told


def test_a_search_shows_the_newest_few_and_the_lore(game):
    game.qm("[[lore Ford: an otter lives here]]")
    for number in range(12):
        game.qm(f"{'Far off, ' * 30}otter {number} dives.")
    told = found(game, "Ann", "otter")
    assert "under Ford" in told and "… Far off," in told and "Older posts" in told
    assert told.index("otter 11") < told.index("otter 2") and "otter 1 " not in told


def test_each_has_their_own_notes(game):
    game.post("Ann", "[[note: FIRST]] [[note: SECOND]]")
    game.qm("[[note: PLOT]]")
    mine = game.post("Ann", "[[notes]]")
    assert mine.text.index("FIRST") < mine.text.index("SECOND") and "PLOT" not in mine
    assert mine.post.entries[0].thread.is_private
    assert "no notes" in game.post("Bob", "[[notes]]")
    assert "FIRST" not in game.qm("[[notes]]")


def test_an_erased_address_leaves_the_index(game):
    game.qm("[[player add Cy zqmoth@players.test]] Write to zqmoth@players.test, by heron.")
    game.qm("[[player remove Cy erase]]")
    with closing(sqlite3.connect(game.campaign.database.path)) as db:
        assert not db.execute("SELECT rowid FROM post_words('zqmoth')").fetchall()
    assert "Write to" in found(game, "Ann", "heron")


def test_a_campaign_from_before_the_indexes_is_searched_and_undone_safely(pbp, tmp_path):
    with ZipFile(STORED / "0001-bretwalda.zip") as archive:
        archive.extractall(tmp_path)
    assert "The water is" in pbp("-C", tmp_path, "search", "water").output
    assert "depends on #5" in pbp("-C", tmp_path, "undo", 5, status=1).stderr
