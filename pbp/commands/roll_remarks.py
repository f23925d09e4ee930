"""A roll to which its author has added something from their sheet, which cannot change the dice."""

from contextlib import suppress
from dataclasses import replace

from pbp.commands.characters import sheet_text
from pbp.game.engine import try_out
from pbp.game.grammar import Command, read_command, split_free_text
from pbp.game.ledger import Entry
from pbp.game.related import gist
from pbp.game.rephrasing import readable
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.regex import Regex

_WITH_A_THING = Regex(r"(?i)(?P<roll>.+?) (?P<remark>(?:with|using) (?P<thing>[^\d:]+))")
_WITH_A_NUMBER = Regex(r"(?P<roll>\D+?) (?:vs\.? )?\(?(?P<number>\d{1,3})%?\)?")


def roll_with_a_thing(table: Table, text: str) -> list[Command]:
    """Read `check dex with my rope` as the roll and its label, if the sheet lists a rope."""
    found = _WITH_A_THING.fullmatch(text)
    if not (found and (roll := _roll(table, found["roll"])) and (thing := gist(found["thing"]))):
        return []
    sheets = (sheet_text(table, sheet) for sheet in table.characters_of(table.author.key))
    listed = (line for sheet in sheets for line in sheet.splitlines() if line.startswith("- "))
    if not any(thing <= gist(line) for line in listed):
        return []
    return [readable(table, replace(roll, rest=f"{roll.rest}: {found['remark']}")) or roll]


def roll_with_its_target(table: Table, text: str) -> list[Command]:
    """Read `check dex 15` as `check dex`, if 15 is what that is rolled against in any case."""
    head, label = split_free_text(text)
    found = _WITH_A_NUMBER.fullmatch(head.strip())
    if not (found and (roll := _roll(table, found["roll"] + (label and f": {label}")))):
        return []
    tried = try_out(table, Typed(roll.as_typed, command=roll))
    rolls = tried.rolls if isinstance(tried, Entry) else []
    # Accepting a guess at a hidden difficulty would reveal it.
    targets = [each.target for each in rolls[:1] if not each.hidden_target]
    return [roll] if int(found["number"]) in targets else []


def _roll(table: Table, text: str) -> Command | None:
    with suppress(Refusal):
        if (command := read_command(table.ruleset, text)).verb.roll:
            return readable(table, command)
    return None
