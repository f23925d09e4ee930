"""A member's saved rolls. Each is one roll, so none can call another."""

import re
from typing import ClassVar

from pydantic import BaseModel

from pbp.commands.calls.sides import roll_typed
from pbp.commands.homebrew.sheet_dice import formulas_in, numbers_on, specimen
from pbp.dice.notation import looks_like_dice
from pbp.game.arguments import parse_command
from pbp.game.audience import EVERYONE
from pbp.game.grammar import Command, read_command, split_free_text, split_prefixes
from pbp.game.meaning import hints_at_secrecy
from pbp.game.names import fold, unknown
from pbp.game.prefixes import PREFIXES
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_MACROS = 100

_NAME = Regex(r"[^\W\d][\w'’-]{0,39}")
_USE = Regex(r"(?i)(?:(?:roll|r|dice) )?(?P<name>[^\W\d][\w'’]*(?:-[^\W\d]+)*)(?P<rest>.*)")
_SAVING = (
    r"save (?:(?:a |the )?(?:roll|macro) )?(?P<roll>\d*d[\d%f].*) as (?P<name>\S+)",
    r"save (?:(?:roll|macro|as) )?(?P<name>[^\s:=]+)(?: as |[ :=]+)(?P<roll>\d*d[\d%f].*)",
)


class Macro(BaseModel):
    roll: str
    private: bool = False
    """Whether it was saved in a private thread. If so, even its name is listed only in private."""


class Macros(Record):
    """One member's saved rolls, keyed by the member."""

    kind: ClassVar[str] = "macros"

    saved: dict[str, Macro] = {}


@verb(aside=True, private=True, aliases=("macros",))
def macro(table: Table, name: str = "", *, forget: bool = False, roll: Text = "") -> None:
    """Save a roll under a name. From then on, the name alone makes that roll.

    Braces take a number from your sheet at the time of the roll, as in 1d8+{str}. Add to a saved
    roll as you use it: “axe +1 vs 12”. “macro” alone lists yours.

    [[macro axe: 1d8+2]] [[macro axe forget]]
    """
    known = table.state.get(Macros, table.author.key)
    saved, key = known.saved if known else {}, fold(name)
    if name and not roll and key not in saved:
        _check_name(table, name)
        raise unknown("saved roll", name, (n for n in saved if not saved[n].private))
    if name and (forget or fold(roll) == "none"):
        saved.pop(key, None)
        table.reply("homebrew.macro_forgotten", name=name)
    elif roll:
        _save(table, name, roll)
    else:
        shown = {key: saved[key]} if name else saved
        rolls = {each: shown[each].roll for each in shown}
        secret = any(each.private for each in shown.values())
        table.reply("homebrew.macros", category="lookup", secret=secret, saved=rolls)


def saved_roll(table: Table, text: str) -> list[Command]:
    """Expand the author's saved roll that the first word names, unless that is a real command."""
    use = _USE.match(text)
    if not use or _is_taken(table, use["name"]):
        return []
    known = table.state.get(Macros, table.author.key)
    if not known or not (saved := known.saved.get(fold(use["name"]))):
        return []
    (roll, label), (more, own_label) = map(split_free_text, (saved.roll, use["rest"]))
    whole = f"{roll} {more}"
    if own_label or label:
        whole += f": {own_label or label}"
    elif _is_unlabelled_dice(table, whole):
        whole += f": {use['name']}"
    return [read_command(table.ruleset, whole, table.author.role)]


def roll_to_save(table: Table, text: str) -> list[Command]:
    """Read `save 1d6+2 as zap` or `save zap: 1d6+2` as a macro, and not as a saving throw."""
    for form in _SAVING:
        found = re.fullmatch(form, text, re.I)
        if found and fold(found["name"]) not in _saving_throws(table):
            return [Command(macro, frozenset(), f"{found['name']}: {found['roll']}")]
    return []


def _saving_throws(table: Table) -> set[str]:
    save = table.ruleset.vocabulary.get("save")
    return {choice for param in (save.params if save else ()) for choice in param.choices}


def is_saved(table: Table, name: str) -> bool:
    """Whether any member has a roll by this name."""
    return any(fold(name) in each.saved for each in table.state.read_all(Macros).values())


def _save(table: Table, name: str, roll: str) -> None:
    _check_name(table, name)
    if saved_roll(table, split_prefixes(roll)[1].strip()):
        raise Refusal("One saved roll cannot use another. Write its dice out in full.")
    meant = None if hints_at_secrecy(roll) else roll_typed(table, roll)
    command = meant or read_command(table.ruleset, roll, table.author.role)
    _check_roll(table, command)
    roll = command.as_typed.removeprefix("roll ")
    private, typed = table.max_audience != EVERYONE, roll
    if private:  # it will be rolled in the open, where a label would be read
        roll = split_free_text(roll)[0].strip()
        if command.verb.name == "roll" and not _is_unlabelled_dice(table, roll):
            raise Refusal("Others would read that label whenever you rolled it. Leave it out.")
    saved = table.state.ensure(Macros, table.author.key).saved
    saved[fold(name)] = Macro(roll=roll, private=private)
    if len(saved) > MAX_MACROS:
        raise Refusal(f"You can save {MAX_MACROS} rolls. Drop one with “macro NAME forget”.")
    table.reply(
        "homebrew.macro_saved", name=name, roll=roll, lost_label=roll != typed, private=private
    )


def _check_name(table: Table, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal("Give a name of one word, then a colon and the roll: [[macro axe: 1d8+2]].")
    if _is_taken(table, name):
        raise Refusal(f"“{name}” already means something in a command. Choose another name.")


def _is_taken(table: Table, name: str) -> bool:
    word, vocabulary = fold(name), table.ruleset.vocabulary
    if word in vocabulary or word in PREFIXES or looks_like_dice(name):
        return True
    return any(spoken.startswith(f"{word} ") for spoken in vocabulary)


def _check_roll(table: Table, command: Command) -> None:
    if not command.verb.roll:
        raise Refusal(f"Only a roll can be saved, and “{command.verb.name}” is not one.")
    arguments = parse_command(table, command).values
    if command.verb.name == "roll":
        specimen(arguments["dice"])
        own = table.characters_of(table.author.key)
        for each in formulas_in(arguments["dice"]) if own else ():
            each.require({name for sheet in own for name in numbers_on(table, sheet)})


def _is_unlabelled_dice(table: Table, roll: str) -> bool:
    command = read_command(table.ruleset, roll)
    if command.verb.name != "roll":
        return False
    return not any(each.label for each in specimen(parse_command(table, command).values["dice"]))
