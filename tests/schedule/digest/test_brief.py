import pytest

from pbp.game.audience import EVERYONE
from pbp.game.ledger import Entry, Note
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from pbp.schedule.digest.brief import without_bookkeeping
from tests.support.bretwalda import AELFSTAN, HILD
from tests.support.game import loaded_dice


@pytest.fixture
def battle(new_game):
    """The order is Ælfstan, the wolf, Hild."""
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.import_sheet("Bob", HILD)
    game.qm("[[foes wolf hp 30 attack 1 damage 1d4]] [[fight]]", dice=[8, 2, 6])
    return game


def told(game, member):
    nightly.send_now(game.campaign)
    (mail,) = game.sent(member, "digest")
    return mail.text


def test_only_turn_notes_are_bookkeeping():
    named = {"toy.up": "turn", "toy.turn_undead": "event"}
    notes = [Note(kind=k, text="", audience=EVERYONE, category=c) for k, c in named.items()]
    entry = without_bookkeeping(Entry(id=1, author="ann", who="Pip", notes=notes), ())
    assert [note.kind for note in entry.notes] == ["toy.turn_undead"]


def test_the_story_has_the_blows_and_the_rolls_have_their_dice(battle):
    battle.qm("[[foes attack]]")
    battle.post("Ann", "[[attack wolf]]", dice=[6, 6, 2, 1, 1])
    story, _, rolls = told(battle, "bob").partition("\nROLLS\n")
    assert "Ælfstan the Tall hits Wolf" in story
    assert "Wolf misses" in story
    assert "2d6" not in story
    assert "Initiative" not in story
    assert "2d6 (6, 6)" in rolls


def test_a_held_command_is_listed_only_while_it_waits(battle):
    battle.post("Bob", "[[attack wolf]]")
    battle.post("Bob", "[[withdraw]] [[act: I climb a tree]]")
    text = told(battle, "qm")
    assert "“act: I climb a tree” will be played" in text
    assert "“attack wolf” will be played" not in text
    battle.post("Bob", "[[move]]")
    battle.qm("[[next Aelfstan, Wolf]]")
    assert "will be played" not in told(battle, "qm")


def test_only_the_authors_own_roll_is_by_standing_order(battle):
    battle.post("Ann", "[[order: I swing {attack wolf}]]")
    battle.qm("[[foes attack]] [[turn Ann 1h]]")
    battle.sent()
    battle.wait(hours=1)
    with loaded_dice(lambda sides: 1):
        keep_time(battle.campaign)
    rolls = told(battle, "qm").partition("\nROLLS\n")[2].splitlines()
    assert ["(by standing order)" in line for line in rolls if "2d6" in line] == [True, False]
