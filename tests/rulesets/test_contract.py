"""What every ruleset must do, whatever its rules."""

import ast
import inspect
import json
import random
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest

from pbp import rulesets
from pbp.campaign import rules_file, settings
from pbp.campaign.bundled import bundled
from pbp.commands import shared
from pbp.commands.characters import glance
from pbp.commands.help import crib
from pbp.game.arguments import parse_command
from pbp.game.grammar import read_command
from pbp.game.ledger import Entry
from pbp.game.splitting import Typed
from pbp.game.verbs import Form
from pbp.posting.shell import post_from_shell
from tests.support.game import TOY_TEMPLATES


@dataclass
class Scene:
    sheets: list[str]
    roll: str
    """A command that rolls from a sheet."""
    opening: str = ""
    """The QM's post that brings in whatever the verbs' examples speak of."""


def example_sheets(name):
    paths = sorted((bundled("campaigns") / name / "sheets").iterdir())
    return [path.read_text(encoding="utf-8") for path in paths]


SCENES = {
    "bretwalda": Scene(example_sheets("bretwalda"), "check hunt", "[[foes 3 wolves]] [[fight]]"),
    "gritwit": Scene(example_sheets("gritwit"), "check dex", "[[fight 3 wolves, toll-keeper]]"),
    "toy": Scene(["Pip Underleaf\nKnacks\n- climbing", "Tansy"], "dare climbing"),
    "pbta": Scene([*example_sheets("pbta"), "Wren"], "move cool", "[[fight 3 wolves, the reeve]]"),
    "dice-pool": Scene(
        [*example_sheets("dice-pool"), "Wren"], "test will", "[[fight 3 wolves, the reeve]]"
    ),
}
PLAYERS = ("Ann", "Bob")
NAMES = "[[set Ann aliases Aelfstan, Mirela: examples]] [[set Bob aliases Wulfric: examples]]"


@pytest.fixture(params=SCENES)
def rules(request):
    return request.param


@pytest.fixture
def scene(rules):
    return SCENES[rules]


@pytest.fixture
def game(new_game, rules, scene):
    """Ann and Bob have a character each."""
    game = new_game(rules)
    for player, sheet in zip(PLAYERS, scene.sheets, strict=False):
        assert "disagrees" not in game.import_sheet(player, sheet)
    return game


def own_rules(name):
    is_file = name not in rulesets.MODULES
    return rulesets.load(name, rules_file.read(rules_file.shipped(name)) if is_file else None)


def shown(pbp, game, *options):
    return pbp("-C", game.folder, "sheet", "show", "Ann", *options).output


# Verbs


def test_every_verb_has_help_and_a_name_of_its_own(rules):
    own = own_rules(rules).verbs
    names = [name for verb in own for name in (verb.name, *verb.aliases)]
    taken = {name for verb in shared.VERBS for name in (verb.name, *verb.aliases)}
    assert len(names) == len(set(names))
    assert set(names) & taken <= {"rule", "set"}
    assert [verb.name for verb in own if not (verb.summary and verb.examples)] == []


def test_every_example_parses_as_its_own_verb(game, scene, rules):
    game.qm(NAMES + scene.opening)
    game.qm("[[scene: One]] [[scene: Two]] [[scene: Three]]")
    game.qm("[[scene Bob: Four]]")
    game.qm("[[scene end]]")
    claim = game.post("Ann", "[[belief goal: Live | Run]] [[claim goal upheld]]").post.entries[1]
    ruleset = own_rules(rules).including(shared.VERBS)
    with game.campaign.read() as tx:
        for verb in ruleset.verbs:
            for example in verb.examples:
                table = tx.table()
                table.entry = Entry(id=0, author="qm", who="QM")
                # The examples speak of entry 31 and of request 12.
                typed = re.sub(r"^(rule|undo|approve|deny) \d+", rf"\1 {claim.id}", example)
                order = read_command(ruleset, typed)
                assert order.verb is verb, example
                parse_command(table, order)


def test_the_crib_is_five_commands_with_their_meanings(game):
    with game.campaign.read() as tx:
        lines = crib(tx.table())
    assert len(lines) == 5
    for command, meaning in lines:
        assert read_command(game.campaign.ruleset, command)
        assert meaning in game.welcomes["ann"].text


def random_commands(chance, ruleset, count):
    """The verbs' examples, some as they are and some jumbled with other words."""
    verbs = [*ruleset.verbs * 4, *shared.VERBS]
    words = [word for verb in verbs for example in verb.examples for word in example.split()[1:]]
    words += ["0", "-1", "99999", "1d0", ",", '"', "é", "all", "none", "as Aelfstan", "as Wulfric"]
    for _ in range(count):
        verb = chance.choice(verbs)
        command = chance.choice(verb.examples or [verb.name]).split()
        own = [param.word for param in verb.params if param.form in (Form.NAMED, Form.FLAG)]
        for _ in range(chance.choice([0, 0, 0, 1, 1, 3])):
            at = chance.randint(1, len(command))
            command[at : at + chance.randint(0, 1)] = [chance.choice(own * 20 + words)]
        yield chance.choice([""] * 8 + ["overrule ", "secret "]) + " ".join(command)


@pytest.mark.parametrize("rules", [name for name in SCENES if name != "pbta"])  # one system will do
@pytest.mark.parametrize("seed", [1, 2])
def test_any_command_gives_a_result_or_a_refusal(game, scene, rules, seed):
    chance = random.Random(seed)

    def post(author, *commands):
        parts = list(map(Typed, commands))
        return post_from_shell(game.campaign, parts, author, to="everyone")[0].entries

    results = 0
    for _ in range(5):
        # Whoever has died or retired is replaced, so that there is always something to act on.
        sheets = [f"sheet import {p}: {s}" for p, s in zip(PLAYERS, scene.sheets, strict=False)]
        latest = post("qm", *sheets, *re.findall(r"\[\[(.*?)\]\]", NAMES + scene.opening))[-1].id
        for command in random_commands(chance, own_rules(rules), 50):
            command = re.sub(r"\b(?:31|12)\b", str(latest - chance.randint(0, 5)), command)
            entry = post(chance.choice(["qm", *PLAYERS]), command)[0]
            assert entry.notes, command
            if entry.refused:
                assert not (entry.rolls or entry.draws or entry.changes), command
            latest, results = entry.id, results + (not entry.refused)
    assert 25 < results < 225


# Words


def test_every_kind_of_note_that_the_source_names_has_its_macro(rules):
    module = import_module(rulesets.MODULES.get(rules, "pbp.rulesets.systems"))
    source = Path(inspect.getfile(module))
    files = source.parent.glob("*.py") if source.name == "__init__.py" else [source]
    notes = {
        path.stem: path.read_text(encoding="utf-8")
        for folder in (bundled("templates"), TOY_TEMPLATES)
        for path in (folder / "notes").glob("*.txt")
    }
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in files]
    constants = {n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)}
    kinds = [text for text in constants if re.fullmatch(r"[a-z_]{2,}\.[a-z_]{2,}", str(text))]
    assert kinds
    name = own_rules(rules).name
    for kind in [*kinds, *(f"{name}.{macro}" for macro in ("sheet", "glance", "crib"))]:
        file, macro = kind.split(".")
        assert re.search(rf"{{%-? macro {macro}\(", notes.get(file, "")), kind


def test_a_glance_is_one_line(game):
    with game.campaign.read() as tx:
        assert len(glance(tx.table(), game.sheet("Ann")).splitlines()) == 1


# Settings


def test_every_house_rule_is_explained_and_written_so_that_it_reads_back(game):
    house = game.campaign.ruleset.house
    assert [name for name, field in house.model_fields.items() if not field.description] == []
    assert settings.load(game.folder).house == house()


@pytest.mark.parametrize(
    "name", sorted(path.parent.name for path in bundled("campaigns").glob("*/campaign.toml"))
)
def test_each_example_campaign_has_the_usual_house_rules(name):
    example = settings.load(bundled("campaigns") / name)
    assert example.house == rulesets.load(example.rules).house()


# Sheets


def test_a_sheet_imports_back_unchanged_here_and_into_a_fresh_campaign(game, new_game, rules, pbp):
    game.post("Ann", "[[belief world: Luck is made]]")
    game.qm("[[award Ann glory 1 dice 1]] [[set Ann aliases Nan, The Wren: known so]]")
    text, fields = shown(pbp, game), json.loads(shown(pbp, game, "--json"))
    assert fields.keys() >= {"name", "glory", "xp", "beliefs"}
    for campaign in (game, new_game(rules)):
        assert "disagrees" not in campaign.import_sheet("Ann", text)
        assert shown(pbp, campaign) == text
        assert json.loads(shown(pbp, campaign, "--json")) == fields


def test_an_npcs_sheet_and_rolls_reach_no_player(new_game, rules, scene):
    game = new_game(rules)
    name = game.import_sheet("npc", scene.sheets[0]).post.entries[0].character
    assert game.qm(f"[[{scene.roll} as @{name}]]").rolls
    assert game.sent("ann") == []
    game.qm(f"[[introduce @{name}]]")
    assert "Only the QM" in game.refused("Ann", f"[[sheet @{name}]]")


# What the core gives every ruleset


def test_a_roll_answers_a_call_and_is_ruled_on_with_the_same_dice(game, scene):
    game.qm(f"[[call Ann {scene.roll}]]")
    assert scene.roll in game.post("Ann", "[[status]]")
    rolled = game.post("Ann", f"[[{scene.roll}]]")
    assert "You owe nothing" in game.post("Ann", "[[status]]")
    ruled = game.qm(f"[[rule {rolled.id} vs 99]]", dice=[]).roll
    assert (ruled.faces, ruled.target) == (rolled.roll.faces, 99)


def test_a_belief_pays_and_undo_takes_it_back(game):
    game.post("Ann", "[[belief goal: The door must open | I will try every key]]")
    before = game.sheet("Ann")
    paid = game.qm("[[award Ann goal fulfilled]]")
    after = game.sheet("Ann")
    assert (after.xp, after.glory) == (before.xp + paid.rolls[0].total, before.glory + 1)
    game.qm(f"[[undo {paid.id}]]")
    assert game.sheet("Ann") == before
