"""Who gives and who gets, when things or money change hands."""

import re
from contextlib import suppress

from pbp.commands.beliefs import award
from pbp.game.arguments import look_up
from pbp.game.grammar import JUST_WRITE_IT
from pbp.game.invocation import Invocation
from pbp.game.names import candidates, fold
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex

COINS = {"penny", "pence", "coin", "silver", "piece", "sp", "sceatta"}


_REWARD = Regex(r"(?i)(?:(?P<amount>\d+) )?(?P<what>glory|xp|experience(?: dic?e)?)")
_OWNER = Regex(r"(?i)\b(?P<whose>\w+)['’]s?\s|\bfrom (?!the\b)(?P<whom>\w+)")
_IDIOM = Regex(
    r"(?i)(?:(?:an?|the|my|first|second|last|next|short|long|quick|closer|deep) )*"
    r"(?:cover|aim|rest|nap|break|seat|look|peek|swing|step|breath|turn|point|(?<=the )lead|charge"
    r"|shelter|stock|part|chance|(?<=\w[td] )watch|^watch|^over .+)"
    r"(?: (?:at|behind|under|in|by|on|around|back|of|for|with)\b.*)?"
)


def paid_as_award(table: Table, things: str, reason: str) -> bool:
    """Run a QM's `give Hild 1 glory` as an award. Returns False if the gift is not a reward."""
    if not (table.by_qm and (reward := _REWARD.fullmatch(things.strip()))):
        return False
    word = reward["what"].lower()
    what = "glory" if word == "glory" else "xp" if word in ("xp", "experience") else "dice"
    arguments = {"who": table.invocation.arguments["to"], what: reward["amount"] or "1"}
    arguments |= {"reason": reason} if reason else {}
    paying = Invocation(typed=table.invocation.typed, verb=award.name, arguments=arguments)
    table.entry.verb = award.name
    table.invocation, values = look_up(table, paying)
    award.run(table, **values)
    return True


def is_for_the_loot(table: Table) -> bool:
    """Whether a hero gives or pays to the party as a whole."""
    to = fold(str(table.invocation.arguments.get("to", "")))
    return bool(table.acting_as or not table.by_qm) and to in ("party", "the party")


def check_is_a_thing(things: str) -> None:
    """Refuse `take 3 damage` or `gain 2 xp`, which would otherwise be read as naming an item."""
    if _REWARD.fullmatch(things.strip()):
        raise ForTheQM("Only the QM awards that.", "To ask for a belief’s reward, send [[claim]].")
    if re.fullmatch(r"(?i)(?:\w+ )?(?:damage|harm|wounds?|hp|hit points?|grit)", things.strip()):
        raise ForTheQM("In this game the QM deals harm and healing.")


def check_is_not_an_idiom(things: str) -> None:
    """Refuse `take cover` and the like, which would otherwise put “cover” on the sheet."""
    if _IDIOM.fullmatch(things.strip()):
        raise ForTheQM(f"That is a deed, and not a thing to carry. {JUST_WRITE_IT}")


def check_no_comrade_owns(table: Table, taker: Sheet, things: str) -> None:
    """Refuse a player's `take Hob's sword`, which would leave a sword on both sheets."""
    if table.by_qm:
        return
    for found in _OWNER.finditer(things):
        comrades = [(s.name, s) for s in table.nameable() if not s.npc and s.key != taker.key]
        if owners := candidates(found["whose"] or found["whom"], comrades):
            name, _ = owners[0]
            raise ForTheQM(f"What is {name}’s changes hands by “give”, or as the QM rules.")


def is_a_gift_of_the_qm(table: Table, to: list[Sheet]) -> bool:
    """Whether the things come from no one's sheet. Only such a gift can go to several."""
    if table.by_qm and not table.acting_as:
        for sheet in to:
            table.limit(sheet.status == "active", f"{sheet.name} is {sheet.status}.")
        if len(to) == 1:
            table.credit(to[0])
        return True
    if len(to) > 1:
        raise Refusal("Give to one character at a time.")
    return False


def comrade_called(table: Table, name: str) -> Sheet | None:
    """Return the party's character with this name, or None for anyone else, such as a ferryman."""
    with suppress(Refusal):
        if name and (sheet := table.character(name)).in_party:
            return sheet
    return None
