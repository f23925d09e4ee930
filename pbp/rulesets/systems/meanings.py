"""What is meant by `cool`, `2d6+cool`, `attack the goblin` or `harm +1`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pbp.game.grammar import Command, split_free_text
from pbp.game.names import fold, nearest
from pbp.game.table import Table
from pbp.game.things import singular
from pbp.game.verbs import Verb
from pbp.regex import Regex
from pbp.rulesets.meanings import blow_meant, roll_meant, turn_meant
from pbp.rulesets.systems import characters, fights, marking
from pbp.rulesets.systems.definition import RollRule, System, spoken
from pbp.rulesets.systems.picking import choices
from pbp.rulesets.systems.sheet import SystemSheet

_DICE_AND_NAME = Regex(r"(?i)(?:(?:roll|r|dice) )?(?P<dice>\d*d[\d%f]\w*) ?\+ ?(?P<rest>.+)")
_TERM = Regex(
    r"(?i)(?<!\S)(?:(?:vs\.?|versus|dc|mod|[-+]) ?[-+]?\d|as "
    r"|(?:with )?(?:dis|(?:dis)?adv(?:antage)?)\b)"
)
_REWRITING = Regex(r"(?i)(?:change|set) (?:my )?(?P<field>[\w ]+?)(?: to:?|:) (?P<to>.+)")
_NEW_VALUE = Regex(r"(?i)(?:add|new|set) (?:an? )?(?P<group>\w+):? (?P<value>\D+ [-+]?\d+%?)")
_ON_A_NUMBER = Regex(
    r"(?i)(?:(?P<verb>use|pay|burn|add|heal|recover|restore|set) )?(?P<what>.+?)(?: as .+)?"
)


@dataclass(frozen=True)
class Meanings:
    system: System
    rolls: Mapping[str, Verb]

    def __call__(self, table: Table, text: str) -> list[Command]:
        own = table.heroes() if table.by_qm else table.characters_of(table.author.key)
        sheets = [table.sheet(each.key, SystemSheet) for each in own]
        text = re.sub(r"(?i)^roll\+", "roll +", text)
        if dice := _DICE_AND_NAME.fullmatch(text):
            picked = self._by_value(sheets, re.sub(r"(?=[-+]\d)", " ", dice["rest"]), dice["dice"])
            return picked or _in_braces(table, sheets, text[dice.start("dice") :])
        if (found := _REWRITING.fullmatch(text)) and self._is_written(found["field"], table):
            return [Command(characters.update, frozenset(), f": {found['field']}: {found['to']}")]
        if (found := _NEW_VALUE.fullmatch(text)) and (group := self._open_group(found["group"])):
            return [Command(characters.update, frozenset(), f": {group}: {found['value']}")]
        if named := self._by_name(text):
            return named
        rolled, kept = self._by_value(sheets, text), _bookkeeping(table, sheets, text)
        # “cool +1” is a roll with a bonus, but “luck -1” may as well be luck spent.
        in_a_group = self.system.meant_by(marking.read_marks(text).name) not in self.system.fields
        if rolled and kept and (in_a_group or kept[0].verb.aside):
            return kept if kept[0].verb is marking.spend else rolled
        if meant := [*rolled, *kept] or self._blow(text) or _healing(sheets, text):
            return meant
        is_fighting = fights.SimpleOrder.of(table) and not table.by_qm
        return turn_meant(text, done=fights.done, other_action=fights.done) if is_fighting else []

    def _is_written(self, name: str, table: Table) -> bool:
        """Whether a player has named one of the sheet's texts. A list is too easily lost."""
        return not table.by_qm and self.system.meant_by(name) in self.system.of_kind("text")

    def _open_group(self, word: str) -> str | None:
        """Find the group that takes any name, such as `skills`, from a word such as `skill`."""
        groups = (name for name, field in self.system.fields.items() if field.is_open)
        return next((name for name in groups if fold(word) in (name, singular(name))), None)

    def _by_name(self, text: str) -> list[Command]:
        """Find the roll whose name the text starts with, however many words that name has."""
        text = re.sub(r"(?i)^roll (?:for |to |an? )?", "", text)
        for name in sorted(self.rolls, key=len, reverse=True):
            if found := re.match(rf"(?i){name.replace('_', '[ -]')}\b", text):
                return [self._command(name, text[found.end() :])]
        return []

    def _by_value(self, sheets: list[SystemSheet], text: str, dice: str = "") -> list[Command]:
        """Find the rolls that a bare value such as `cool` could mean, except those that cost."""
        meant = []
        for name, rule in self.system.rolls.items():
            is_free = not (rule.cost or any("it" in outcome.add for outcome in rule.outcomes))
            if is_free and (not dice or _adds_a_value_to(dice, rule)):
                values = choices(self.system, rule, sheets)
                values += [alias for alias, value in self.system.aliases.items() if value in values]
                meant += roll_meant(text, dict.fromkeys(map(spoken, values), self.rolls[name]))
        return meant

    def _blow(self, text: str) -> list[Command]:
        manner, words = blow_meant(text) or (None, "")
        name = "shoot" if manner in ("missile", "thrown") and "shoot" in self.rolls else "attack"
        return [self._command(name, words)] if manner and name in self.rolls else []

    def _command(self, name: str, rest: str) -> Command:
        """Build a roll command, with stray words as its label, as in `attack the goblin vs 12`."""
        verb, (head, label) = self.rolls[name], split_free_text(rest)
        remark = _TERM.split(head)[0]
        words = (word for word in remark.split() if word != "vs")
        is_slip = any(nearest(word, verb.spellings, cutoff=0.65) for word in words)
        if self.system.rolls[name].pick or is_slip or re.search(r"\d", remark):
            return Command(verb, frozenset(), rest)
        label = ": ".join(filter(None, [remark.strip(), label]))
        return Command(verb, frozenset(), head[len(remark) :], {"label": label})


def _adds_a_value_to(dice: str, rule: RollRule) -> bool:
    own, _, bonus = rule.dice.lower().partition("+")
    return own.strip() in (dice.lower(), f"1{dice.lower()}") and bool(re.search(r"\bit\b", bonus))


def _in_braces(table: Table, sheets: list[SystemSheet], dice: str) -> list[Command]:
    """Read `1d20+dex` as the roll `1d20+{dex}`."""
    names = sorted({name for sheet in sheets for name in sheet.numbers()}, key=len, reverse=True)
    spelt = "|".join(name.replace("_", "[ _]") for name in names)
    head = split_free_text(dice)[0]
    braced = re.sub(rf"(?i)(?<=[-+]) ?({spelt})\b", r"{\1}", head) if names else head
    roll = table.ruleset.vocabulary["roll"]
    return [Command(roll, frozenset(), braced + dice[len(head) :])] if braced != head else []


def _healing(sheets: list[SystemSheet], text: str) -> list[Command]:
    """Read `heal 2` as a change to the meter that damage goes to."""
    found = re.fullmatch(r"(?i)(?:heal|recover|regain) (\d\S*)(?: damage| hp| health)?", text)
    if not (found and sheets and (health := marking.health_meter(sheets[0]))):
        return []
    meter, sign = health
    return [Command(marking.gain if sign < 0 else marking.lose, frozenset(), f"{meter} {found[1]}")]


def _bookkeeping(table: Table, sheets: list[SystemSheet], text: str) -> list[Command]:
    """`luck` shows the sheet, and `harm 2`, `use luck` and `heal 1 harm` change it."""
    head = split_free_text(text)[0]
    if not (found := _ON_A_NUMBER.fullmatch(head.strip())):
        return []
    word, marks = fold(found["verb"] or ""), marking.read_marks(found["what"])
    fields = (sheet.field_of(sheet.number_called(marks.name) or "") for sheet in sheets)
    if not (field := next(filter(None, fields), None)):
        return []
    verb, fills_up = None, field.kind == "meter" and field.start == "empty"
    if word == "set":
        return [Command(characters.update, frozenset(), f": {found['what']}")]
    if word in ("pay", "burn") or (word == "use" and field.kind == "meter"):
        verb = marking.spend
    elif word in ("heal", "recover", "restore"):
        verb = marking.lose if fills_up else marking.gain
    elif word == "add":
        verb = marking.gain
    elif marks.sign or (marks.amount and field.kind == "meter"):
        verb = marking.mark
    elif field.kind == "meter" and not (word or marks.amount):
        return [Command(table.ruleset.vocabulary["sheet"], frozenset(), "")]
    return [Command(verb, frozenset(), text[found.start("what") :])] if verb else []
