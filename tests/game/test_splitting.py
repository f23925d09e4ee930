import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.app import rulebook
from pbp.game.splitting import MAX_CHARACTERS, MAX_COMMANDS, Typed, split_post
from pbp.refusal import Refusal


def split(text, signature=""):
    return split_post(rulebook("toy"), text, signature)


def commands(text):
    return [part.text for part in split(text) if isinstance(part, Typed) and not part.fault]


def prose(text):
    return "".join(part for part in split(text) if isinstance(part, str))


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("I leap [[2d6]] over.", "2d6"),
        ("[dice]2d6[/dice]", "2d6"),
        ("[DICE=Leap]2d6[/Dice]", "2d6 # Leap"),
        ("[roll]2d6[/roll]", "2d6"),
        ('[roll="Attack, 1d20"]1d20[/roll]', "1d20 # Attack 1d20"),
        ("[roll 10d6]", "10d6"),
        ("Now.\n/roll 2d6 leap", "2d6 leap"),
        ("/R 2d6", "2d6"),
        ("!roll 2d6", "2d6"),
        ("  !r 2d6\r\nAnd on.", "2d6"),
        ("Dice+2d6", "2d6"),
        ("［［2d6］］", "2d6"),
        ("【【2d6】】", "2d6"),
        ("[roll]2d6[/dice]", "2d6"),
        ("[roll: 2d6]", "2d6"),
        ("/r2d6", "2d6"),
        ("[[\x1b[32m2d6\x1b[0m]]", "2d6"),
        ("[\u200b[2d6]]", "2d6"),
        ("[[whisper qm: see [a]]]", "whisper qm: see [a]"),
    ],
)
def test_what_starts_a_command(text, command):
    assert commands(text) == [command]


@pytest.mark.parametrize(
    "text",
    [
        "He has 2d6 arrows [+3] and [CON] to spare.",
        "See and/or /r/rpg, or [roll 2 barrels](https://example.org) uphill.",
        "[roll over and sleep]",
        "The rune reads a[b[1]].",
        "[whispers softly] Hush. (whispers to the horse: good lad)",
        "I whisper to her: run.",
        "[Winter comes: the ford freezes]",
    ],
)
def test_prose_is_left_alone(text):
    assert split(text) == [text]


@pytest.mark.parametrize(
    "botched",
    [
        "[[whisper qm: MARKER",
        "[[whisper qm: MARKER] and [[1d6]] MARKER",
        "[[whisper qm: one\n\nMARKER two",
        "[[whisper qm: I take [[take ring]] MARKER]]",
        "[[whisper [[1d6]] qm: MARKER]]",
        "[[order: I roll [[1d6]] MARKER]]",
        "[[whisper qm: a]] MARKER]]",
        "[[ooc: hello [[whisper qm: MARKER]] ]]",
        "[[wisper qm: MARKER",
        "[[secret 1d20 MARKER",
        "[whisper qm: MARKER]",
        "[whisper qm: MARKER]]",
        "[wisper Bob: MARKER [sic] MARKER]",
        "[whisper qm: see [[1d6]] MARKER]",
        "[ [whisper qm: MARKER] ]",
        "((whisper qm: MARKER))",
        "{{whisper qm: MARKER}}",
        "\n\nwhisper qm: MARKER]]",
        "\nWhisper to QM: MARKER",
        "\n/w qm MARKER",
        "[private]MARKER[/private]",
        "[whisper=Bob]MARKER",
        "[secret 1d20 MARKER]",
        "[[whisper qm]] MARKER [[1d6]] MARKER",
        "[[whisper Ann, Bob:]] MARKER",
        "[[wisper qm]] MARKER",
        "[[whisper]]MARKER[[/whisper]]",
        "[[secret]]MARKER[[/secret]]",
        "[[note]] MARKER",
        "[whisper qm] MARKER",
        "[whisper Bob]MARKER[/whisper]",
        "[whisper Bob run MARKER]",
        "[w qm: MARKER]]",
        "[secret: MARKER]",
        "\n\nwisper qm: MARKER]]",
        "[note: one\n\nMARKER]]",
        "[call all 1d20 vs 12 hidden: MARKER]]",
        "[[1d20 whisper Bob: MARKER]]",
        "[[dare hiding: whisper qm: MARKER]]",
        "[[ooc: Monday [whisper qm: MARKER] ok]]",
        "\n/r 1d20 whisper qm: MARKER",
    ],
)
def test_a_botched_secret_is_never_prose_and_never_runs(botched):
    text = f"Before. {botched}"
    assert prose(text).startswith("Before.")
    assert "MARKER" not in prose(text)
    assert commands(text) == []


def test_an_unclosed_roll_costs_only_itself():
    text = "I try [[dare climbing] and then [[1d6]] rest."
    assert commands(text) == ["1d6"]
    assert prose(text) == "I try  and then  rest."


@pytest.mark.parametrize("text", ["[roll]2d6", "[2d6]]", "[[2d6]"])
def test_a_roll_that_is_nearly_wrapped_is_answered(text):
    (typed,) = [part for part in split(f"I leap {text} over.") if isinstance(part, Typed)]
    assert typed.fault


def test_a_signature_hides_no_command_but_is_not_story():
    assert split("Go.", "-- \nAnn [[1d6]]") == ["Go.", Typed("1d6")]


def test_limits():
    assert len(commands("[[1d6]]" * MAX_COMMANDS)) == MAX_COMMANDS
    with pytest.raises(Refusal, match="100 commands"):
        split("[[1d6]]" * (MAX_COMMANDS + 1))
    with pytest.raises(Refusal, match="characters"):
        split("x" * (MAX_CHARACTERS + 1))


PIECES = ["[[", "]]", "[", "]", "(", "whisper qm:", "1d6", "/r ", "[roll]", "[/roll]", "\n", " a "]


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_no_opening_brackets_survive_as_prose(text):
    assert not any("[[" in part for part in split(text) if isinstance(part, str))


@pytest.mark.parametrize(
    "command",
    ["ooc: whisper " + "," * 5_000, "whisper " + "&a" * 90 + " b c", "roll secret " * 3_000],
    ids=["commas", "ampersands", "prefixes"],
)
def test_a_tangled_command_is_still_one_command(game, command):
    assert len(game.attempt("Ann", f"[[{command}]]").post.entries) == 1
