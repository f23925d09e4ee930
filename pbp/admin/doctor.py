"""Checking a campaign from end to end. Each failure says what to do."""

import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from pbp.admin import backups, folder_checks
from pbp.campaign import rules_file, settings
from pbp.campaign.campaign import DATABASE, Opener, now
from pbp.campaign.templates import Templates
from pbp.email import credentials
from pbp.email.protocol import probes
from pbp.email.protocol.dkim_keys import Keys, TryLater
from pbp.email.protocol.headers import addresses
from pbp.email.protocol.reading import Letter, read
from pbp.email.protocol.routing import mailbox_of
from pbp.email.protocol.transport import connecting
from pbp.email.protocol.transport.account import LoginRefused, Server
from pbp.email.protocol.transport.imap import Cursor, Fetched, Mailbox
from pbp.email.protocol.transport.smtp import SmtpClient
from pbp.email.protocol.wire import wire_domain
from pbp.refusal import Refusal
from pbp.shell_words import quoted
from pbp.store import maintenance

DNS_SECONDS = 4.0
SERVER_SECONDS = 15.0
CLOCK_TOLERANCE = timedelta(minutes=5)


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["ok", "warning", "failed", "skipped"]
    words: str


def examine(folder: Path, open_campaign: Opener, patience: float) -> Iterator[Finding]:
    """Run each check and yield its finding. The test mail has `patience` seconds to come back."""
    verdicts: dict[str, str] = {}
    has_overrides = (folder / "templates").is_dir()
    with ExitStack() as connections:
        doctor = _Doctor(folder, open_campaign, patience, connections)
        checks: list[tuple[str, Callable[[], str], tuple[str, ...]]] = [
            ("Settings", doctor.settings, ()),
            ("Privacy", lambda: folder_checks.check_privacy(folder), ("Settings",)),
            ("Folder", lambda: folder_checks.check_location(folder), ("Settings",)),
            ("Database", doctor.database, ("Settings",)),
            *([("Rules", doctor.rules, ("Database",))] if rules_file.is_in(folder) else []),
            *([("Templates", doctor.templates, ("Database",))] if has_overrides else []),
            ("Backups", doctor.backups, ("Database",)),
            ("Server names", doctor.server_names, ("Settings",)),
            ("DKIM keys", doctor.dkim_keys, ("Settings",)),
            ("Password", doctor.password, ("Settings",)),
            ("IMAP", doctor.imap, ("Server names", "Password")),
            ("SMTP", doctor.smtp, ("Server names", "Password")),
            ("Round trip", doctor.round_trip, ("IMAP", "SMTP")),
        ]
        for name, check, needs in checks:
            if name == "Server names" and verdicts["Settings"] == "ok" and not doctor.has_mailbox:
                return  # the rest are all about mail
            if unmet := [need for need in needs if verdicts[need] != "ok"]:
                finding = Finding(name, "skipped", f"Needs: {', '.join(unmet)}.")
            else:
                try:
                    finding = Finding(name, "ok", check())
                except folder_checks.RiskyFolder as risk:
                    finding = Finding(name, "warning", str(risk))
                except Refusal as refusal:
                    finding = Finding(name, "failed", str(refusal))
            verdicts[name] = finding.verdict
            yield finding


class _Doctor:
    """The checks.

    Each returns what it found or refuses, and may leave a connection for the next.
    """

    def __init__(
        self, folder: Path, open_campaign: Opener, patience: float, connections: ExitStack
    ) -> None:
        self._folder = folder
        self._open_campaign = open_campaign
        self._patience = patience
        self._connections = connections

    @property
    def has_mailbox(self) -> bool:
        return self._game.has_mailbox

    def settings(self) -> str:
        self._game = game = settings.load(self._folder)
        overrides = self._folder / "templates"
        self._templates = Templates(overrides if overrides.is_dir() else None)
        cap = (
            f"up to {game.mail.daily_cap:,} mails a day" if game.mail.daily_cap else "no daily cap"
        )
        return f"{game.name}, at {game.address}; {game.timezone} time; {cap}."

    def database(self) -> str:
        path, nightly = self._folder / DATABASE, backups.nightly(self._folder)
        cure = f"pbp restore {quoted(nightly[-1]) if nightly else 'BACKUP'} NEW-FOLDER"
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            raise Refusal(f"You cannot write to {path}. Run pbp as its owner, or use chown.")
        if fault := maintenance.damage(path) if path.exists() else nightly and "it is missing":
            raise Refusal(f"{path} cannot be used ({fault}). Bring back a backup: {cure}")
        self._campaign = campaign = self._open_campaign(self._folder)
        self._connections.enter_context(closing(campaign.database))
        with campaign.write() as tx:
            return f"Sound. Posts on record: {tx.ledger.last_post:,}."

    def rules(self) -> str:
        if problem := self._campaign.rules_problem:
            raise Refusal(f"{problem} Until then, the last good file is in use.")
        with self._campaign.read() as tx:
            remarks = self._campaign.ruleset.review(tx.table())
        return " ".join([f"{rules_file.FILE} is sound, and each of its rolls runs.", *remarks])

    def templates(self) -> str:
        with self._campaign.read() as tx:
            faults = [f"{what} ({why})" for what, why in tx.template_faults().items()]
        if faults:
            raise Refusal(
                f"Your version of these failed, so pbp's own was used: {'; '.join(faults)}. "
                "The fault may be in a macro of yours that it uses. Copy pbp's own afresh, and "
                "make your changes again."
            )
        return "None of yours has failed since you last changed them."

    def backups(self) -> str:
        with self._campaign.read() as tx:
            if trouble := tx.facts[backups.TROUBLE]:
                raise Refusal(f"The last nightly backup failed. {trouble}")
        if nightly := backups.nightly(self._folder):
            return f"The latest is {nightly[-1]}."
        return "None yet. The game makes one each night that it runs."

    def server_names(self) -> str:
        self._imap = credentials.server(self._game, "imap")
        self._smtp = credentials.server(self._game, "smtp")
        for server in (self._imap, self._smtp):
            try:
                socket.getaddrinfo(server.host, server.port)
            except OSError as error:
                raise connecting.explain(server, error) from None
        return f"Found {' and '.join(dict.fromkeys([self._imap.host, self._smtp.host]))}."

    def dkim_keys(self) -> str:
        nameserver = os.environ.get("PBP_NAMESERVER")
        resolver = f"PBP_NAMESERVER ({nameserver})" if nameserver else "The system's resolver"
        domain = wire_domain(self._game.qm.partition("@")[2])
        try:  # this key does not exist, but being told so shows that DNS works
            Keys(nameserver, DNS_SECONDS).find(f"pbp-doctor._domainkey.{domain}")
        except TryLater:
            raise Refusal(
                f"{resolver} does not answer, so signed posts would wait for hours. "
                "Check your connection, or set PBP_NAMESERVER to a nameserver that works."
            ) from None
        return f"{resolver} answers."

    def password(self) -> str:
        login = credentials.login(self._game)
        if not (secret := login.secret()):
            store = "run “pbp password”" if credentials.has_keyring() else None
            raise Refusal(
                f"There is none for {login.name}: {store or credentials.WITHOUT_KEYRING}. "
                + credentials.how_to_get_one(self._game)
            )
        self._login = replace(login, secret=lambda: secret)
        return f"From {credentials.source(self._game)}."

    def imap(self) -> str:
        mailbox = Mailbox(self._imap, self._login, self._game.mail.folder, SERVER_SECONDS)
        try:
            self._mailbox = self._connections.enter_context(mailbox)
        except LoginRefused as refusal:
            if mailbox_of(name := self._login.name) == name:
                raise
            hint = f'For a plus address, try login = "{mailbox_of(name)}" under [mail].'
            raise Refusal(f"{refusal} {hint}") from None
        return f"{_reached(self._imap)} Logged in, and opened {self._game.mail.folder}."

    def smtp(self) -> str:
        client = SmtpClient(self._smtp, self._login, SERVER_SECONDS)
        self._client = self._connections.enter_context(client)
        return f"{_reached(self._smtp)} {'Ready' if self._smtp.loopback else 'Logged in'}."

    def round_trip(self) -> str:
        address, token, sent = self._game.address, secrets.token_hex(8), now()
        subject, _, text = self._templates.phrase("keeping.probe", {}).partition("\n")
        *_, last = self._mailbox.fetch(None, sent, 0)
        self._client.send(address, address, probes.probe(address, token, subject, text, sent))
        if not (probe := self._await(token, last.cursor, sent)):
            in_spam = address in self._mailbox.spam_senders(sent - CLOCK_TOLERANCE)
            raise Refusal(
                f"A test mail to {address} "
                + (
                    "went to the spam folder. Mark it as not spam, and try again."
                    if in_spam
                    else f"did not reach {self._game.mail.folder} in {self._patience:g} seconds. "
                    "Check that the address leads to this mailbox, and that no filter moves its "
                    "mail. If the provider is slow, give a longer --wait."
                )
            )
        if not sent - CLOCK_TOLERANCE < probe.received < now() + CLOCK_TOLERANCE:
            raise Refusal(
                "The test mail came back, but this machine's clock and the mail server's are "
                f"{abs(probe.received - sent) // timedelta(minutes=1):,} minutes apart, so new "
                "mail could be taken for old. Set the clock."
            )
        took = f"A test mail came back in {(now() - sent).total_seconds():.2f} seconds."
        return took + _about_replies(read(probe.raw), address)

    def _await(self, token: str, cursor: Cursor, sent: datetime) -> Fetched | None:
        deadline, pause = time.monotonic() + self._patience, 0.02
        any_time = sent - timedelta(days=3650)  # the clock is yet to be checked
        while True:
            for batch in self._mailbox.fetch(cursor, any_time, max_bytes=0):  # headers will do
                cursor = batch.cursor
                for mail in batch.mail:
                    if probes.token_of(read(mail.raw)) == token:
                        return mail
            if time.monotonic() > deadline:
                return None
            time.sleep(pause := min(pause * 2, 1))


def _about_replies(probe: Letter, address: str) -> str:
    """Check that replies will reach the game if the provider rewrites our From, as Gmail may."""
    if probe.sender == address:
        return ""
    if address not in addresses(probe.headers("reply-to")):
        raise Refusal(
            f"The provider changed the test mail's From to {probe.sender} and took off its "
            f"Reply-To, so replies would not go to {address}. Give the game a mailbox of its own."
        )
    return f" The provider changed its From to {probe.sender}, but Reply-To leads to the game."


def _reached(server: Server) -> str:
    # Anywhere but on this machine, a server without a good certificate is refused.
    secure = server.implicit_tls or not server.loopback
    tls = "over TLS with a trusted certificate" if secure else "on this machine"
    return f"Reached {server.host}:{server.port}, {tls}."
