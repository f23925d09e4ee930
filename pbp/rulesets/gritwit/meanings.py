"""What is meant by `dex`, `roll stealth`, `shoot the wolf` or `persuade the reeve`."""

import re

from pbp.game.grammar import Command
from pbp.game.names import Misspelt
from pbp.game.table import Table
from pbp.regex import Regex
from pbp.rulesets.attributes import ATTRIBUTE_NAMES
from pbp.rulesets.gritwit.blows import argue, armoury, attack
from pbp.rulesets.gritwit.checks import check
from pbp.rulesets.gritwit.conflict import Fray
from pbp.rulesets.gritwit.equipment import drop
from pbp.rulesets.gritwit.followers import morale
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.skills import skills_in_play, test
from pbp.rulesets.gritwit.specials import cast, special_called, special_described
from pbp.rulesets.gritwit.turns import done
from pbp.rulesets.meanings import (
    blow_meant,
    offer_roll,
    opening_word,
    roll_meant,
    turn_meant,
)

_DEEDS = {
    "test stealth": "sneak hide creep",
    "test climbing": "climb",
    "test tracking": "track",
    "check wis": "notice perception listen look spot",
    "check str": "lift push",
    "check dex": "jump",
}
_SKILLS = {
    "sneak": "stealth",
    "hide": "stealth",
    "climb": "climbing",
    "track": "tracking",
    "swim": "swimming",
}
"""The deeds that are only another word for a skill."""
_AS_A_SKILL = Regex(rf"(?i)\b(?:{'|'.join(_SKILLS)})\b")
_ANY_SKILL = Regex(r"(?P<verb>roll(?: for)?|check) [^\W\d_]{4,}(?: [^\W\d_]+)?", re.I)


def own_skills(table: Table, text: str) -> list[Command]:
    """Read a bare `skills` as asking to see them, unless they are yet to be chosen."""
    own = [table.sheet(sheet.key, Adventurer) for sheet in table.characters_of(table.author.key)]
    if text or not own or any(sheet.unfinished and not sheet.skills for sheet in own):
        return []
    return [Command(table.ruleset.vocabulary["sheet"], frozenset(), "", {"only": "skills"})]


def meanings(table: Table, text: str) -> list[Command]:
    first, rest = opening_word(text)
    own = [table.sheet(sheet.key, Adventurer) for sheet in table.characters_of(table.author.key)]
    if first in ("persuade", "convince"):
        return [Command(argue, frozenset(), rest)]
    if first in ("roll", "check") and opening_word(rest.strip())[0] == "morale":
        return [Command(morale, frozenset(), opening_word(rest.strip())[1])]
    named = rest if first == "use" else text
    is_described = first == "use" and any(special_described(sheet, named) for sheet in own)
    if is_described or any(special_called(sheet, named) for sheet in own):
        return [Command(cast, frozenset(), named)]
    if blow := blow_meant(text):
        manner, words = blow
        inventory = [item for sheet in own for item in sheet.inventory]
        weapon = armoury(table.rules(GritWitHouse)).implied(manner, words, inventory)
        return [Command(attack, frozenset(), words, weapon if own else {})]
    rolls = {**dict.fromkeys(skills_in_play(table), test), **dict.fromkeys(ATTRIBUTE_NAMES, check)}
    if found := roll_meant(text, rolls):
        return found
    if found := roll_meant(_AS_A_SKILL.sub(lambda deed: _SKILLS[deed[0].lower()], text, 1), rolls):
        return found
    is_fighting = (fray := Fray.latest(table)) and not fray.over and not table.by_qm
    if is_fighting and (ending := turn_meant(text, done=done, other_action=done)):
        return ending
    if first in ("lose", "eat"):
        return [Command(drop, frozenset(), rest)]
    # Any word could be a skill, so an unknown one is suggested as a `test` and not rolled.
    if unknown := _ANY_SKILL.fullmatch(text):
        raise Misspelt("That is no attribute, and no skill in play.", unknown["verb"], test.name)
    offer_roll(text, _DEEDS)
    return []
