"""Reading the game's mailbox. Nothing here deletes, moves or marks a message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from threading import Event
from typing import Any, NamedTuple, Self

from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from pbp.email.protocol.headers import Headers, addresses
from pbp.email.protocol.transport import connecting, imap_login
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.batches import Batch, Cursor, Fetched, Withheld
from pbp.email.protocol.transport.idling import Watch

__all__ = ["Batch", "Cursor", "Fetched", "Mailbox", "Withheld"]

BATCH_MESSAGES = 200
BATCH_BYTES = 4_000_000  # a larger message travels alone
HEADER_BYTES = 65_536  # the most that is read of a message over the size limit
_LONG_AGO = datetime.fromtimestamp(0, UTC)
_SPAM_MESSAGES = 500
_SPAM_FOLDER = re.compile(r"(.*[./])?(spam|junk|bulk)( ?(e-?)?mail)?", re.IGNORECASE)


class _Listing(NamedTuple):
    uid: int
    received: datetime
    size: int
    described: bool = True  # False if the server would not tell its date and size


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
        self.folder = folder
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
        with self._connection() as client:
            client.normalise_times = False
            client._imap.debug = 0  # its trace is slow, and would log OAuth2 tokens
            connecting.set_no_delay(client.socket())
            imap_login.secure(client, server)
            imap_login.log_in(client, server, self._login)
            self._watch = self._new_watch()
            self._open_folder()
            self._take_notices()
            self._watch.news = False
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Outage), self._connection() as client:
            client.socket().settimeout(connecting.LOGOUT_TIMEOUT)
            client.logout()
        self._disconnect()

    def fetch(
        self, cursor: Cursor | None, since: datetime, max_bytes: int, *, park: bool = False
    ) -> Iterator[Batch]:
        """The mail past the cursor that was received at `since` or later, oldest first.

        A withheld message is an Outage, unless the caller will `park` it to `fetch_again` later.
        """
        uids, end = self._unread(cursor, since)
        for start in range(0, len(uids), BATCH_MESSAGES):
            listings = self._list(uids[start : start + BATCH_MESSAGES], since)
            for load in _loads(listings, max_bytes):
                batch = self._download(load, max_bytes)
                if batch.withheld and not park:
                    raise self._withholding()
                cursor = batch.cursor
                yield batch
        if cursor != end:
            yield Batch([], end)

    def fetch_again(self, message: Withheld, max_bytes: int) -> Fetched | Withheld | None:
        """A parked message, or None if the folder no longer has it."""
        known = message.uidvalidity == self._uidvalidity
        if not (listings := self._list([message.uid], _LONG_AGO) if known else []):
            return None
        batch = self._download(listings, max_bytes)
        return batch.mail[0] if batch.mail else next(iter(batch.withheld), None)

    def junk_folders(self) -> list[str]:
        with self._connection() as client:
            return [
                name
                for flags, _, name in client.list_folders()
                if name != self.folder
                and rb"\noselect" not in (marks := {flag.lower() for flag in flags})
                and (rb"\junk" in marks or _SPAM_FOLDER.fullmatch(name))
            ]

    @contextmanager
    def visiting(self, folder: str) -> Iterator[None]:
        """Within this, `fetch` reads another folder, which needs a cursor of its own."""
        home = self.folder, self._watch
        try:
            with self._connection():
                self._take_notices()
                self.folder, self._watch = folder, self._new_watch()
                self._open_folder()
            yield
        finally:
            self.folder, self._watch = home
            if self._client:
                with self._connection():
                    self._open_folder()

    def wait(self, seconds: float, stop: Event, tick: float = 0.1) -> bool:
        """Whether the server announced mail since the last fetch or wait. Only ever a hint.

        `stop` is looked at every `tick` seconds.
        """
        try:
            with self._connection():
                self._take_notices()
                return self._watch.wait(seconds, stop, tick)
        except Outage:
            if stop.is_set():
                return False
            raise

    def spam_senders(self, since: datetime) -> list[str]:
        """The lower-case From addresses of the latest mail in the junk folder."""
        senders: list[str] = []
        for folder in self.junk_folders():
            with self.visiting(folder), self._connection():
                recent = self._list(self._search_since(since)[-_SPAM_MESSAGES:], since)
                for header in self._read(recent, "BODY.PEEK[HEADER.FIELDS (FROM)]").values():
                    senders += sorted(addresses(Headers(header).every("from")))
        return list(dict.fromkeys(senders))

    def _unread(self, cursor: Cursor | None, since: datetime) -> tuple[list[int], Cursor]:
        """The UIDs worth a look, and the cursor that lies past them all."""
        with self._connection() as client:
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
        with self._connection():
            facts = self._ask(uids, ["INTERNALDATE", "RFC822.SIZE"])
            listings = [
                _Listing(uid, received.astimezone(UTC), fact[b"RFC822.SIZE"])
                for uid, fact in sorted(facts.items())
                if b"RFC822.SIZE" in fact
                for received in [fact.get(b"INTERNALDATE") or datetime.now(UTC)]
            ]
            undescribed = self._still_there(set(uids) - {listing.uid for listing in listings})
        since = since.astimezone(UTC).replace(microsecond=0)
        listings += [_Listing(uid, since, 0, described=False) for uid in undescribed]
        return sorted(listing for listing in listings if listing.received >= since)

    def _download(self, load: list[_Listing], max_bytes: int) -> Batch:
        small = [listing for listing in load if listing.described and listing.size <= max_bytes]
        large = [listing for listing in load if listing.size > max_bytes]
        with self._connection():
            raws = self._read(small, "BODY.PEEK[]")
            raws |= self._read(large, f"BODY.PEEK[HEADER]<0.{HEADER_BYTES}>")
            withheld = self._still_there({listing.uid for listing in load} - raws.keys())
        mail = [
            Fetched(raws[uid], received, size, whole=size <= max_bytes)
            for uid, received, size, _ in load
            if uid in raws
        ]
        cursor = Cursor(self._uidvalidity, load[-1].uid)
        return Batch(mail, cursor, [Withheld(self._uidvalidity, uid) for uid in withheld])

    def _read(self, listings: list[_Listing], section: str) -> dict[int, bytes]:
        found = self._ask([listing.uid for listing in listings], [section])
        return {
            uid: value
            for uid, items in found.items()
            for name, value in items.items()
            if name.startswith(b"BODY[") and value is not None
        }

    def _ask(self, uids: list[int], items: list[str]) -> dict[int, Any]:
        """Fetch these messages. If one bad message fails the whole FETCH, fetch them singly."""
        try:
            return dict(self._client.fetch(uids, items))
        except (IMAPClient.AbortError, ProtocolError):
            raise
        except IMAPClient.Error:
            self._take_notices()  # drops the part of the answer that did come
            if len(uids) == 1:
                return {}
        return {uid: found for one in uids for uid, found in self._ask([one], items).items()}

    def _still_there(self, uids: set[int]) -> list[int]:
        """Return those of these UIDs that are still in the folder."""
        if not uids:
            return []
        self._client.noop()
        return sorted(self._client.search(["UID", ",".join(map(str, uids))]))

    def _withholding(self) -> Outage:
        return Outage(
            f"The {self._server} lists a message in {self.folder} that it will not hand "
            "over. If this lasts, move the oldest unanswered message to another folder."
        )

    def _new_watch(self) -> Watch:
        return Watch(self._client.socket(), self._client.has_capability("IDLE"), self._timeout)

    def _open_folder(self) -> None:
        try:
            state = self._client.select_folder(self.folder, readonly=True)
        except IMAPClient.AbortError:
            raise
        except IMAPClient.Error as error:
            raise Outage(
                f"The {self._server} cannot open the folder {self.folder} "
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
    def _connection(self) -> Iterator[Any]:
        if self._client is None:
            raise Outage(f"The connection to the {self._server} is closed. Connect again.")
        try:
            yield self._client
        except (OSError, ValueError, IMAPClient.Error) as error:  # ValueError: a garbled answer
            self._disconnect()
            raise connecting.explain(self._server, error) from error
        except BaseException:
            self._disconnect()
            raise

    def _disconnect(self) -> None:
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
