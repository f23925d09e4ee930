import pytest

from pbp.reports import log
from pbp.store import views


def changes(game, after=0):
    with game.campaign.read() as tx:
        found = views.sheet_changes(tx.session, after)
    return [(s.change.key, s.change.path, s.change.after) for s in found if s.change.path]


def draws(game):
    with game.campaign.read() as tx:
        return [(member, draw.faces) for member, draw in views.open_draws(tx.session)]


def test_changes_come_in_order_and_from_after_a_post(game):
    first = game.qm("[[award Tansy glory 1]]")
    game.qm("[[award Pip glory 2]] [[award Tansy glory 2]]")
    later = [("pip-underleaf", ("glory",), 2), ("tansy", ("glory",), 3)]
    assert changes(game) == [("tansy", ("glory",), 1), *later]
    assert changes(game, after=first.post.id) == later


def test_nothing_is_told_of_an_npc_even_once_it_joins_the_party(game):
    game.import_sheet("npc", "Owl")
    game.qm("[[introduce Owl]] [[award Owl glory 5]]")
    assert changes(game) == []
    game.qm("[[assign Owl Ann]] [[award Owl glory 1]]")
    assert changes(game) == [("owl", ("glory",), 6)]


def test_only_fresh_open_dice_are_counted(game):
    rolled = game.post("Ann", "[[2d6 vs 8]] [[secret 1d20]] [[blind 1d8]]", dice=[3, 4, 20, 8])
    game.qm(f"[[rule {rolled.id} vs 7]]")
    assert draws(game) == [("ann", [3, 4])]


@pytest.mark.parametrize("words", ["aelfrics", "ÆLFRIC’S", "cafe", "well-kept", "дракон", "ﬁre"])
@pytest.mark.parametrize("post", ["{}", "[[ooc: {}]]", "[[1d6 # {}]]"])
def test_a_search_finds_words_however_they_are_stored(game, words, post):
    game.post("Ann", "Nothing here. [[1d6]]")
    said = game.post("Ann", post.format('"Ælfric\'s" CAFÉ: a well kept fire\tДракон'))
    with game.campaign.read() as tx:
        found = log.search(tx, tx.member("bob"), log.Query(search=words), newest_first=True)
        assert [each.id for each in found] == [said.post.id]
