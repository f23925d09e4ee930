"""Sending the outbox.

Each mail is noted once the server takes it, so a crash repeats one at most.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic

from filelock import FileLock

from pbp.campaign.campaign import Campaign
from pbp.email.outages import trouble, watching
from pbp.email.outbound import batches, daily_cap, failures
from pbp.email.outbound.batches import Outgoing
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.outbound.sent_journal import SentJournal, open_journal
from pbp.email.protocol import tokens
from pbp.email.protocol.transport.account import Outage
from pbp.email.protocol.transport.smtp import InDoubt, Rejected, Unanswered
from pbp.refusal import Refusal
from pbp.store.tables import Outbound, OutboundStatus

BATCH = 100
SETTLE_SECONDS = 1
"""How often sent mail is marked in the database. Until it is, a bounce of it would be ignored."""

Progress = Callable[[int], object]


def deliver(
    campaign: Campaign,
    progress: Progress = int,
    smtp: SmtpConnection | None = None,
    most: int = BATCH,
) -> int:
    """Send all that is due, on one connection and `most` at a time, and return how many went."""
    if not smtp:
        with SmtpConnection() as own:
            return deliver(campaign, progress, own, most)
    with campaign.read() as tx:
        smtp.sent_today[campaign.id] = daily_cap.count_sent(tx)
        if not batches.is_any_due(tx, smtp.sent_by_others(campaign.id)):
            return 0

    with FileLock(campaign.folder / ".send.lock"), smtp.turn(), open_journal(campaign) as journal:
        sender = _Sender(campaign, smtp, journal, progress)
        while _is_any_due(campaign, smtp):
            with campaign.write() as tx:
                batch = batches.next_batch(tx, most, smtp.sent_by_others(campaign.id))
            if batch:
                with watching(campaign, "smtp"):
                    sender.send_all(batch)
    return sender.sent


def _is_any_due(campaign: Campaign, smtp: SmtpConnection) -> bool:
    with campaign.read() as tx:
        return batches.is_any_due(tx, smtp.sent_by_others(campaign.id))


class _Sender:
    """Hands mail to the server, and judges whether a failure is the mail's or the account's."""

    def __init__(
        self, campaign: Campaign, smtp: SmtpConnection, journal: SentJournal, progress: Progress
    ) -> None:
        self._campaign, self._smtp, self._journal = campaign, smtp, journal
        self._progress = progress
        self._settled = monotonic()
        self._refused: list[tuple[Outbound, Rejected]] = []
        """Mail rejected since the last success.

        It may be throttling, so it is not yet given up on.
        """
        self.sent = 0

    def send_all(self, batch: list[Outgoing]) -> None:
        # Mail that has had trouble goes last, lest it be the cause and hold up the rest.
        for mail, raw in sorted(batch, key=lambda each: bool(each.mail.why)):
            self._send(mail, raw)
            self._progress(1)
        for mail, rejection in self._take_refused():
            is_its_fault = self.sent and mail.attempts
            (failures.give_up if is_its_fault else failures.put_off)(
                self._campaign, mail, rejection
            )
        self._journal.settle()

    def _send(self, mail: Outbound, raw: bytes) -> None:
        campaign = self._campaign
        client = self._smtp.client(campaign.settings)
        try:
            client.send(campaign.settings.address, mail.recipient, raw)
        except Rejected as rejection:
            self._rejected(mail, rejection)
        except InDoubt as doubt:
            self._smtp.sent_today[campaign.id] += 1
            failures.note_doubt(campaign, mail, doubt)
            if isinstance(doubt, Unanswered):
                self._smtp.wait_aside(partial(_await_answer, campaign, mail, doubt))
        except Outage as outage:
            if not (mail.why and self.sent):
                _suspect(campaign, mail, outage)
                raise
            failures.put_off(campaign, mail, outage)
        else:
            self._went(mail)

    def _went(self, mail: Outbound) -> None:
        self._journal.note(mail.token)
        self.sent += 1
        self._smtp.sent_today[self._campaign.id] += 1
        self._campaign.log(f"{mail.kind} sent to {mail.recipient}")
        if monotonic() - self._settled > SETTLE_SECONDS:
            self._journal.settle()
            self._settled = monotonic()
        for refused, rejection in self._take_refused():
            failures.give_up(self._campaign, refused, rejection)

    def _rejected(self, mail: Outbound, rejection: Rejected) -> None:
        if not rejection.permanent:
            failures.put_off(self._campaign, mail, rejection)
        elif rejection.blames_address:
            failures.give_up(self._campaign, mail, rejection)
        else:
            self._refused.append((mail, rejection))
            alike = {m.recipient for m, other in self._refused if other.status == rejection.status}
            if len(alike) > 1:
                outage = Outage(
                    f"The SMTP server refuses mail to several people alike ({rejection.answer}), "
                    "so the account may be over its sending limit. Nothing is lost."
                )
                for refused, _ in self._take_refused():
                    failures.put_off(self._campaign, refused, outage)
                raise outage

    def _take_refused(self) -> list[tuple[Outbound, Rejected]]:
        refused, self._refused = self._refused, []
        return refused


def _await_answer(campaign: Campaign, mail: Outbound, doubt: Unanswered) -> None:
    """Wait for the server's late answer, and mark the mail as sent if it was taken."""
    with suppress(Refusal):
        doubt.wait()
        with campaign.write() as tx:
            tx.outbox.mark(mail.id, status=OutboundStatus.SENT, why="")
        campaign.log(f"{mail.kind} sent to {mail.recipient}")


def _suspect(campaign: Campaign, mail: Outbound, outage: Outage) -> None:
    """Mark a mail as a possible cause if sending fails twice in a row, so that it goes last."""
    with campaign.write(durable=False) as tx:
        if trouble(tx, "smtp"):
            tx.outbox.mark(mail.id, why=tokens.redacted(str(outage)))
