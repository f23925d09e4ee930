"""A standing order is a post that is played for a player who misses a deadline."""

import re
from contextlib import suppress
from typing import ClassVar

from pbp.commands.pace.absence import absence_of
from pbp.game.audience import TABLE, Thread, with_qm
from pbp.game.engine import rehearse, try_out
from pbp.game.grammar import read_command
from pbp.game.ledger import Entry
from pbp.game.names import Misspelt, fold
from pbp.game.privacy_requests import privacy_request
from pbp.game.rephrasing import readable
from pbp.game.splitting import Part, Typed, split_post
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

# The inner braces of {1d20+{dex}} and of {{pool}d6} hold a sheet's value, and stay as they are.
_BRACES = Regex(
    r"(?P<formula>(?<=[\w)}][-+*d])\{[^{}]*\}(?=[^{}]*(?:\{[^{}]*\}[^{}]*)*\})|\{[^{}]*\}(?=d\d))"
    r"|\{(?=\{[^{}]*\}d\d)|\{+|\}+"
)


class StandingOrder(Record):
    """A member's standing order, keyed by the member."""

    kind: ClassVar[str] = "standing_order"
    business = "own"

    words: str
    thread: Thread = TABLE
    """Where it was filed. Words from a private thread are played there."""
    played_in: int | None = None
    """The post in which it was last played."""

    def parts(self, table: Table) -> list[Part]:
        return split_post(table.ruleset, _BRACES.sub(_as_brackets, self.words))


def _as_brackets(found: re.Match[str]) -> str:
    return found["formula"] or ("[[" if found[0].startswith("{") else "]]")


def order_of(table: Table, member: str) -> StandingOrder | None:
    """Return a member's standing order, unless it has been used up.

    Playing an order uses it up, except that it lasts to the end of an absence in which it is
    played.
    """
    order = table.state.read_all(StandingOrder).get(member)
    if not order or not order.played_in:
        return order
    absence = absence_of(table, member)
    return order if absence and absence.post < order.played_in else None


@verb(aside=True, private=True, aliases=("orders", "standing order"))
def order(table: Table, *, words: Text = "") -> None:
    """File a post to be played for you if you miss a deadline. Put its commands in {braces}.

    Only you and the QM see it until then. It is played once or, while you are away, at every
    deadline. A new one replaces it, and “order” alone shows it.

    [[order: I keep watch by the fire {1d20 # listening}]]
    """
    member = table.author
    if table.by_qm or table.acting_as:
        raise Refusal(
            "A standing order is a player's own. To pick a character, put “as NAME” in its braces."
        )
    if not words:
        standing = order_of(table, member.key)
        table.reply("pace.order_shown", words=standing and standing.words, secret=bool(standing))
        return
    if fold(words) in ("none", "cancel", "clear"):
        order_cancel.run(table)
        return
    words = f"{{{words}}}" if _is_one_roll(table, words) else words
    filed = StandingOrder(key=member.key, words=words, thread=table.thread)
    commands = [part for part in filed.parts(table) if isinstance(part, Typed)]
    _check(table, words, commands)
    names = [each.name for each in table.members()]
    if request := privacy_request(table.ruleset, filed.parts(table), names):
        raise Refusal(f"“{request}” would reach everyone. For a secret, use {{whisper qm: words}}.")
    table.state.put(filed)
    table.tell(
        with_qm(member.key),
        "pace.order_filed",
        who=member.name,
        words=words,
        has_commands=bool(commands),
        in_private=table.thread.is_private,
        secret=True,
    )


@verb(aside=True, aliases=("order clear", "order none", "cancel order"))
def order_cancel(table: Table) -> None:
    """Take back your standing order.

    [[order cancel]]
    """
    if not (standing := order_of(table, table.author.key)):
        raise Refusal("You have no standing order.")
    table.state.remove(standing)
    table.tell(with_qm(table.author.key), "pace.order_cancelled", who=table.author.name)


def _is_one_roll(table: Table, words: str) -> bool:
    """Whether an order is only an attack or a roll without its braces, such as `attack wolf 1`."""
    with suppress(Refusal):
        command = read_command(table.ruleset, words)
        is_a_roll = command.verb.roll or command.verb.name in ("attack", "argue")
        is_whole = "{" not in words and readable(table, command) == command
        return is_a_roll and is_whole and isinstance(try_out(table, Typed(words)), Entry)
    return False


def _check(table: Table, words: str, commands: list[Typed]) -> None:
    """Refuse an order that would not run now, since its author will not be there to mend it."""
    if any(command.fault for command in commands) or words.count("{") != words.count("}"):
        raise Refusal(
            "In a standing order, each command goes in its own pair of braces: "
            "[[order: I keep watch {1d20} {whisper qm: and I eye the purse}]]."
        )
    try:
        for command in commands:
            if isinstance(tried := try_out(table, command), Entry) and tried.aside:
                raise Refusal(f"“{tried.verb}” is no part of the story. Send it by itself.")
        rehearse(table, commands)
    except Misspelt:
        raise
    except Refusal as refusal:
        raise Refusal(f"The order was not filed, as it would not run. {refusal}") from None
