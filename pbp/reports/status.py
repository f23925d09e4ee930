"""The status screen."""

from dataclasses import replace

from pbp.campaign.campaign import CampaignTable, Transaction
from pbp.commands.agenda import Agenda, agenda
from pbp.game.audience import Thread
from pbp.game.members import Member
from pbp.game.verbs import verb
from pbp.reports.mail_health import health
from pbp.reports.qm_agenda import desk
from pbp.store.tables import InboundStatus


def agenda_of(tx: Transaction, reader: Member, mailed_in: Thread | None) -> Agenda:
    """A reader's agenda, with what only the mailbox knows."""
    held, addresses = tx.inbox.having(InboundStatus.UNADDRESSED), tx.address_book.of(reader.key)
    unaddressed = sum(mail.sender in addresses for mail in held)
    return replace(agenda(tx.table(reader), reader, mailed_in), unaddressed=unaddressed)


def status_facts(
    tx: Transaction, reader: Member, mailed_in: Thread | None = None
) -> tuple[str, dict[str, object]]:
    """The kind of note that is this reader's status screen, and its facts."""
    open_ = agenda_of(tx, reader, mailed_in)
    if not reader.is_qm:
        return "status.player", {"agenda": open_}
    mail = health(tx)
    return "status.qm", {"agenda": desk(tx, open_, mail), "health": mail}


@verb(aside=True)
def status(table: CampaignTable) -> None:
    """See what you owe, what is open and how a fight stands. The QM sees mail health and the queue.

    [[status]]
    """
    kind, facts = status_facts(table.tx, table.author, table.thread)
    table.reply(kind, by_mail=table.source == "mail", **facts)
    if not table.by_qm and table.ruleset.turn_order(table):
        table.ruleset.vocabulary["round"].run(table)
