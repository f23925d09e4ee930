"""Stand-ins for mail providers. Each puts one provider's habits in front of the test servers.

The habits are from their users' public reports. No real provider is ever contacted.
"""

import re
from datetime import timedelta
from email import message_from_bytes, policy
from itertools import count

import pytest

from pbp.email.protocol.transport.account import Outage
from tests.support.game import Mail


def _rewritten(raw, header, old, new):
    """The mail with a change to one header, and no other."""
    field = re.search(rb"(?im)^%s:.*(?:\n[ \t].*)*" % header, raw)
    return raw.replace(field[0], re.sub(old, new, field[0]), 1)


class Provider:
    """A provider with no odd habits. It carries mail between one game and its members."""

    tag = ""
    """The +tag of the game's address."""
    domain = "example.org"
    anns_addresses = ("ann@players.test", "ann@players.test")
    """The one that the QM registers, and the one that she writes from."""

    def __init__(self, dovecot, smtp, proxy, nameserver):
        self.dovecot, self.smtp, self.proxy, self.nameserver = dovecot, smtp, proxy, nameserver
        self.mailbox = dovecot.new_user().replace("example.org", self.domain)
        self.address = self.mailbox.replace("@", f"{self.tag}@")
        self.posts = count(1)
        # Without STARTTLS the proxy can read along.
        proxy.rewrite = lambda data: self.imap_says(data.replace(b" STARTTLS", b""))

    def mail_for(self, address):
        """What the game's mail to an address looks like when it gets there."""
        theirs = (mail for mail in self.smtp.received if mail.recipient == address)
        return [Mail("", address, self.deliver(mail.raw)) for mail in theirs]

    def carry(self, game, raw):
        """Sign a member's mail as their own provider would, and put it in the game's mailbox."""
        sender = message_from_bytes(raw, policy=policy.default)["From"].addresses[0]
        self.store(game, next(self.posts), raw, sender.domain)

    def store(self, game, number, raw, domain):
        self.dovecot.append(self.mailbox, self.nameserver.sign(raw, domain))

    def deliver(self, raw):
        return raw

    def imap_says(self, data):
        return data

    def throttle(self, game):
        """Let the game poll while its mail is being refused, if this provider ever does that."""


class Gmail(Provider):
    """Takes the +tag out of From, ignores dots, and throttles by taking mail and bouncing it."""

    tag, domain = "+fens", "gmail.com"
    anns_addresses = ("ann.archer@gmail.com", "annarcher+rpg@googlemail.com")

    def deliver(self, raw):
        return _rewritten(raw, b"From", rb"\+\w+@", b"@")

    def throttle(self, game):
        before = len(self.smtp.received)
        game.poll()
        for mail in self.smtp.received[before:]:
            report = f"You have reached a limit for sending mail.\n\n{mail.raw.decode()}"
            bounce = game.letter("", report, From="mailer-daemon@googlemail.com", To=self.mailbox)
            self.dovecot.append(self.mailbox, bounce)
        del self.smtp.received[before:]
        game.poll()


class SpamFilter(Provider):
    """Files every other post as spam, among real spam."""

    def store(self, game, number, raw, domain):
        folder = "INBOX" if number % 2 else "Unwanted"
        self.dovecot.append(self.mailbox, self.nameserver.sign(raw, domain), folder=folder)
        self.dovecot.append(self.mailbox, game.letter("Salesman", "Buy."), folder="Unwanted")


class Fastmail(Provider):
    """Its signatures expire in a day, and the game is off for longer than that."""

    def store(self, game, number, raw, domain):
        sent = game.campaign.founded + timedelta(minutes=number)
        signed = self.nameserver.sign(raw, domain, expires=sent + timedelta(days=1))
        self.dovecot.append(self.mailbox, signed, received=sent)
        game.wait(days=2)


class Outlook(Provider):
    """Replaces our Message-ID, and alters some of the mail that it stores but not all."""

    domain = "outlook.com"

    def deliver(self, raw):
        return _rewritten(raw, b"Message-ID", rb"<.*>", b"<%d@outlook.test>" % len(raw))

    def store(self, game, number, raw, domain):
        signed = self.nameserver.sign(raw, domain)
        self.dovecot.append(self.mailbox, signed if number <= 2 else signed + b".\r\n")


class ProtonBridge(Outlook):
    """Alters stored mail as Outlook does, but leaves our Message-ID alone."""

    domain = "proton.me"
    deliver = Provider.deliver


class Throttling(Provider):
    """Refuses a burst of mail with a code that says “never”, though it means “later”."""

    refusal = ()

    def throttle(self, game):
        self.smtp.answer(*self.refusal, times=None)
        with pytest.raises(Outage):
            game.poll()
        self.smtp.heal()


class Gmx(Throttling):
    refusal = ("RCPT", "550 Requested action not taken: Failure sending mail. Try again later")


class Zoho(Throttling):
    refusal = ("DATA", "550 5.4.6 Unusual sending activity detected")


class Yahoo(Throttling):
    """It also lists a message that it will not hand over, for as long as `withholds` is set."""

    refusal = ("DATA", "554 6.6.0 Error sending message for delivery")
    withholds = True
    _ANSWER = re.compile(rb"(?s)\* 1 FETCH \(UID 1 BODY.*?\)\r\n(.*?)(\w+) OK [^\r]*")

    def store(self, game, number, raw, domain):
        if number == 1:
            self.dovecot.append(self.mailbox, game.letter("Salesman", "Buy."))
        super().store(game, number, raw, domain)

    def imap_says(self, data):
        if self.withholds:
            return self._ANSWER.sub(rb"\1\2 NO [UNAVAILABLE] Server error", data)
        return data


PROVIDERS = (Provider, Gmail, SpamFilter, Fastmail, Outlook, ProtonBridge, Gmx, Zoho, Yahoo)
