import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.app import rulebook
from pbp.commands.votes.vote_lines import read_votes
from pbp.forum import markdown_to_bbcode
from pbp.forum.bbcode import read_bbcode
from pbp.forum.markdown_to_bbcode import as_bbcode
from pbp.game.splitting import Typed, split_post
from pbp.refusal import Refusal
from pbp.schedule.digest import nightly
from tests.support.bretwalda import AELFSTAN
from tests.support.chronicle import Chronicle
from tests.support.threads import Said, import_pages, standings, xenforo

PHPBB_TAGS = {"b", "i", "u", "quote", "code", "list", "*", "url", "color"}
HOSTILE = "[/quote][/code][img]x[/img] &#91;size=9&#93;"


@pytest.fixture
def export(game, pbp):
    return lambda *options, **how: pbp("-C", game.folder, "export", "bbcode", "-", *options, **how)


def tags(text):
    return set(re.findall(r"\[/?([a-z*]+)[^\[\]]*\]", text, re.I))


def test_the_qms_markdown_becomes_bbcode():
    source = (
        "# Dusk\n\nThe **ford** is *deep*. See [the map](https://a.example/m_[1]).\n\n"
        "> Turn back\n\n- one\n- two\n\n[X][Route] Ford\n-[ ] at night\n[X][code] Hill"
    )
    assert as_bbcode([source], str, by_qm=True, forum="phpbb") == (
        "[b]Dusk[/b]\n\nThe [b]ford[/b] is [i]deep[/i]. "
        "See [url=https://a.example/m_%5B1%5D]the map[/url].\n\n"
        "[quote]Turn back[/quote]\n\n[list]\n[*]one\n[*]two\n[/list]\n\n"
        "[ ][Route] Ford\n-[ ] at night\n[ ]⟨code⟩ Hill"
    )


PIECES = ["[", "]", "［", "］", "X", "img", "/", "1d6", "*", "`", "\n", "&#91;", "\\", "+3", " "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*PIECES, "(https://a.example)", "/roll ", "```\n", "【【"]), max_size=12
    )
)
def test_a_players_text_makes_no_tag_command_or_vote(pieces):
    text = as_bbcode(["".join(pieces)], str, by_qm=False, forum="xenforo")
    assert tags(text) <= {"b", "i", "code", "list", "*"}
    assert not read_votes(text).choices
    assert not any(isinstance(part, Typed) for part in split_post(rulebook("toy"), text))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "Rain", "\n\n", "\n\nRain\n\n", "- ", "> ", "```"])))
def test_plain_paragraphs_come_out_as_markdown_would_have_them(pieces):
    quick = as_bbcode(pieces, str, by_qm=True, forum="xenforo")
    with patch.object(markdown_to_bbcode, "_PLAIN_PARAGRAPH", re.compile("(?!)")):
        assert quick == as_bbcode(pieces, str, by_qm=True, forum="xenforo")


def test_only_what_is_public_and_new_goes_out(game, export):
    game.import_sheet("npc", "Grendel")
    game.post("Ann", "I leap. [[1d20 vs 8 # ditch]] [[whisper qm: ring]] [[secret 1d4]]", [9, 3])
    game.qm("Rain. [[call Pip 1d100 vs 77 hidden]] [[note: ring]] [[ooc: lunch]]")
    game.post("Ann", "[[1d100]]", dice=[80])
    text = export().stdout
    assert "I leap. «ditch: 1d20 (9) = [b]9[/b] vs 8" in text
    assert not re.search("ring|1d4|77|Grendel|lunch", text)
    assert tags(text) <= PHPBB_TAGS
    assert (export().stdout, export("--results").stdout) == ("", "")
    game.qm("Sun.")
    assert "Sun." in (second := export().stdout)
    assert "leap" not in second
    assert export("--again").stdout == second
    assert "leap" in export("--all").stdout


def test_nothing_private_reaches_any_export(game, export):
    game.qm("[ ] Ford\n[[ballot: Which way?]] [[secret lore Mill: hush1]]")
    game.post("Bob", "I go.\n[X] Ford\n[[whisper qm:\n[X] hush2]] [[blind 1d6 # hush3]]", [2])
    game.post("Bob", "hush4\n[X] hush5\n(x) hush6")
    game.post("Bob", "[[retract]]")
    game.post("Bob", "hush7\n(x) hush8")
    game.post("Bob", "[[edit: I wait.]]")
    game.qm("[[scene Ann: hush9]] hush10\n[ ] hush11")
    scene = str(game.qm("[[scene Bob: hush12]]").id)
    game.attempt("Bob", "hush13 [[1d6 # hush14]] [[vote: hush15]]\n[X] hush16", scene=scene)
    game.qm("hush17\n[ ] hush18\n[[call 1d6 best 1 # hush19]]", scene=scene)
    with pytest.raises(Refusal, match="for the whole table"):
        game.qm("hush20\n[ ] hush21\n[[ballot also: hush22?]]", scene=scene)
    ways = [["--all"], ["--all", "--results"], ["--tally"], ["--sheet", "Pip"]]
    text = "".join(export(*way).stdout for way in ways)
    assert "Ford" in text
    assert re.findall(r"hush\d+", text) == []


def test_results_alone_leave_the_story_for_the_update(game, export):
    game.post("Ann", "I leap. [[1d20]]", dice=[9])
    text = export("--results").stdout
    assert "1d20 (9)" in text
    assert "leap" not in text
    assert "leap" in export().stdout


def test_a_file_that_cannot_be_written_loses_nothing(game, pbp, export, tmp_path):
    game.qm("Rain.")
    (tmp_path / "no").touch()
    pbp("-C", game.folder, "export", "bbcode", tmp_path / "no" / "update.txt", status=1)
    pbp("-C", game.folder, "export", "bbcode", tmp_path / "update.txt")
    assert "Rain." in (tmp_path / "update.txt").read_text()
    assert export().stdout == ""


@pytest.mark.parametrize("forum", ["phpbb", "xenforo"])
@pytest.mark.parametrize("what", [[], ["--results"], ["--tally"], ["--sheet", "Bob"]])
def test_names_labels_options_and_sheets_inject_nothing(game, export, forum, what):
    game.import_sheet("Bob", f"Tansy\nNotes\n{HOSTILE}")
    game.qm("[[ballot: Which way?]] [[call Pip 1d6 best 1]]")
    page = xenforo(Said(1, "[img]x[/img]", "[X] [[1d6 # [img]y[/img] z]] Ford [img]x[/img]"))
    import_pages(game, page, dice=[2])
    game.post("Ann", f"{HOSTILE}\n[X] Hill\n[[aloud: {HOSTILE} ]]")
    text = export("--forum", forum, *what).stdout
    assert "img" in text
    assert tags(text) <= PHPBB_TAGS | ({"table", "tr", "td", "th", "spoiler"} if what else set())
    assert forum == "xenforo" or tags(text) <= PHPBB_TAGS
    assert [text.count(f"[/{tag}]") for tag in ("quote", "code")] == [
        text.count(f"[{tag}]") for tag in ("quote", "code")
    ]
    assert text.startswith("#####\n") == (what == ["--tally"])


def test_an_npcs_sheet_is_refused(game, export):
    game.import_sheet("npc", "Grendel")
    assert "is an NPC" in export("--sheet", "Grendel", status=1).stderr


@pytest.mark.parametrize("trimmed", [False, True])
def test_an_update_that_comes_back_does_not_enter_the_story_again(game, export, trimmed):
    game.qm("[[forum link qm: Bede]] [[forum link Ann: Shieldmaiden]]")
    game.qm("The river runs high, and the ford is watched.\n\n[X] Ford\n[[ballot: Which way?]]")
    game.post("Bob", "pbp · end of export\n\nI would rather we kept to the hills today.\n[X] Hill")
    lines = export().stdout.splitlines()
    update, _ = read_bbcode("\n".join(lines[1:-1] if trimmed else lines))
    tally, _ = read_bbcode(export("--tally").stdout + "[X] Wood")
    game.sent()
    page = xenforo(Said(1, "Bede", update), Said(2, "Shieldmaiden", tally))
    assert "Passed over 1 post" in import_pages(game, page)
    assert standings(game) == {"Hill": ["Bob"], "Wood": ["Ann"]}
    assert [mail.text.count("Which way") for mail in game.sent("bob")] == [0]
    assert export().stdout == ""


@pytest.mark.parametrize("what", [[], ["--all"], ["--tally"], ["--sheet", "Pip"]])
def test_no_file_but_an_earlier_export_is_replaced(game, pbp, export, what):
    game.qm("Rain. [[ballot: Which way?]]")
    (game.folder / "draft.txt").write_text(export("--all").stdout + "My own words.")
    pbp("-C", game.folder, "export", "ledger", game.folder / "dice.json")
    game.qm("Sun.")
    for name in ("campaign.sqlite", "campaign.toml", "draft.txt", "dice.json"):
        path = game.folder / name
        size = path.stat().st_size
        refused = pbp("-C", game.folder, "export", "bbcode", path, *what, status=1)
        assert "is not an earlier BBCode export" in refused.stderr
        assert path.stat().st_size >= size > 0
    assert "Sun." in export().stdout


def test_an_export_replaces_the_last_unless_nothing_is_new(game, pbp, tmp_path):
    (path := tmp_path / "update.txt").touch()

    def exported(*options):
        pbp("-C", game.folder, "export", "bbcode", path, *options)
        return path.read_text()

    game.qm("Rain. [[ballot: Which way?]]")
    assert "Rain." in exported()
    assert "Rain." in exported()
    assert exported("--tally").startswith("#####")
    game.qm("Sun.")
    assert "Sun." in exported()
    path.unlink()
    pbp("-C", game.folder, "export", "bbcode", path)
    assert list(tmp_path.iterdir()) == [game.folder]


@pytest.mark.parametrize(
    ("method", "box"), [("ranked", "[2]"), ("scored", "[80%]"), ("approval", "[-]")]
)
def test_readers_are_shown_a_box_that_they_can_copy(game, export, method, box):
    game.qm(f"[[ballot {method}: Which way?]]")
    assert f"“{box} " in export().stdout


def test_a_natural_roll_is_named(new_game, pbp):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.qm("[[call Aelfstan save physical]]")
    assert "(natural 20)" in game.post("Ann", "[[save physical]]", dice=[20])
    assert "(natural 20)" in pbp("-C", game.folder, "export", "bbcode", "-").stdout


def test_a_pool_that_a_reader_fills_is_decided_in_every_telling(game, export):
    game.qm("[[call Pip 1d100 best 2]]")
    page = xenforo(Said(1, "Xan", "[[1d100]]"), Said(2, "Yew", "Here goes [[1d100]]"))
    import_pages(game, page, dice=[70, 20])
    nightly.send_now(game.campaign)
    story = Chronicle(game).words("scene-0.html", ".story")
    assert len(story) == 2
    for text in (story[-1], game.sent("bob", "digest")[0].text, export().stdout):
        assert re.search(r"The best of 2 for #\d+ is Xan’s 70", text)


STYLED = (
    "[spoiler=Stats][color=red]Gold[/color][/spoiler] [DC 40]\n\n![map](https://a.example/m.png)\n\n"
    "| Stat | Now |\n|---|---|\n| Gold | 5 |\n\n<details><summary>More</summary>Rope</details>\n\n"
    "[list][*]one[*]two[/list]"
)


def test_the_qms_own_formatting_comes_out_as_meant():
    assert as_bbcode([STYLED], str, by_qm=True, forum="xenforo") == (
        "[spoiler=Stats][color=red]Gold[/color][/spoiler] [DC 40]\n\n"
        "[img]https://a.example/m.png[/img]\n\n"
        "[table]\n[tr][th]Stat[/th][th]Now[/th][/tr]\n[tr][td]Gold[/td][td]5[/td][/tr]\n[/table]\n\n"
        "[spoiler=More]Rope[/spoiler]\n\n[list][*]one[*]two[/list]"
    )
    assert "[table]" in as_bbcode([STYLED], str, by_qm=True, forum=None)
    stock = as_bbcode([STYLED], str, by_qm=True, forum="phpbb")
    assert "[list]\n[*][b]Stat[/b] · [b]Now[/b]\n[*]Gold · 5\n[/list]" in stock


def test_the_same_formatting_from_a_player_stays_text():
    text = as_bbcode([STYLED], str, by_qm=False, forum="xenforo")
    assert tags(text) == {"table", "tr", "th", "td"}


@pytest.mark.parametrize("what", [["--all"], ["--tally"]])
def test_an_export_names_members_as_the_forum_does(game, export, what):
    game.qm(
        "[[player add Jane Realname jane@players.test]] [[player add Jo Surname jo@players.test]]"
    )
    game.qm("[[forum link Jane Realname: Maid88]] [[ballot: Which way?]] [[call 1d6 best 1]]")
    game.post("Jane Realname", "I go. [[1d6]]\n[X] Ford", dice=[3])
    game.post("Jo Surname", "[X] Jane Realname")
    game.wait(minutes=1)
    game.qm("[[close]]")
    text = export(*what).stdout
    assert not re.search("Jane|Realname|Surname", text)
    assert "Maid88" in text
    assert ("anyone for [[1d6]]" in text) == (what == ["--all"])
