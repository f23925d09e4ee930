"""Answering a command that did not run. One that only a QM can settle is passed on to them."""

import re

from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.grammar import is_private, is_readable, may_be_secret, split_free_text
from pbp.game.meaning import TryOut, hints_at_secrecy, with_advice
from pbp.game.names import fold
from pbp.game.table import Table
from pbp.refusal import ForTheQM, Refusal

SEND_TO_THE_TABLE = "Send it in reply to one of the table’s mails, and not to this one."
LONGEST_NAME_OF_A_COMMAND = 3


def refuse(table: Table, refusal: Refusal, try_out: TryOut, *, secret: bool) -> None:
    """Undo whatever the running command began, and tell its author why."""
    table.state.abandon()
    secret = secret or table.hidden_to != EVERYONE
    table.hidden_to, table.follow_ups = EVERYONE, []
    entry = table.entry
    entry.refused, entry.notes, entry.draws, entry.relies_on = True, [], [], []
    entry.character = entry.undoes = entry.rerules = None
    entry.who = table.author.name
    table.refusals += 1

    shown = to_mend = command = " ".join((entry.command or "").split())
    by_mail = table.source == "mail"
    if may_be_secret(table.ruleset, command):
        # A private answer would make the author's next reply private too, so avoid one if we can.
        if by_mail and not secret and _only_its_text_may_be_secret(table, command, refusal):
            head = split_free_text(command)[0].strip()
            shown, to_mend = f"{head}: …", f"{head}: your words"
        else:
            secret = True

    refusal, audience = with_advice(refusal, to_mend, try_out), with_qm(table.author.key)
    if by_mail and isinstance(refusal, ForTheQM) and not table.by_qm:
        table.tell(audience, "table.referred", command=shown, hint=refusal.hint, secret=secret)
        table.hide(audience)  # so that a QM's reply reaches the author
        table.tell(QM_ONLY, "table.referral", category="referral", who=entry.who, command=command)
        return
    reason = str(refusal)
    reason += _where_to_send(table, reason) if secret and by_mail else ""
    table.tell(audience, "table.refused", command=shown, reason=reason, secret=secret)


def _only_its_text_may_be_secret(table: Table, command: str, refusal: Refusal) -> bool:
    """Whether an unknown command gives nothing away, once all after its colon is left out."""
    head, text = split_free_text(command)
    if table.thread.is_private or is_readable(table.ruleset, command) or text in str(refusal):
        return False
    if hints_at_secrecy(head) or may_be_secret(table.ruleset, head):
        return False
    names = [each.name for each in table.members()] + [each.name for each in table.heroes()]
    words = fold(head).split()
    names_no_one = set(words).isdisjoint(fold(" ".join(names)).split())
    return names_no_one and len(words) <= LONGEST_NAME_OF_A_COMMAND


def _where_to_send(table: Table, advice: str) -> str:
    """Say where a suggested command must go, when its refusal is moved to a private mail."""
    suggested = re.findall(r"\[\[(.+?)\]\]", advice)
    is_open = any(not is_private(table.ruleset, each) for each in suggested if each != "help")
    is_moved = not table.thread.is_private
    return f" Is it for the table? {SEND_TO_THE_TABLE}" if is_open and is_moved else ""
