import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from pbp.admin import doctor
from pbp.app import open_campaign, rulebook
from pbp.game.splitting import Typed
from pbp.refusal import Refusal
from tests.cli.test_completion import offered
from tests.support.game import loaded_dice
from tests.support.systems import HILLFOLK, numbers, sample_sheet

MISTAKES = [
    ('name = "Hillfolk"', "", "name is missing"),
    ('"Hillfolk"', "“Hillfolk”", "straight quotes"),
    ('"number" }', '"numbr" }', "fields.scars.kind is wrong. .* “number”"),
    ("pick =", "pik =", "rolls.risk is wrong. .* “pick”"),
    ('pick = "stats"', 'pick = "stat"', "rolls.risk.pick is wrong. .* “stats”"),
    ('pick = "stats"', "", "uses “it”, but picks nothing"),
    ("max(0, bold)", "max(0, blod)", "derived.stamina is wrong. .* “bold”"),
    ("max(0, bold)", "hurt", "derived.stamina is worked out from itself"),
    ("max(0, bold)", "1d6", "derived.stamina is wrong. .* cannot roll"),
    ("total >= 7", "total.real", "rolls.risk.outcomes.2.when is wrong"),
    ("{it + mod}", "{total}", "rolls.risk.dice uses “total” before the dice fall"),
    ("2d6+{it + mod}", "2d6 vs 7", "rolls.risk.dice should be one roll"),
    ("scars = 1", "stamina = 1", "rolls.risk.outcomes.3.add.stamina is wrong"),
    ('when = "total >= 10", ', "", "outcomes.1 has no “when”"),
    ("rolls.wish", "rolls.whisper", "rolls.whisper is wrong. .* already a command"),
    ("rank = {", "xp = {", "Every sheet has xp"),
    ("rank = {", "sly = {", "has the name “sly” too"),
    ('"1-4"', '"1-3"', "tables.sky is wrong. 1d6 can come to 4"),
    ('"1-4"', '"1-5"', "Two rows have 5"),
    ("Cloud", "{sky}", "never in a circle"),
]


def test_a_mistake_names_its_key_and_the_cure():
    for right, wrong, message in MISTAKES:
        assert right in HILLFOLK
        with pytest.raises(Refusal, match=message):
            rulebook("system.toml", HILLFOLK.replace(right, wrong, 1))


def test_init_copies_the_file_or_leaves_nothing_behind(pbp, tmp_path):
    (path := tmp_path / "Hill Folk.toml").write_text(HILLFOLK.replace("rank //", "rnak //"))
    init = ("init", tmp_path / "g", "--rules", path, "--address", "g@x.test", "--qm", "q@x.test")
    assert f"{path}: derived.stamina" in pbp(*init, status=1).output
    assert not (tmp_path / "g").exists()
    path.write_bytes(HILLFOLK.replace("\n", "\r\n").encode("utf-8-sig"))
    pbp(*init)
    assert (tmp_path / "g" / "system.toml").read_text() == HILLFOLK


def test_its_rolls_are_shell_commands_with_help_and_completion(game, pbp):
    assert (
        "+1 bold +2 Ann" in pbp("-C", game.folder, "risk", "bold", "--mod", 2, "--as", "Ann").output
    )
    assert "wish" in pbp("-C", game.folder, "--help").output
    assert offered(f"-C {game.folder} risk ") == ["bold", "sly"]
    assert "risk bold" in game.welcomes["ann"].text


def edit(game, text):
    (game.folder / "system.toml").write_text(text)
    game.sent()
    for _ in range(2):
        game.reopen()
    return [mail.text for mail in game.sent("qm")]


def finding(game):
    return next(f for f in doctor.examine(game.folder, open_campaign, 0) if f.check == "Rules")


def test_a_broken_edit_is_told_once_and_survives_a_backup(game, pbp, tmp_path):
    edit(game, HILLFOLK.replace("Clean", "Neat"))
    (told,) = edit(game, broken := HILLFOLK.replace("rank //", "rnak //"))
    assert "derived.stamina is wrong" in told
    assert finding(game).verdict == "failed"
    pbp("-C", game.folder, "backup", tmp_path / "b.zip")
    pbp("restore", tmp_path / "b.zip", tmp_path / "new")
    assert (tmp_path / "new" / "system.toml").read_text() == broken
    assert "Neat" in pbp("-C", tmp_path / "new", "risk", "bold", "+20", "--as", "Ann").output
    assert edit(game, HILLFOLK) == [] and finding(game).verdict == "ok"


def test_an_edit_loses_no_value_and_changes_no_past_roll(game):
    rolled = game.post("Ann", "[[risk bold]] [[mark scars 4]]", [3, 4])
    (told,) = edit(game, 'name = "Other"\n[fields]\nbold = { kind = "text" }')
    assert "Wyn Ash has bold, sly" in told
    assert "Clean" in game.qm(f"[[rule {rolled.id} mod 2]]", [])
    game.import_sheet("Ann", game.post("Ann", "[[sheet]]").post.entries[0].notes[0].text)
    edit(game, HILLFOLK.replace("[derived]", 'fame = { kind = "number", default = 7 }\n[derived]'))
    assert numbers(game).items() >= {"scars": 4, "sly": -1, "fame": 7}.items()
    assert game.sheet("Ann").notes == []


def test_doctor_tries_each_roll(game):
    edit(game, HILLFOLK.replace('dice = "1d6"', 'dice = "1d6+{6 / (sly + 1)}"'))
    assert "rolls.wish fails for Wyn Ash. “6 / (sly + 1)” divides by zero." in finding(game).words


def test_a_rulebook_takes_tables_from_the_file(new_game):
    game = new_game("bretwalda")
    edit(game, HILLFOLK[HILLFOLK.index("[tables") :])
    assert "Cloud" in game.qm("[[table sky]]", [1])


def test_every_command_in_the_guide_runs_in_its_system(playing):
    guide = (Path(__file__).parents[3] / "docs" / "systems.md").read_text(encoding="utf-8")
    game = playing(re.search(r"```system\n(.*?)```", guide, re.S)[1], "Pim\nDex 1\nGear: rope")
    game.post("Bob", "[[create: Wren]]")
    rolled = game.post("Ann", "[[brave nerve]] [[flare]]")
    for command in re.findall(r"`\[\[(.*?)\]\]`", guide.partition("## Playing")[2]):
        by_qm = re.match("award|call|fight|next|peace|rule|table|secret|.* as Pim", command)
        game.post("qm" if by_qm else "Ann", [Typed(command.replace("31", str(rolled.id)))])


def test_any_system_gives_a_result_or_a_refusal(playing):
    chance, loaded = random.Random(1), 0
    pieces = re.split(r"(\w+)", HILLFOLK)
    strays = [
        *pieces[1::2],
        "0",
        "-9",
        "99999999999",
        "faces",
        "vs",
        "true",
        "[]",
        "{}",
        "1/0",
        "é",
    ]
    game, drawn = playing(), []

    def draw(sides):
        drawn.append(chance.randint(1, sides))
        return drawn[-1]

    for _ in range(120):
        changed = list(pieces)
        changed[chance.randrange(1, len(pieces), 2)] = chance.choice(strays)
        with suppress(Refusal):
            game.campaign.ruleset = rulebook.__wrapped__("system.toml", "".join(changed))
            loaded += 1
            for command in ("risk bold", "wish", "sheet", "table sky", "clear charms"):
                drawn.clear()
                with loaded_dice(draw):
                    entry = game.attempt("Ann", f"[[{command}]]").post.entries[0]
                assert not (entry.refused and drawn), entry
            with game.campaign.read() as tx:
                game.campaign.ruleset.review(tx.table())
    assert 10 < loaded < 100


@pytest.mark.parametrize(
    "rules", ["freeform", "pbta", "old-school", "percentile", "fudge", "dice-pool"]
)
def test_each_ready_system_reads_its_sample_sheet_and_prints_one_that_reads_back(new_game, rules):
    game = new_game(rules, players=["Ann"])
    assert len(game.import_sheet("Ann", sample_sheet(rules)).post.entries[0].notes) == 1
    before = game.sheet("Ann")
    game.import_sheet("Ann", game.post("Ann", "[[sheet]]").post.entries[0].notes[0].text)
    assert game.sheet("Ann") == before
    with game.campaign.read() as tx:
        assert game.campaign.ruleset.review(tx.table()) == []
