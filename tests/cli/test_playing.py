import json

import pytest


@pytest.fixture
def run(game, pbp):
    return lambda *args, **how: pbp("-C", game.folder, *args, **how)


def log(run, *filters):
    return json.loads(run("log", "--json", *filters).stdout)


def test_the_log_has_an_entry_for_each_command_oldest_first(game, run):
    game.mail("Ann", "Up. [[2d6kh1+1 vs 4 # leap]] [[oops]]", Message_ID="<1@x.test>")
    rolled, refused = log(run)[-2:]
    (roll,) = rolled["rolls"]
    assert (rolled["author"], rolled["message_id"]) == ("Ann", "<1@x.test>")
    assert rolled["command"] == "2d6kh1+1 vs 4 # leap"
    assert (roll["label"], len(roll["faces"]), roll["total"]) == ("leap", 2, max(roll["faces"]) + 1)
    assert (roll["target"], roll["success"]) == (4, roll["total"] >= 4)
    assert (refused["id"], refused["rolls"]) == (rolled["id"] + 1, [])


def test_the_log_filters(game, run):
    game.qm("[[scene: The Larder]] Smells of Ælfric's cheese.")
    game.post("Ann", "[[dare climbing]] [[whisper qm: I nibble]]")
    game.wait(days=2)
    game.qm("[[scene: The Yard]] [[award Tansy dice 1]]")

    def commands(*filters):
        return [entry["command"] for entry in log(run, *filters)]

    assert commands("--kind", "roll") == ["dare climbing", "award Tansy dice 1"]
    assert commands("--kind", "whisper") == ["whisper qm: I nibble"]
    assert commands("--character", "pip", "--scene", "larder") == commands("--scene", "1")[1:]
    assert commands("--since", "2027-03-02") == ["scene: The Yard", "award Tansy dice 1"]
    assert commands("--until", "2027-03-01", "--search", "NIBBLE") == ["whisper qm: I nibble"]
    assert commands("--as", "Bob", "--search", "nibble") == []
    assert "Ælfric's cheese" in run("log", "--search", "aelfric").output


@pytest.mark.parametrize(
    "words",
    [
        ["Pip", "--glory", "2", "--reason", "it's 18:00: tea"],
        ["Pip", "glory", "2:", "it's 18:00: tea"],
        ["pip underleaf glory 2: it's 18:00: tea"],
    ],
)
def test_a_verb_is_a_shell_command(game, run, words):
    assert "earns 2 Glory: it's 18:00: tea" in run("award", *words).output
    assert game.sheet("Pip").glory == 2


def test_as_names_a_player_or_a_character(run):
    run("dare", "climbing", "--mod", "-1", "--as", "Ann")
    run("dare", "climbing", "--as", "Pip", "--secret")
    assert [entry["author"] for entry in log(run)[-2:]] == ["Ann", "QM"]
    assert "Only the QM" in run("award", "Pip", "--glory", "1", "--as", "Ann", status=1).stderr


def test_help_comes_from_the_verbs_definition(run):
    shown = run("award", "--help").output
    assert "Experience Dice and Glory" in shown
    assert "--glory N" in shown
    assert "pbp award Aelfstan goal fulfilled --reason 'at last'" in shown


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["awrad"], "Did you mean “award”"),
        (["staus"], "Did you mean “status”"),
        (["award", "Pip", "--glroy", "1"], "glory"),
        (["post", "--as", "Anne", "Hi"], "Did you mean “Ann”"),
        (["post", " "], "empty"),
        (["sheet", "show", "Pipp", "--json"], "Did you mean “Pip”"),
        (["player", "add", "Cy", "not-an-address"], "should be a mail address"),
        (["player", "add", "Cy", "ann@players.test"], "already the address of Ann"),
        (["player", "add", "gm", "cy@players.test"], "Choose another name"),
    ],
)
def test_an_error_is_a_sentence_on_stderr(run, args, says):
    result = run(*args, status=1)
    assert says in result.stderr
    assert result.stdout == ""


def test_outside_a_campaign_the_error_says_how_to_find_one(pbp, tmp_path):
    assert "pbp -C DIR" in pbp("-C", tmp_path, "status", status=1).stderr


def test_a_post_from_standard_input_or_the_editor(game, run, monkeypatch):
    run("post", "-", input=b"\xef\xbb\xbf# Dusk\r\n\r\nThe cat *stirs*.\r\n")
    assert ">Dusk</h1>" in game.sent("ann")[0].html
    monkeypatch.setenv("VISUAL", "sh -c 'echo Dawn. >> \"$0\"'")
    assert "Dawn." in run("post", "--preview", "Ann").output
    assert game.sent() == []
    run("post")
    assert game.sent("ann")[0].text.count("Dawn.") == 2
    assert not (game.folder / "draft.md").exists()


def test_review_shows_a_claim_beside_the_post_that_earned_it(game, run):
    game.post("Ann", "[[belief goal: Bell the cat]] [[belief world: Cats lie]]")
    game.post("Ann", "I tie the bell on.")
    game.post("Ann", "[[claim goal fulfilled]] [[claim world upheld]]")
    shown = run("review", input="1 glory 3: brave\n2: not yet\n").output
    assert "I tie the bell on." in shown
    assert game.sheet("Pip").glory == 3
    assert "Nothing awaits" in run("review").output


def test_a_sheet_shown_imports_back_unchanged(game, run, tmp_path):
    typed = tmp_path / "sheet.txt"
    typed.write_text(
        "\nSorrel\nAKA: Red\nGoal: Out | Dig\n-1 to all in daylight\nKnacks\n- digging"
    )
    assert "Line 5: -1 to all" in run("sheet", "import", typed, "--player", "Bob").output
    before = run("sheet", "show", "red", "--json").stdout
    typed.write_text(run("sheet", "show", "red").stdout)
    assert "notes" not in run("sheet", "import", typed, "--player", "Bob").output
    assert run("sheet", "show", "red", "--json").stdout == before


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["secret", "1d20"], "private #"),
        (["2d6+1", "vs", "8"], "vs 8"),
        (["OOC:", "back", "soon"], "out of character: back soon"),
        (["sheet", "Pip"], "Knacks"),
    ],
)
def test_the_shell_takes_a_command_as_a_post_would(run, words, shown):
    assert shown in run(*words).output


@pytest.mark.parametrize(
    "line",
    [
        "secret aloud: the reeve did it",
        "Secret aloud -- : the reeve did it",
        "blind ooc --words reeve",
        "secret call all dare hiding vs 12: the reeve",
        "blind award Pip dice 1: the reeve",
        "secret turn extend 24h: the reeve",
        "aloud: the reeve did it --secret",
        "aloud: the reeve did it --secrte",
        "aloud: the reeve did it -sceret",
        "aloud: the reeve did it -s",
        "aloud: the reeve did it —secret",
        "aloud: the reeve did it --to=Ann",
        "award Pip dice 1: the reeve --reason --secret",
        "roll 1d20 # the reeve --sceret",
        "dare the reeve --secrte --as Pip",
    ],
)
def test_what_was_meant_to_be_secret_is_refused_and_not_published(game, run, line):
    game.qm("[[turn 24h]]")
    game.sent()
    run(*line.split(), status=1)
    assert game.sent("bob") == []


def test_dashes_in_free_text_and_options_of_a_called_roll_are_kept(game, run):
    assert "wait -- no --yes —Never" in run("ooc:", "wait", "--", "--", "no --yes", "—Never").output
    run("call", "Pip", "dare", "climbing", "--mod", "-1")
    assert game.post("Ann", "[[dare climbing]]", dice=[5]).roll.total == 6


def test_overrule_goes_before_a_public_verb_and_help_offers_only_what_fits(run):
    assert "overruled" in run("overrule", "call", "Pip", "1d6").output
    assert "--secret" not in run("aloud", "--help").output


def test_as_names_the_roller_of_labelled_dice(run):
    run("roll", "1d20 # leap", "--as", "Pip")
    (entry,) = log(run, "--character", "Pip", "--kind", "roll")
    assert entry["rolls"][0]["label"] == "leap"


def test_words_that_start_with_a_dash_are_not_a_call_for_help(run):
    assert "Who goes there" in run("post", "- Who goes there? [[1d6]]").output
    assert "hush" in run("ooc", ":", "- hush").output
    assert log(run)[-1]["notes"][0].endswith("- hush")
    assert "Usage:" in run("post", "-h").output
