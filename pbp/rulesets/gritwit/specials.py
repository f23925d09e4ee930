"""Class specials: Deeds, trusty items, Polemics and spells. What each one does is the QM's call."""

import re

from pbp.game.audience import EVERYONE
from pbp.game.grammar import split_free_text
from pbp.game.names import Misspelt, find, fold, nearest, unknown
from pbp.game.related import gist
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import Verb, verb
from pbp.refusal import Refusal
from pbp.rulesets.gritwit.conflict import Fray
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.turns import CombatTurn


def special_called(sheet: Adventurer, typed: str) -> str | None:
    """The known special whose name these words start with."""
    names = sorted(map(_name_of, sheet.specials), key=len, reverse=True)
    return next((name for name in names if f"{fold(typed)} ".startswith(f"{fold(name)} ")), None)


def special_described(sheet: Adventurer, typed: str) -> str | None:
    """The one known special whose name has all these words, as “a grey cloak” has “cloak”."""
    wanted = gist(split_free_text(typed)[0])
    fitting = [name for name in map(_name_of, sheet.specials) if wanted and wanted <= gist(name)]
    return fitting[0] if len(fitting) == 1 else None


def _name_of(special: str) -> str:
    return re.split(r":| [-–—] | \(", special)[0].strip() or special


@verb()
def special(table: Table, name: str = "", *, description: Text = "") -> None:
    """Use one of your class's specials, or name a new one: a Deed, trusty item, Polemic or spell.

    You may have a third as many as your Prime Requisite. To use one in a Fight is your action.

    [[special: Hold the Door]] [[special Witchlight: a cold flame that follows me]]
    """
    sheet, named = table.actor(Adventurer), ": ".join(filter(None, [name, description]))
    if not fold(named):
        raise Refusal("Give the special a name, as in [[special: Hold the Door]].")
    known = [_name_of(each) for each in sheet.specials]
    if sheet.unfinished:
        if fold(_name_of(named)) in map(fold, known):
            raise Refusal(f"{sheet.name} already has “{_name_of(named)}”.")
    elif special_called(sheet, named) or special_described(sheet, named):
        cast.run(table, name, how=description)
        return
    elif meant := nearest(_name_of(named), known, cutoff=0.8):
        raise Misspelt(f"{sheet.name} has no “{_name_of(named)}”.", _name_of(named), meant)
    sheet.specials.append(named)
    check_special_limit(table, sheet)
    table.tell(sheet.audience, "gritwit.special", sheet=sheet.shown(table.house), house=table.house)


def _of_one_class(kind: str, example: str) -> Verb:
    def run(table: Table, name: str = "", *, description: Text = "") -> None:
        sheet = table.actor(Adventurer)
        own, title = sheet.character_class.special, sheet.character_class.title
        table.limit(
            own in (kind, None) or bool(special_called(sheet, name or description)),
            f"A {title} has {own}s, not {kind}s.",
        )
        special.run(table, name, description=description)

    run.__doc__ = f"Use a {kind}, or name a new one.\n\n[[{kind.lower()} {example}]]"
    return verb(kind.lower())(run)


deed = _of_one_class("Deed", "Hold the Door")
trusty_item = _of_one_class("trusty item", "Skeleton Key")
polemic = _of_one_class("Polemic", "The Widow's Plea")
spell = _of_one_class("spell", "Witchlight")


@verb()
def cast(table: Table, name: str = "", *, how: Text = "") -> None:
    """Use a spell, or any other special, that you know. The QM rules on what it does.

    [[cast Witchlight: over the water]]
    """
    sheet, named = table.actor(Adventurer), ": ".join(filter(None, [name, how]))
    kind = sheet.character_class.special or "special"
    if known := special_called(sheet, named):
        how = " ".join(named.split()[len(known.split()) :])
    elif known := special_described(sheet, named):
        how = split_free_text(named)[1]
    else:
        raise unknown(f"{kind} of {sheet.name}’s", _name_of(named), map(_name_of, sheet.specials))
    audience = sheet.audience
    if (fray := Fray.latest(table)) and not fray.over and fray.playing(sheet.key):
        turn, audience = CombatTurn.of(table), EVERYONE
        if turn.held():
            return
        turn.spend()
    table.tell(audience, "gritwit.used", name=table.entry.who, kind=kind, special=known, how=how)


@verb()
def forget(table: Table, *, special: Text) -> None:
    """Take a special off a character who is still being made.

    [[forget: Hold the Door]]
    """
    sheet = table.actor(Adventurer)
    table.limit(sheet.unfinished, f"{sheet.name} is in play, so only the QM can change that.")
    special = find("special", special, [(each, each) for each in sheet.specials])
    sheet.specials.remove(special)
    table.tell(sheet.audience, "gritwit.forgot", sheet=sheet, special=special)


def check_special_limit(table: Table, sheet: Adventurer) -> None:
    limit = sheet.special_limit(table.rules(GritWitHouse))
    problem = f"{sheet.name}’s special limit is {limit}, and that would make {len(sheet.specials)}."
    table.limit(len(sheet.specials) <= limit, problem if limit else "Hopeless have no specials.")
