"""Answering a command that did not run. One that only a QM can settle is passed on to them."""

import re

from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.grammar import is_private, may_be_secret
from pbp.game.meaning import TryOut, with_advice
from pbp.game.table import Table
from pbp.refusal import ForTheQM, Refusal

SEND_TO_THE_TABLE = "Send it in reply to one of the table’s mails, and not to this one."


def refuse(table: Table, refusal: Refusal, try_out: TryOut, *, secret: bool) -> None:
    """Undo whatever the running command began, and tell its author why."""
    table.state.abandon()
    secret = secret or table.hidden_to != EVERYONE
    table.hidden_to, table.follow_ups = EVERYONE, []
    entry = table.entry
    entry.refused, entry.notes, entry.draws, entry.relies_on = True, [], [], []
    entry.character = entry.undoes = entry.rerules = None
    entry.who = table.author.name

    command = " ".join((entry.command or "").split())
    secret = secret or may_be_secret(table.ruleset, command)
    by_mail = table.source == "mail"
    refusal, audience = with_advice(refusal, command, try_out), with_qm(table.author.key)
    if by_mail and isinstance(refusal, ForTheQM) and not table.by_qm:
        table.tell(audience, "table.referred", command=command, hint=refusal.hint, secret=secret)
        table.hide(audience)  # so that a QM's reply reaches the author
        table.tell(QM_ONLY, "table.referral", category="referral", who=entry.who, command=command)
        return
    table.refusals += 1
    reason = str(refusal)
    reason += _where_to_send(table, reason) if secret and by_mail else ""
    table.tell(audience, "table.refused", command=command, reason=reason, secret=secret)


def _where_to_send(table: Table, advice: str) -> str:
    """Say where a suggested command must go, when its refusal is moved to a private mail."""
    suggested = re.findall(r"\[\[(.+?)\]\]", advice)
    is_open = any(not is_private(table.ruleset, each) for each in suggested if each != "help")
    is_moved = not table.thread.is_private
    return f" Is it for the table? {SEND_TO_THE_TABLE}" if is_open and is_moved else ""
