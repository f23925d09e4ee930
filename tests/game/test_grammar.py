import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pbp.game.splitting import Typed


@pytest.mark.parametrize(
    "typed",
    [
        "dare climbing vs 7 mod -1",
        "DARE Climbing VS 7 MOD -1",
        "dare\nclimbing\u00a0vs 7 mod –1",
        "dare climbing mod − 1 vs7",
        "dare climbing -1 dc 7.",
        "dare climbing --vs 7 mod=-1",
        "dare climbing as pip vs. 7 mod-1",
        "dare “climbing” vs 7 mod -1: up the dresser",
        "dare climbing vs 7 mod -1 # it's 18:00",
    ],
)
def test_a_command_reads_alike_however_it_is_typed(game, typed):
    roll = game.post("Ann", f"[[{typed}]]", dice=[6]).roll
    assert (roll.target, roll.modifiers[-1].value, roll.modifiers[-1].source) == (
        7,
        -1,
        "Ann’s own",
    )


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("daer climbing vs 7", "Did you mean [[dare climbing vs 7]]?"),
        ("belief gaol: Cheese", "Did you mean [[belief goal: Cheese]]?"),
        ("sheet Tansey", "Did you mean [[sheet Tansy]]?"),
        ("secert 1d20", "Did you mean [[secret 1d20]]?"),
        ("dare", "It needs the knack."),
        ("dare climbing vs", "“vs” needs a value"),
        ("dare climbing vs hard", "“hard” should be a whole number"),
        ("dare climbing vs 7 vs 8", "given twice"),
        ("dare climbing as Tansy", "Tansy is not your character"),
        ("award Pip glory 5", "Only the QM"),
        ("overrule dare climbing", "Only the QM"),
        ("secret belief goal: Cheese", "cannot be secret"),
        ("", "empty"),
        ("xyzzy", "[[help]]"),
    ],
)
def test_a_slip_gets_the_right_form(game, typed, advice):
    before = game.sheet("Pip")
    assert advice in game.refused("Ann", f"[[{typed}]]", unknown=True)
    assert game.sheet("Pip") == before


def test_a_mistyped_keyword_is_recognised(game):
    assert "[[award Pip glory 1]]" in game.refused("qm", "[[award Pip glroy 1]]")


def test_the_other_commands_of_a_post_still_run(game):
    result = game.attempt("Ann", "[[1d6]] [[1d6/0]] [[1d8]]", dice=[2, 7])
    assert [entry.refused for entry in result.post.entries] == [False, True, False]


@pytest.mark.parametrize("name", ["aelfstan", "ÆLFSTAN", "Elfstan", "aelfstan son of osric", "Cy"])
def test_names_match_without_case_or_accents(game, name):
    game.qm("[[player add Cy cy@players.test]]")
    game.import_sheet("Cy", "Ælfstan son of Osric")
    game.qm(f"[[award {name} glory 2]]")
    assert game.sheet("Ælfstan").glory == 2


def test_an_ambiguous_first_name_is_queried(game):
    game.import_sheet("Bob", "Pip Overhill")
    assert "Pip Underleaf or Pip Overhill" in game.refused("qm", "[[award Pip glory 1]]")


@pytest.mark.parametrize("name", ["Ярослава", "अर्जुन", "武蔵"])
def test_names_in_other_scripts(game, name):
    game.import_sheet("Bob", name)
    game.qm(f"[[award {name.lower()} glory 1]]")
    assert game.sheet(name).glory == 1


WORDS = 'Pip Tansy all qm as vs mod goal fulfilled 1 -1 4 5 6 2d6 : # " , secret against void best'


@settings(
    derandomize=True,
    max_examples=250,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data())
def test_any_command_gives_a_result_or_a_refusal(game, data):
    verbs = st.sampled_from(sorted(game.campaign.ruleset.vocabulary.keys() - {"player remove"}))
    words = st.sampled_from(WORDS.split()) | verbs | st.text(max_size=4)
    text = " ".join([data.draw(verbs), *data.draw(st.lists(words, max_size=6))])
    entry = game.attempt("qm", [Typed(text)]).post.entries[0]
    assert entry.notes, "its author is told nothing"
    assert not (entry.refused and (entry.changes or entry.draws))
