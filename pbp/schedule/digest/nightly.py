"""The nightly digest: when it is due, who gets one, and sending it."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

from pbp.campaign.campaign import Campaign, Transaction
from pbp.dice.seeded import commitment
from pbp.email.outages import trouble
from pbp.email.outbound.mailer import Draft, Envelope, Mailer
from pbp.email.outbound.sizes import MAX_HTML, size_as_sent
from pbp.game.members import Member
from pbp.schedule.digest.news import News, Telling
from pbp.schedule.digest.pages import (
    POST_SIZES,
    Block,
    Section,
    abridged,
    is_short_enough,
    paginate,
)
from pbp.schedule.digest.sections import Edition
from pbp.schedule.digest.warnings import Warnings, warnings
from pbp.schedule.unread_mail import Unread
from pbp.store.facts import Fact
from pbp.store.tables import OutboundStatus

KIND = "digest"
OVERSLEPT = timedelta(minutes=15)
PATIENCE = timedelta(minutes=2)

THROUGH = Fact("digest.through", int)
"""The last post that a digest has told of."""
_LAST_DAY = Fact("digest.day", date)
_WOKE = Fact("digest.woke", datetime)
_JOINED = Fact("digest.joined", dict[str, datetime])
_WARNINGS_TOLD = Fact("digest.worries", list[str])


@dataclass(frozen=True)
class Reveal:
    """What a player needs in order to check the dice."""

    epoch: int
    seed: str
    commitments: dict[int, str]
    rolls: int
    head: str


@dataclass(frozen=True)
class Issue:
    """One night's digest: the posts that it covers, and the dice that it reveals."""

    day: date
    after: int
    through: int
    reveal: Reveal | None


_ISSUE = Fact("digest.issue", Issue)


def send_if_due(campaign: Campaign) -> int:
    """Queue the day's digest if it is due. After days asleep, one digest covers them all."""
    with campaign.read() as tx:
        if not _day_due(tx):
            return 0
    with campaign.write() as tx:
        day = _day_due(tx)
        return 0 if day and _is_worth_waiting(tx, day) else queue_if_due(tx)


def queue_if_due(tx: Transaction) -> int:
    if not (day := _day_due(tx)):
        return 0
    tx.facts[_LAST_DAY], tx.facts[_WOKE] = day, None
    return _queue(tx, day)


def send_now(campaign: Campaign) -> int:
    """Queue what would go out tonight, in place of tonight's. Returns how many readers get one."""
    with campaign.write() as tx:
        if queued := _queue(tx, tx.now.date()):
            tx.facts[_LAST_DAY] = tx.now.date()
        return queued


def latest_night(tx: Transaction) -> date | None:
    """The last day whose digest time has passed, unless the game is younger than that."""
    now, at = tx.now, tx.settings.digest_time
    day = now.date() - timedelta(days=now.time() < at)
    return day if datetime.combine(day, at, now.tzinfo) >= tx.campaign.founded else None


def _day_due(tx: Transaction) -> date | None:
    day, last = latest_night(tx), tx.facts[_LAST_DAY] or date.min
    # A `last` in the future was recorded while the clock was fast, and is ignored.
    return None if not day or day <= last <= tx.now.date() else day


def _is_worth_waiting(tx: Transaction, day: date) -> bool:
    """Whether to delay an overdue digest briefly, until the mailbox has been read.

    Otherwise it could ask a player for a post that they have already sent.
    """
    facts, now = tx.facts, tx.now
    due = datetime.combine(day, tx.settings.digest_time, now.tzinfo)
    if now - due < OVERSLEPT or trouble(tx, "imap") or Unread(tx).mailbox_read(due):
        return False
    facts[_WOKE] = woke = facts[_WOKE] or now
    return now - woke.astimezone(UTC) < PATIENCE


def rewrite_unsent(tx: Transaction, post: int) -> None:
    """Write again each digest in the outbox that tells of this post."""
    unsent = [mail for mail in tx.outbox.unsent_about(post) if mail.kind == KIND]
    for through in {mail.post for mail in unsent}:
        if (issue := tx.facts[_ISSUE.of(through)]) and issue.after < post:
            stale = [mail for mail in unsent if mail.post == through]
            for mail in stale:
                mail.status, mail.raw = OutboundStatus.CLOSED, None
            news = News(tx, issue.after, issue.through)
            edition = Edition(tx, news, warnings(tx, tx.facts[_JOINED] or {}))
            for reader in map(tx.member, dict.fromkeys(mail.member for mail in stale)):
                _send(tx, reader, issue, edition, news.tellings(reader))


def _queue(tx: Transaction, day: date) -> int:
    after, through = tx.facts[THROUGH] or 0, tx.ledger.last_post
    news = News(tx, after)
    tx.facts[THROUGH] = through
    current, has_new_warning = _warnings(tx, news)
    edition = Edition(tx, news, current)
    # The dice seed is revealed only if everyone gets this digest, which has the next commitment.
    issue = Issue(day, after, through, _end_epoch(tx) if news.is_public else None)
    if through > after:
        tx.facts[_ISSUE.of(through)] = issue
    queued = 0
    for reader in tx.table().members():
        tellings = news.tellings(reader)
        has_news = tellings or news.crowd(reader).posts or (reader.is_qm and has_new_warning)
        if has_news and tx.address_book.of(reader.key):
            _send(tx, reader, issue, edition, tellings)
            queued += 1
    for relay in news.folded:
        relay.status = OutboundStatus.CLOSED
    if queued:
        tx.events.append(f"{queued} digests queued")
    return queued


def _warnings(tx: Transaction, news: News) -> tuple[Warnings, bool]:
    """What should worry the QM, and whether any of it is new tonight."""
    facts = tx.facts
    joined = facts[_JOINED] or {}
    joined |= {member: post.at for member, post in news.joined.items()}
    current, told = warnings(tx, joined), set(facts[_WARNINGS_TOLD] or ())
    facts[_JOINED], facts[_WARNINGS_TOLD] = joined, sorted(current.marks)
    return current, bool(current.marks - told)


def _send(
    tx: Transaction, reader: Member, issue: Issue, edition: Edition, tellings: list[Telling]
) -> None:
    mailer, day = Mailer(tx), issue.day

    def draft(page: list[Section], part: int, parts: int) -> Draft:
        subject = tx.phrase("digest.subject", day=day, part=part, parts=parts)
        return mailer.draft(
            KIND, subject, day=day, reader=reader, sections=page, part=part, parts=parts
        )

    dice = [edition.block("dice", reveal=issue.reveal)] if issue.reveal else []
    frame = size_as_sent(draft([], 998, 999).html)
    room, mark = MAX_HTML - frame - 1_000, tx.phrase("digest.cut_short")
    for size in POST_SIZES:
        told = [replace(each, post=abridged(each.post, size, mark)) for each in tellings]
        sections = [*edition.sections(reader, told), Section(Block.of("", ""), dice)]
        if is_short_enough(sections, room):
            break
    pages = paginate(sections, room)
    address, body = quote(tx.settings.address, "@"), quote("[[leave]]")
    leave = f"<mailto:{address}?subject=unsubscribe&body={body}>"
    for part, page in enumerate(pages, start=1):
        envelope = Envelope(
            topic=f"digest{day:%Y%m%d}",
            post=issue.through if issue.through > issue.after else None,
            attachments=[p for section in page for block in section.blocks for p in block.pictures],
            headers={} if reader.is_qm else {"List-Unsubscribe": leave},
        )
        mailer.queue(reader, draft(page, part, len(pages)), envelope)


def _end_epoch(tx: Transaction) -> Reveal:
    ended = tx.seeds.retire()
    return Reveal(
        epoch=ended.number,
        seed=ended.seed.hex(),
        commitments={epoch.number: commitment(epoch.seed) for epoch in tx.seeds.open},
        rolls=tx.chain.length,
        head=tx.chain.head,
    )
