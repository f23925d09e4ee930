"""Housekeeping is relayed only to those whom it touches. The others read of it in the digest."""

from pbp.campaign.notifications import Relay
from pbp.commands.pace.absence import Absence
from pbp.game.audience import EVERYONE
from pbp.game.ledger import Change, Entry, Post
from pbp.game.members import Member
from pbp.game.requests import Request
from pbp.game.sheet import Sheet
from pbp.game.state import Record, State


def concerns(state: State, relay: Relay, post: Post) -> bool:
    """Whether a relay is worth a mail to its reader.

    The unfiltered `post` is needed because the relay's copy does not show what its entries changed.
    """
    if relay.post.prose or relay.pictures or relay.thread.is_private:
        return True
    shown = {entry.id for entry in relay.post.entries if entry.is_news_to(relay.reader)}
    return any(
        not _is_housekeeping(entry) or any(_touches(state, relay.reader, c) for c in entry.changes)
        for entry in post.entries
        if entry.id in shown
    )


def is_all_housekeeping(post: Post) -> bool:
    """Whether all that the table can see of a post is housekeeping."""
    public = (e for e in post.entries if any(note.audience == EVERYONE for note in e.notes))
    return not (post.prose or post.has_pictures) and all(map(_is_housekeeping, public))


def _is_housekeeping(entry: Entry) -> bool:
    business = {Record.kinds[change.kind].business for change in entry.changes}
    if any(_is_coming_or_going(change) for change in entry.changes):
        return False
    if any(note.rolls and note.audience == EVERYONE for note in entry.notes):
        return "creation" in business
    return bool(business) and "table" not in business


def _is_coming_or_going(change: Change) -> bool:
    """Whether a character or member has arrived, died or left, which is news to everyone."""
    return change.kind in (Sheet.kind, Member.kind) and change.path in ((), ("status",), ("left",))


def _touches(state: State, reader: Member, change: Change) -> bool:
    if reader.is_qm:
        return change.kind == Absence.kind or issubclass(Record.kinds[change.kind], Request)
    # A claim that the QM turns down is removed, and only its old fields say whose it was.
    claimant = change.before.get("character") if isinstance(change.before, dict) else None
    return change.key == reader.key or _plays(state, reader, str(claimant or change.key))


def _plays(state: State, reader: Member, character: str) -> bool:
    sheet = state.read_all(Sheet).get(character)
    return bool(sheet and reader.key in sheet.players)
