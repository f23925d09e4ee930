"""What is meant by `notice`, `shoot Ketil` or `bind Hild's wounds`."""

import re

from pbp.game.grammar import Command
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.battle.actions import flee, move
from pbp.rulesets.bretwalda.battle.attacks import attack
from pbp.rulesets.bretwalda.battle.rounds import Initiative
from pbp.rulesets.bretwalda.battle.weapons import armoury
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.saves import save
from pbp.rulesets.bretwalda.skills import check
from pbp.rulesets.bretwalda.terms import SAVES, SKILLS
from pbp.rulesets.guessing import blow_meant, opening_word, roll_meant

_ROLLS = {name: save if name in SAVES else check for name in map(str, (*SKILLS, *SAVES))}
_BINDING = re.compile(r"(?i)(?:bind|bandage|tend)\b\D*|heal (?!check|roll|near|as )\D+")
_MOVES = {"walk": move, "go": move, "step": move, "retreat": flee, "escape": flee}


def meanings(table: Table, text: str) -> list[Command]:
    first, rest = opening_word(text)
    if _BINDING.fullmatch(text) and not table.by_qm:
        return [Command(check, frozenset(), "heal", {"purpose": text})]
    if re.fullmatch(r"(?i)heal(?: (?!vs|mod)[^\s\d]+)+ \d\S*", text):
        return []  # with an amount, it is the QM's “heal”
    if not Initiative.of(table) or table.invocation.verb == "call":
        if rolls := roll_meant(text, _ROLLS):
            return rolls
    elif first in _MOVES:
        return [Command(_MOVES[first], frozenset(), rest)]
    elif text.lower().endswith("initiative"):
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
