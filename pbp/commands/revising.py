"""Taking a post back, or changing its words. The dice in it stand."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import islice
from typing import Annotated

from pbp.commands.early import withdraw_held
from pbp.game.audience import with_qm
from pbp.game.grammar import Command, split_free_text
from pbp.game.ledger import Entry, Post
from pbp.game.meaning import LONGEST_SHOWN
from pbp.game.names import fold
from pbp.game.privacy_requests import privacy_request
from pbp.game.requests import open_requests
from pbp.game.revisions import Revision
from pbp.game.scene import as_it_is_now
from pbp.game.splitting import Typed, split_post
from pbp.game.table import Table
from pbp.game.values import NUMBER, Passage, Reads
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

LOOK_BACK = 50
"""How many of an author's posts are searched for their last one with words in it."""

_NUMBER_AND_WORDS = Regex(r"(?is)(?:(?:post )?#?(?P<number>\d+),?\s+)?(?P<words>\S+\s.+)")


def _own_post(table: Table, words: str) -> Post:
    number = NUMBER.read(table, words.lower().removeprefix("post").strip())
    post = table.history.post(number)
    if not post or not (table.by_qm or post.author == table.author.key):
        whose = "There is no" if table.by_qm else "You have no"
        raise Refusal(f"{whose} post {number}. Each receipt gives its post's number.")
    return post


OwnPost = Annotated[Post, Reads(_own_post, greedy=True)]


@verb(aside=True, private=True, aliases=("unsend",))
def retract(table: Table, post: OwnPost | None = None) -> None:
    """Take back your last post, or the one whose number you give. Its dice stand.

    Its words leave the chronicle, later digests and any mail that has not gone yet. A claim or an
    early turn in it is withdrawn. The QM can retract anyone's post, and still has the words in the
    log.

    [[retract]] [[retract 1]]
    """
    post = post or _last(table, _has_story)
    _revision_of(table, post).retract(post)
    seen = post.seen_by(table.author).entries
    rolled = [entry.id for entry in seen if entry.rolls]
    withdrawn = []
    for entry in post.entries:
        if _withdraw(table, entry):
            withdrawn.append(entry.id)
    changing = {entry.id for entry in post.entries if entry.changes and entry.is_story}
    notes = (note for entry in seen if entry.id in withdrawn for note in entry.notes)
    table.reply(
        "threads.retracted",
        number=post.id,
        rolled=rolled,
        done=[e.id for e in seen if e.id in changing.difference(withdrawn) and not e.rolls],
        withdrawn=withdrawn,
        had_replaced=any(note.kind == "table.replaced" for note in notes),
    )


def _withdraw(table: Table, entry: Entry) -> bool:
    """Take back a player's command that has yet to be played or ruled on, if this entry is one."""
    if entry.by_qm or entry.rolls:
        return False
    for request in open_requests(table.state):
        if request.key == str(entry.id) and request.awaits_qm:
            table.state.remove(request)
            return True
    return withdraw_held(table, entry)


@verb(aside=True, private=True)
def edit(
    table: Table, post: OwnPost | None = None, *, anyway: bool = False, words: Passage
) -> None:
    """Replace the prose of your last post, or of the one whose number you give.

    No command runs, the dice stand, and no one is mailed. The QM can edit anyone's post. From a
    private thread, “anyway” lets the new words into a post that others read.

    [[edit: She takes the left-hand path]] [[edit 1: She takes the left-hand path]]
    """
    post = post or _last(table, _has_words)
    if _has_speech(post) and not post.prose:  # new words for a whisper must not become story
        table.hide(with_qm(table.author.key))
        raise Refusal(
            f"Post {post.id} has no prose, and an edit does not change a whisper or the like. "
            f"Send [[retract {post.id}]], and then say it again."
        )
    if not (anyway or as_it_is_now(table.state, post.thread).is_within(table.thread.audience)):
        raise Refusal(
            f"People who are not in this private thread read post {post.id}. To let them read "
            f"the new words, send {_ready_edit(post, words)}."
        )
    parts = split_post(table.ruleset, words)
    names = [member.name for member in table.members()]
    if any(isinstance(part, Typed) for part in parts) or privacy_request(
        table.ruleset, parts, names
    ):
        raise Refusal("An edit is only prose. Send a roll or a whisper in a post of its own.")
    _revision_of(table, post).prose = words
    table.entry.command_is_private = True
    table.reply("threads.edited", number=post.id)


def edit_without_colon(table: Table, text: str) -> list[Command]:
    """Read `edit She goes west` as new words, if they are much like the post's old ones.

    Other words, such as `edit east to west`, may not be meant to replace the whole post.
    """
    if split_free_text(text)[1] or not (typed := _NUMBER_AND_WORDS.fullmatch(text)):
        return []
    number, words = typed["number"], typed["words"]
    post = _own_post(table, number) if number else _last(table, _has_words)
    if SequenceMatcher(None, fold(post.prose).split(), fold(words).split()).ratio() < 0.6:
        raise Refusal(
            f"An edit replaces all the story of post {post.id}, so give all its new words after "
            f"a colon: {_ready_edit(post, words)}."
        )
    return [Command(edit, frozenset(), f"{post.id}: {words}")]


def _ready_edit(post: Post, words: str) -> str:
    """Write an edit that works in reply to a refusal, which always comes in a private mail."""
    fits = len(words) <= LONGEST_SHOWN and "\n" not in words
    return f"[[edit {post.id} anyway: {words if fits else 'your new words'}]]"


def players_undo(table: Table, text: str) -> list[Command]:
    """Read a player's `undo` as `retract`, if the last thing that they did was only to write."""
    if table.by_qm or not re.fullmatch(r"undo(?: that| it| (?:my )?last)?", fold(text)):
        return []
    post = _last(table, lambda each: _has_story(each) or any(e.changes for e in each.entries))
    if done := [f"#{e.id}" for e in post.seen_by(table.author).entries if _did_more(post, e.id)]:
        raise Refusal(
            "Only the QM can undo a roll or a change. To ask, send "
            f"[[whisper qm: please undo {', '.join(done)}]]. To take back only the words of that "
            f"post, send [[retract {post.id}]]."
        )
    return [Command(retract, frozenset(), str(post.id))]


def _did_more(post: Post, number: int) -> bool:
    """Whether this entry of a post rolled dice or changed something."""
    return any(entry.rolls or entry.changes for entry in post.entries if entry.id == number)


def _has_words(post: Post) -> bool:
    return bool(post.prose) or _has_speech(post)


def _has_speech(post: Post) -> bool:
    return any(note.category == "speech" for entry in post.entries for note in entry.notes)


def _has_story(post: Post) -> bool:
    acted = any(entry.is_story for entry in post.entries)
    return bool(post.prose or post.has_pictures) or _has_speech(post) or acted


def _last(table: Table, wanted: Callable[[Post], bool]) -> Post:
    latest = islice(table.history.posts_by(table.author.key), LOOK_BACK)
    if not (post := next(filter(wanted, latest), None)):
        raise Refusal("You have no recent post with words in it. Give a post's number.")
    return post


def _revision_of(table: Table, post: Post) -> Revision:
    revision = table.state.ensure(Revision, str(post.id))
    if revision.retracted:
        raise Refusal(f"Post {post.id} has been retracted already.")
    return revision
