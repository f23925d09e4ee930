"""Plays a campaign of each ruleset, and keeps it in tests/stored for later versions to open."""

import json
import tempfile
from pathlib import Path

from click.testing import CliRunner

from pbp.admin.backups import back_up
from pbp.campaign.bundled import bundled
from pbp.cli.main import main
from pbp.schedule.digest import nightly
from pbp.store.database import SCHEMA
from tests.support.game import Game

STORED = Path(__file__).parent.parent / "stored"
RULES = {
    "bretwalda": ("check hunt", "create Osgar", "[[foes 2 wolves hp 30]] [[fight]]"),
    "gritwit": ("check dex", "create fighter", "[[fight 2 wolves]]"),
    "pbta": ("move cool", "create Osgar", "[[fight 2 wolves]]"),
}


def contents(folder):
    """What the QM can read of a campaign."""

    def read(*args):
        result = CliRunner().invoke(main, ["-C", str(folder), *args, "--json"])
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    sheets = [read("sheet", "show", player) for player in ("Ann", "Bob")]
    return {"log": read("log"), "sheets": sheets, "tally": read("tally")}


def play(folder, rules):
    """Leaves as many kinds of thing open as it can."""
    check, create, fight = RULES[rules]
    game = Game(folder, rules, players=("Ann", "Bob", "Cy"))
    sheets = [path.read_text() for path in sorted((bundled("campaigns") / rules).glob("sheets/*"))]
    for player, sheet in zip(("Ann", "Bob"), [*sheets, "Name: Moss"], strict=False):
        game.import_sheet(player, sheet)
    game.qm("[[scene: The Ford]] The water is *high*. [[note: the reeve lies]]")
    game.mail("Ann", f"I wade in. [[{check}]] [[belief goal: Cross | Swim]] [[secret 1d20]]")
    game.qm("[[award Ann goal upheld: brave]]")
    slip = game.qm("[[award Bob dice 2]]")
    game.qm(f"[[undo {slip.id}]]")
    game.qm("[[lore Wantage: a market town]] [[clock Alarm 6]] [[table sky: 1-4 Cloud; 5-6 Snow]]")
    game.qm("Arrows fly. [[1d6]] [[draft ambush]]")
    game.post("Bob", "I curse the reeve. [[1d6 # spite]] [[macro zap: 1d8+1]]")
    game.post("Bob", "[[retract]]")
    game.wait(hours=10)
    nightly.send_now(game.campaign)
    game.sent()
    game.mail("Ann", "[[claim goal fulfilled: I am across]] [[whisper Bob: follow me]]")
    game.mail("Bob", "[[order: I keep watch {1d6}]] [[timezone America/Chicago]]")
    game.mail("Cy", f"[[{create}]]")
    game.qm(f"[[call Bob 1d20 vs 12 hidden]] [[ballot: Ford or hill?]] [[turn 48h]] {fight}")
    game.mail("Ann", "[X] The hill")
    game.qm("[[scene Cy: The Mere]] Something stirs in the reeds.")
    game.receive(game.letter("Bob", "Unproven. [[1d6]]"))
    return game


if __name__ == "__main__":
    for rules in RULES:
        if not (path := STORED / f"{SCHEMA}-{rules}.zip").exists():
            with tempfile.TemporaryDirectory() as scratch:
                game = play(Path(scratch, "game"), rules)
                back_up(game.campaign, path)
                path.with_suffix(".json").write_text(json.dumps(contents(game.folder)) + "\n")
