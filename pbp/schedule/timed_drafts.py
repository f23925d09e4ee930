"""Sending the QM's drafts, at once or at a set time."""

from contextlib import suppress
from datetime import datetime, time
from functools import partial

from pbp.campaign.campaign import Campaign, CampaignTable, Transaction
from pbp.campaign.notifications import Attachment
from pbp.commands.pace.schedules import no_such_time, when_meant
from pbp.commands.pace.times import Stretch
from pbp.game.audience import QM_ONLY
from pbp.game.engine import rehearse
from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.scene import as_it_is_now
from pbp.game.splitting import Part, Typed, split_post
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.posting.accepting import accept
from pbp.posting.drafts import QMS_THREAD, DraftPost, about, draft_called
from pbp.posting.readers import unclear_request
from pbp.posting.submission import Submission
from pbp.posting.unbracketed import bracketed
from pbp.refusal import Refusal
from pbp.store import views

USUAL_HOUR = time(9)
"""When a draft is posted if only its day is given."""


@verb(by=Role.QM, aside=True, private=True, aliases=("draft send",))
def draft_post(table: CampaignTable, name: str, *, when: Text = "") -> None:
    """Post a draft now, or at the time that you give. Its dice are rolled when it is posted.

    [[draft post ambush]] [[draft post ambush: friday 18:00]]
    """
    table.hide(QM_ONLY)
    kept, after_name = _draft_and_rest(table, name)
    when = f"{after_name} {when}".strip()
    _playable(table.tx, kept)
    if fold(when) in ("", "now"):
        kept.due = table.now
        table.tx.after_commit.append(partial(post_due_drafts, table.tx.campaign))
        table.reply("drafts.posting", **about(table, kept))
    else:
        kept.due = _moment(table, when)
        table.reply("drafts.scheduled", **about(table, kept))


@verb(by=Role.QM, aside=True, private=True)
def draft_cancel(table: CampaignTable, name: str) -> None:
    """Stop a draft from being posted at its set time. Its words are kept.

    [[draft cancel ambush]]
    """
    table.hide(QM_ONLY)
    (kept := draft_called(table, name)).due = None
    table.reply("drafts.cancelled", name=kept.name)


def post_due_drafts(campaign: Campaign) -> None:
    """Post each draft whose time has come. If there is none, this only reads."""
    with campaign.read() as tx:
        if not _due(tx):
            return
    with campaign.write() as tx:
        for kept in _due(tx):
            _post(tx, kept)


def skip_missed_drafts(tx: Transaction) -> None:
    """Unschedule the drafts overdue at a restore, which the original game may have posted."""
    for kept in _due(tx):
        tx.state.put(kept.model_copy(update={"due": None}))


def _due(tx: Transaction) -> list[DraftPost]:
    kept = tx.state.read_all(DraftPost).values()
    return sorted((d for d in kept if d.due and d.due <= tx.now), key=lambda d: d.due or tx.now)


def _post(tx: Transaction, kept: DraftPost) -> None:
    try:
        parts = _playable(tx, kept)
    except Refusal as refusal:
        tx.state.put(kept.model_copy(update={"due": None}))
        tx.state.settle()
        tx.notify_qms("drafts.not_posted", thread=QMS_THREAD, name=kept.name, reason=str(refusal))
        return
    tx.state.remove(kept)
    tx.state.settle()
    author, thread = tx.member(kept.author), as_it_is_now(tx.state, kept.thread)
    stored = views.pictures(tx.session, kept.written_in, author)
    pictures = [Attachment(each.name, each.content_type, each.content) for each in stored]
    accept(tx, Submission(author, parts, "draft", thread=thread, pictures=pictures, checked=True))


def _playable(tx: Transaction, kept: DraftPost) -> list[Part]:
    """The draft's parts, or a refusal if it could not be posted whole as things stand."""
    table = tx.table(tx.member(kept.author))
    table.thread = as_it_is_now(tx.state, kept.thread)
    if table.author.left:
        raise Refusal(f"{table.author.name}, who wrote it, has left the game. Save it again.")
    parts = split_post(table.ruleset, kept.text)
    if request := unclear_request(table, parts):
        raise Refusal(f"“{request}” in it may be meant for only some. Write that as a whisper.")
    parts = bracketed(table, parts, has_pictures=False)
    try:
        rehearse(table, [part for part in parts if isinstance(part, Typed)])
    except Refusal as refusal:
        raise Refusal(f"A command in the draft would be refused. {refusal}") from None
    return parts


def _draft_and_rest(table: CampaignTable, typed: str) -> tuple[DraftPost, str]:
    """Split words such as “ambush at noon” into the draft that they name and the rest."""
    words = typed.split()
    for length in range(len(words), 1, -1):
        with suppress(Refusal):
            return draft_called(table, " ".join(words[:length])), " ".join(words[length:])
    return draft_called(table, "".join(words[:1])), " ".join(words[1:])


def _moment(table: CampaignTable, typed: str) -> datetime:
    if not (when := when_meant(table, typed, USUAL_HOUR)):
        raise no_such_time(table, typed)
    return when.after(table.now) if isinstance(when, Stretch) else when
