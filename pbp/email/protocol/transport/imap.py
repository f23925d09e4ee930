"""Reading the game's mailbox. Nothing here deletes, moves or marks a message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Event
from typing import Any, NamedTuple, Self

from imapclient import IMAPClient

from pbp.email.protocol.headers import addresses
from pbp.email.protocol.transport import connecting
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.idling import Watch

BATCH_MESSAGES = 200
BATCH_BYTES = 4_000_000  # a larger message travels alone
HEADER_BYTES = 65_536  # the most that is read of a message over the size limit
_SPAM_MESSAGES = 500
_SPAM_FOLDER = re.compile(r"(.*[./])?(spam|junk|bulk)( ?(e-?)?mail)?", re.IGNORECASE)


@dataclass(frozen=True)
class Cursor:
    """How far a folder has been read."""

    uidvalidity: int
    uid: int


@dataclass(frozen=True)
class Fetched:
    raw: bytes
    received: datetime
    size: int
    whole: bool  # False for a message over the size limit, whose `raw` is only its headers


@dataclass(frozen=True)
class Batch:
    mail: list[Fetched]
    cursor: Cursor  # to be committed together with the mail


class _Listing(NamedTuple):
    uid: int
    received: datetime
    size: int


class Mailbox:
    """One folder, over one connection. After an Outage, enter it again to reconnect."""

    def __init__(
        self,
        server: Server,
        login: Login,
        folder: str = "INBOX",
        timeout: float = connecting.TIMEOUT,
    ) -> None:
        self._server = server
        self._login = login
        self._folder = folder
        self._timeout = timeout
        self._client: Any = None
        self._uidvalidity = 0
        self._newest = 0  # the highest UID that the folder is known to have given out

    def __enter__(self) -> Self:
        server = self._server
        context = connecting.tls_context() if server.implicit_tls else None
        try:
            self._client = IMAPClient(
                server.host,
                server.port,
                ssl=server.implicit_tls,
                ssl_context=context,
                timeout=self._timeout,
            )
        except (OSError, IMAPClient.Error) as error:
            raise connecting.explain(server, error) from error
        with self._talking() as client:
            client.normalise_times = False
            client._imap.debug = 0  # its trace is slow, and would log OAuth2 tokens
            connecting.hurry(client.socket())
            self._secure()
            self._log_in()
            self._watch = Watch(client.socket(), client.has_capability("IDLE"), self._timeout)
            self._open_folder()
            self._take_notices()
            self._watch.news = False
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Outage), self._talking() as client:
            client.socket().settimeout(connecting.FAREWELL_TIMEOUT)
            client.logout()
        self._hang_up()

    def fetch(self, cursor: Cursor | None, since: datetime, max_bytes: int) -> Iterator[Batch]:
        """The mail past the cursor that was received at `since` or later, oldest first."""
        uids, end = self._unread(cursor, since)
        for start in range(0, len(uids), BATCH_MESSAGES):
            listings = self._list(uids[start : start + BATCH_MESSAGES], since)
            for load in _loads(listings, max_bytes):
                cursor = Cursor(end.uidvalidity, load[-1].uid)
                yield Batch(self._download(load, max_bytes), cursor)
        if cursor != end:
            yield Batch([], end)

    def wait(self, seconds: float, stop: Event, tick: float = 0.1) -> bool:
        """Whether the server announced mail since the last fetch or wait. Only ever a hint.

        `stop` is looked at every `tick` seconds.
        """
        try:
            with self._talking():
                self._take_notices()
                return self._watch.wait(seconds, stop, tick)
        except Outage:
            if stop.is_set():
                return False
            raise

    def spam_senders(self, since: datetime) -> list[str]:
        """The lower-case From addresses of the latest mail in the junk folder."""
        senders: list[str] = []
        with self._talking() as client:
            for flags, _, name in client.list_folders():
                marks = {flag.lower() for flag in flags}
                if rb"\noselect" in marks or not (
                    rb"\junk" in marks or _SPAM_FOLDER.fullmatch(name)
                ):
                    continue
                client.select_folder(name, readonly=True)
                recent = self._list(self._search_since(since)[-_SPAM_MESSAGES:], since)
                for header in self._read(recent, "BODY.PEEK[HEADER.FIELDS (FROM)]").values():
                    value = " ".join(header.decode(errors="replace").partition(":")[2].split())
                    senders += sorted(addresses([value]))
            self._open_folder()
        return list(dict.fromkeys(senders))

    def _unread(self, cursor: Cursor | None, since: datetime) -> tuple[list[int], Cursor]:
        """The UIDs worth a look, and the cursor that lies past them all."""
        with self._talking() as client:
            if cursor and self._knows(cursor):
                client.noop()  # lets the server show us what has arrived
            else:
                self._open_folder()
            self._take_notices()
            self._watch.news = False
            if cursor and self._knows(cursor):
                # The range always matches the last message, even one before its start.
                found = client.search(["UID", f"{cursor.uid + 1}:*"])
                uids = sorted(uid for uid in found if uid > cursor.uid)
                last = max(uids, default=cursor.uid)
            else:
                uids = self._search_since(since)
                last = max([self._newest, *uids])
            self._newest = max(self._newest, last)
            return uids, Cursor(self._uidvalidity, last)

    def _knows(self, cursor: Cursor) -> bool:
        # A cursor past the folder's end means that the server was restored from a backup.
        return cursor.uidvalidity == self._uidvalidity and cursor.uid <= self._newest

    def _search_since(self, since: datetime) -> list[int]:
        # The server compares whole days, in a time zone of its own.
        day = (since.astimezone(UTC) - timedelta(days=1)).date()
        return sorted(self._client.search(["SINCE", day]))

    def _list(self, uids: list[int], since: datetime) -> list[_Listing]:
        with self._talking() as client:
            facts = client.fetch(uids, ["INTERNALDATE", "RFC822.SIZE"])
            listings = [
                _Listing(uid, received.astimezone(UTC), fact[b"RFC822.SIZE"])
                for uid, fact in sorted(facts.items())
                if b"RFC822.SIZE" in fact
                for received in [fact.get(b"INTERNALDATE") or datetime.now(UTC)]
            ]
            self._confirm_gone(set(uids) - {listing.uid for listing in listings})
        since = since.astimezone(UTC).replace(microsecond=0)
        return [listing for listing in listings if listing.received >= since]

    def _download(self, load: list[_Listing], max_bytes: int) -> list[Fetched]:
        small = [listing for listing in load if listing.size <= max_bytes]
        large = [listing for listing in load if listing.size > max_bytes]
        with self._talking():
            raws = self._read(small, "BODY.PEEK[]")
            raws |= self._read(large, f"BODY.PEEK[HEADER]<0.{HEADER_BYTES}>")
            self._confirm_gone({listing.uid for listing in load} - raws.keys())
        return [
            Fetched(raws[uid], received, size, whole=size <= max_bytes)
            for uid, received, size in load
            if uid in raws
        ]

    def _read(self, listings: list[_Listing], section: str) -> dict[int, bytes]:
        found = self._client.fetch([listing.uid for listing in listings], [section])
        return {
            uid: value
            for uid, items in found.items()
            for name, value in items.items()
            if name.startswith(b"BODY[") and value is not None
        }

    def _confirm_gone(self, uids: set[int]) -> None:
        """The cursor may pass a message that we did not get only if its owner has deleted it."""
        if not uids:
            return
        self._client.noop()
        if self._client.search(["UID", ",".join(map(str, uids))]):
            raise Outage(
                f"The {self._server} lists a message in {self._folder} that it will not hand "
                "over. If this lasts, move the oldest unanswered message to another folder."
            )

    def _secure(self) -> None:
        if self._server.implicit_tls:
            return
        if self._client.has_capability("STARTTLS"):
            self._client.starttls(connecting.tls_context())
        else:
            connecting.allow_cleartext(self._server)

    def _log_in(self) -> None:
        name = self._server.user or self._login.name
        secret = self._login.secret()
        if not secret:
            raise connecting.no_secret(self._server, name)
        try:
            if self._login.oauth:
                self._client.oauth2_login(name, secret)
            elif re.fullmatch(r"[\w.+@-]+\n[ -~]+", f"{name}\n{secret}", re.ASCII):
                self._client.login(name, secret)
            else:  # LOGIN, which every server knows, cannot carry other characters
                self._client.plain_login(name, secret)
        except IMAPClient.Error as error:
            if isinstance(error.__context__, IMAPClient.AbortError):
                raise  # hung up on, which is no fault of the password
            words = re.sub(r"^b['\"](.*)['\"]$", r"\1", str(error))
            raise connecting.login_refused(self._server, self._login, secret, words) from None

    def _open_folder(self) -> None:
        try:
            state = self._client.select_folder(self._folder, readonly=True)
        except IMAPClient.AbortError:
            raise
        except IMAPClient.Error as error:
            raise Outage(
                f"The {self._server} cannot open the folder {self._folder} "
                f"({connecting.one_line(str(error))}). Check its name, or create it."
            ) from error
        self._uidvalidity = state[b"UIDVALIDITY"]
        if b"UIDNEXT" in state:
            self._newest = state[b"UIDNEXT"] - 1
        else:
            self._newest = max(self._client.search(["UID", "*"]), default=0)

    def _take_notices(self) -> None:
        """Read what the server said in passing, which imaplib would otherwise keep for ever."""
        notices = self._client._imap.untagged_responses
        for count in notices.get("EXISTS", ()):
            self._watch.counted(int(count))
        if "EXPUNGE" in notices:  # before or after the count: imaplib does not keep the order
            self._watch.expunged()
            self._watch.news |= "EXISTS" in notices
        notices.clear()

    @contextmanager
    def _talking(self) -> Iterator[Any]:
        if self._client is None:
            raise Outage(f"The connection to the {self._server} is closed. Connect again.")
        try:
            yield self._client
        except (OSError, ValueError, IMAPClient.Error) as error:  # ValueError: a garbled answer
            self._hang_up()
            raise connecting.explain(self._server, error) from error
        except BaseException:
            self._hang_up()
            raise

    def _hang_up(self) -> None:
        if self._client is not None:
            with suppress(OSError):
                self._client.shutdown()
        self._client = None


def _loads(listings: list[_Listing], max_bytes: int) -> Iterator[list[_Listing]]:
    """Runs of messages that are small enough to hold in memory together."""
    load: list[_Listing] = []
    total = 0
    for listing in listings:
        cost = listing.size if listing.size <= max_bytes else min(listing.size, HEADER_BYTES)
        if load and total + cost > BATCH_BYTES:
            yield load
            load, total = [], 0
        load.append(listing)
        total += cost
    if load:
        yield load
