"""The nightly digest: when it is due, who gets one, and sending it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote

from pbp.dice.seeded import commitment
from pbp.game.audience import QM
from pbp.game.members import Member
from pbp.service.campaign import Campaign
from pbp.service.clock.unread import Unread
from pbp.service.nightly.edition import Edition
from pbp.service.nightly.news import News
from pbp.service.nightly.pages import MAX_HTML, Section, paginate, size_as_sent
from pbp.service.nightly.worries import Worries, worries
from pbp.service.outages import trouble
from pbp.service.postman import Draft
from pbp.service.sitting import Sitting
from pbp.store.facts import Fact
from pbp.store.tables import Stage

OVERSLEPT = timedelta(minutes=15)
PATIENCE = timedelta(minutes=2)

THROUGH = Fact("digest.through", int)
"""The last post that a digest has told of."""
_LAST_DAY = Fact("digest.day", date)
_WOKE = Fact("digest.woke", datetime)
_JOINED = Fact("digest.joined", dict[str, datetime])
_WORRIES_TOLD = Fact("digest.worries", list[str])


@dataclass(frozen=True)
class Reveal:
    """What a player needs in order to check the dice."""

    epoch: int
    seed: str
    commitments: dict[int, str]
    rolls: int
    head: str


def send_if_due(campaign: Campaign) -> int:
    """One digest for each day of the campaign's time zone, with one catch-up after a sleep."""
    with campaign.looking() as sitting:
        if not _day_due(sitting):
            return 0
    with campaign.sitting() as sitting:
        day = _day_due(sitting)
        return 0 if day and _is_worth_waiting(sitting, day) else queue_if_due(sitting)


def queue_if_due(sitting: Sitting) -> int:
    if not (day := _day_due(sitting)):
        return 0
    sitting.facts[_LAST_DAY], sitting.facts[_WOKE] = day, None
    return _queue(sitting, day)


def send_now(campaign: Campaign) -> int:
    """Queue what would go out tonight, in place of tonight's. Returns how many readers get one."""
    with campaign.sitting() as sitting:
        if queued := _queue(sitting, sitting.now.date()):
            sitting.facts[_LAST_DAY] = sitting.now.date()
        return queued


def latest_night(sitting: Sitting) -> date | None:
    """The last day whose digest time has passed, unless the game is younger than that."""
    now, at = sitting.now, sitting.settings.digest_time
    day = now.date() - timedelta(days=now.time() < at)
    return day if datetime.combine(day, at, now.tzinfo) >= sitting.campaign.founded else None


def _day_due(sitting: Sitting) -> date | None:
    day = latest_night(sitting)
    return day if day and day > (sitting.facts[_LAST_DAY] or date.min) else None


def _is_worth_waiting(sitting: Sitting, day: date) -> bool:
    """After a sleep, the mailbox gets a moment to be read, so no one is dunned for a sent post."""
    facts, now = sitting.facts, sitting.now
    due = datetime.combine(day, sitting.settings.digest_time, now.tzinfo)
    if now - due < OVERSLEPT or trouble(sitting, "imap") or Unread(sitting).mailbox_read(due):
        return False
    facts[_WOKE] = woke = facts[_WOKE] or now
    return now - woke.astimezone(UTC) < PATIENCE


def _queue(sitting: Sitting, day: date) -> int:
    news = News(sitting, after=sitting.facts[THROUGH] or 0)
    sitting.facts[THROUGH] = sitting.ledger.last_post
    worried, newly_worried = _worries(sitting, news)
    edition = Edition(sitting, news, worried)
    # An epoch ends only when the whole table will be told the next commitment.
    dice = [edition.block("dice", reveal=_end_epoch(sitting))] if news.is_public else []

    queued = 0
    for reader in sitting.table().members():
        tellings = news.tellings(reader)
        if not (tellings or news.crowd(reader).posts or (reader.key == QM and newly_worried)):
            continue
        if sitting.book.of(reader.key):
            sections = [*edition.sections(reader, tellings), edition.section("dice", dice)]
            _send(sitting, reader, day, sections)
            queued += 1
    for relay in news.folded:
        relay.stage = Stage.CLOSED
    if queued:
        sitting.events.append(f"{queued} digests queued")
    return queued


def _worries(sitting: Sitting, news: News) -> tuple[Worries, bool]:
    """What should worry the QM, and whether any of it is new tonight."""
    facts = sitting.facts
    joined = facts[_JOINED] or {}
    joined |= {member: post.at for member, post in news.joined.items()}
    worried, told = worries(sitting, joined), set(facts[_WORRIES_TOLD] or ())
    facts[_JOINED], facts[_WORRIES_TOLD] = joined, sorted(worried.marks)
    return worried, bool(worried.marks - told)


def _send(sitting: Sitting, reader: Member, day: date, sections: list[Section]) -> None:
    def draft(page: list[Section], part: int, parts: int) -> Draft:
        subject = sitting.phrase("digest.subject", day=day, part=part, parts=parts)
        return sitting.postman.draft(
            "digest", subject, day=day, reader=reader, sections=page, part=part, parts=parts
        )

    frame = size_as_sent(draft([], 998, 999).html)
    pages = paginate(sections, room=MAX_HTML - frame - 1_000)
    address, body = quote(sitting.settings.address, "@"), quote("[[leave]]")
    leave = f"<mailto:{address}?subject=unsubscribe&body={body}>"
    for part, page in enumerate(pages, start=1):
        sitting.postman.queue(
            reader,
            draft(page, part, len(pages)),
            thread=f"digest{day:%Y%m%d}",
            attachments=[p for section in page for block in section.blocks for p in block.pictures],
            headers={} if reader.key == QM else {"List-Unsubscribe": leave},
        )


def _end_epoch(sitting: Sitting) -> Reveal:
    ended = sitting.seeds.retire()
    return Reveal(
        epoch=ended.number,
        seed=ended.seed.hex(),
        commitments={epoch.number: commitment(epoch.seed) for epoch in sitting.seeds.open},
        rolls=sitting.chain.length,
        head=sitting.chain.head,
    )
