"""The status screen."""

from pbp.commands.agenda import agenda
from pbp.game.audience import QM
from pbp.game.members import Member
from pbp.game.verbs import verb
from pbp.service.host.desk import desk
from pbp.service.host.mail_health import health
from pbp.service.sitting import HostTable, Sitting


def status_facts(sitting: Sitting, reader: Member) -> tuple[str, dict[str, object]]:
    """The kind of note that is this reader's status screen, and its facts."""
    open_ = agenda(sitting.table(reader), reader.key)
    if reader.key != QM:
        return "status.player", {"agenda": open_}
    mail = health(sitting)
    return "status.qm", {"agenda": desk(sitting, open_, mail), "health": mail}


@verb(aside=True)
def status(table: HostTable) -> None:
    """See what you owe and what is open. The QM also sees the mail's health and the queue.

    [[status]]
    """
    kind, facts = status_facts(table.sitting, table.author)
    table.reply(kind, **facts)
