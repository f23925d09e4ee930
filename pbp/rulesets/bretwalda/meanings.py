"""What is meant by `notice`, `shoot Ketil` or `bind Hild's wounds`."""

import re

from pbp.commands.meanings import slip_for_a_name
from pbp.game.grammar import Command, split_free_text
from pbp.game.names import fold
from pbp.game.rephrasing import readable
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.attributes import ATTRIBUTE_NAMES
from pbp.rulesets.bretwalda.battle.actions import act, done, flee, move
from pbp.rulesets.bretwalda.battle.attacks import attack
from pbp.rulesets.bretwalda.battle.opening import begin
from pbp.rulesets.bretwalda.battle.rounds import Initiative
from pbp.rulesets.bretwalda.battle.weapons import armoury
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.saves import save
from pbp.rulesets.bretwalda.skills import check
from pbp.rulesets.bretwalda.terms import SAVES, SKILLS
from pbp.rulesets.meanings import (
    blow_meant,
    deed_meant,
    offer_roll,
    opening_word,
    roll_meant,
    turn_meant,
)

_ROLLS = {name: save if name in SAVES else check for name in map(str, (*SKILLS, *SAVES))}
_BINDING = Regex(r"(?i)(?:bind|bandage|tend)\b\D*|heal (?!check|roll|near|as )\D+")
_MOVES = {"walk": move, "go": move, "step": move, "retreat": flee, "escape": flee, "run": move}
_OTHER_NAMES = {
    "perception": "notice",
    "stealth": "sneak",
    "persuasion": "talk",
    "diplomacy": "talk",
    "deception": "talk",
    "intimidation": "talk",
    "insight": "notice",
    "survival": "hunt",
    "history": "ken",
    "religion": "pray",
    "awareness": "notice",
    "investigation": "notice",
    "lockpicking": "sneak",
    "climbing": "exert",
    "swimming": "exert",
    "riding": "ride",
    "healing": "heal",
    "hunting": "hunt",
    "leadership": "lead",
    "performance": "perform",
    "athletics": "exert",
    "medicine": "heal",
    "archery": "shoot",
    "tracking": "hunt",
    "reflex": "evasion",
    "fortitude": "physical",
}
"""What other games call the same skill or save."""
_OTHER_NAME = Regex(rf"(?i)^((?:\w+ ){{0,3}}?)({'|'.join(_OTHER_NAMES)})\b")
_SKILLS_FOR = {
    "str": ["exert"],
    "con": ["exert", "toil"],
    "dex": ["exert", "sneak"],
    "int": ["ken", "craft"],
    "wis": ["notice", "hunt"],
    "cha": ["talk", "lead"],
}
"""The skills that may be meant by a check of an attribute alone."""
_DEEDS = {
    "check notice": "listen look spot watch investigate examine inspect",
    "check sneak": "hide creep steal",
    "check talk": "persuade convince bluff lie haggle negotiate bargain charm deceive intimidate",
    "check hunt": "track forage",
    "check exert": "climb swim jump lift push",
    "check perform": "sing recite",
    "check ken": "recall remember knowledge",
}


def meanings(table: Table, text: str) -> list[Command]:
    found = _saves_meant(text) or _commands_meant(table, text)
    if not found and (other := _OTHER_NAME.match(text)):
        found = roll_meant(other[1] + _OTHER_NAMES[other[2].lower()] + text[other.end() :], _ROLLS)
    if not (found := found or deed_meant(table, text, _DEEDS)):
        offer_roll(text, _DEEDS)
    return found


def fight_with_foes(table: Table, text: str) -> list[Command]:
    """Read `fight 2 wolves hp 30` as adding those foes and beginning the fight."""
    options = rf"(?i)(?<!\S)(?:{'|'.join(begin.keywords)})\b"
    named = re.split(options, split_free_text(text)[0])[0]
    if not named.strip() or slip_for_a_name(table, re.sub(r"(?<=\w) \w+ \d.*", "", named)):
        return []
    return [Command(begin, frozenset(), text[len(named) :], {"against": named.strip()})]


def without_advantage(verb: str, table: Table, text: str) -> list[Command]:
    """Read `check sneak adv` as the plain roll, with the request as its label for the QM.

    These rules have no advantage, so the dice are the same whatever the QM decides.
    """
    if not (found := re.fullmatch(r"(?i)([^:#]+?) (?:with )?adv(?:antage)?", text)):
        return []
    asking = Command(table.ruleset.vocabulary[verb], frozenset(), f"{found[1]}: asking for a bonus")
    return [meant] if (meant := readable(table, asking)) else []


def _saves_meant(text: str) -> list[Command]:
    """Read `con save` as the save that the attribute belongs to. `check con` needs a skill."""
    words = set(fold(text).split())
    rest = words - {"roll", "check", "test", "save", "saving", "throw", "a", "my", "for"}
    if len(rest) != 1 or (attribute := rest.pop()) not in ATTRIBUTE_NAMES:
        return []
    if words.isdisjoint({"save", "saving"}):
        skills = [f"{skill} {attribute[:3]}" for skill in _SKILLS_FOR[attribute[:3]]]
        if len(skills) == 1 and words != {attribute}:
            return [Command(check, frozenset(), skills[0])]
        either = " or ".join(f"[[check {skill}]]" for skill in skills)
        raise Refusal(f"In Bretwalda you roll a skill, such as {either}. [[skills]] lists them.")
    return [Command(save, frozenset(), n) for n, pair in SAVES.items() if attribute[:3] in pair]


def _commands_meant(table: Table, text: str) -> list[Command]:
    first, rest = opening_word(text)
    if _BINDING.fullmatch(text) and not table.by_qm:
        return [Command(check, frozenset(), "heal", {"purpose": text})]
    if re.fullmatch(r"(?i)heal(?: (?!vs|mod)[^\s\d]+)+ \d\S*", text):
        return []  # with an amount, it is the QM's “heal”
    if not Initiative.of(table) or table.invocation.verb == "call":
        if rolls := roll_meant(text, _ROLLS):
            return rolls
    elif not table.by_qm and (ending := turn_meant(text, done=done, other_action=act)):
        return ending
    elif fold(text) == "run away":
        return [Command(flee, frozenset(), "")]
    elif first in _MOVES:
        return [Command(_MOVES[first], frozenset(), rest)]
    elif text.lower().endswith(" initiative"):
        raise Refusal("Initiative is rolled for you. [[round]] shows the order.")
    if not (blow := blow_meant(text)):
        return roll_meant(text, _ROLLS)
    manner, words = blow
    own = [table.sheet(sheet.key, Hero) for sheet in table.characters_of(table.author.key)]
    inventory = [item for sheet in own for item in sheet.inventory]
    options: dict[str, str | bool] = {"thrown": True} if manner == "thrown" else {}
    if own or manner == "unarmed":
        options |= armoury(table.rules(HouseRules)).implied(manner, words, inventory)
    return [Command(attack, frozenset(), words, options)]
