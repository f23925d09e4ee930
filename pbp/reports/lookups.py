"""Looking back through the story: `recap`, `search` and `notes`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Annotated

from pbp.campaign.campaign import CampaignTable
from pbp.commands import talk
from pbp.commands.forum_readers import outcomes
from pbp.commands.notebook.answers import answer, fits_here, look_up, pages_here, thread_here
from pbp.commands.notebook.pages import NotebookPage
from pbp.commands.pace.schedules import local
from pbp.commands.scenes import all_scenes
from pbp.commands.undo import undone_by
from pbp.game.audience import EVERYONE, audience_key
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.scene import scene_in
from pbp.game.values import Verbatim, between
from pbp.game.verbs import verb
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex
from pbp.store import views
from pbp.store.search_index import mentions, search_words

MOST_FOUND = 10
MOST_NOTES = 100
SCENES_RECALLED = 5
POSTS_RECALLED = 8
QM_POSTS_RECALLED = 3
LOOK_BACK = 100
WORDS_AROUND = 20
_PADDING = Regex(r"^:?\s*(?:for\s+)?(?:the\s+)?|['’]s\b", re.I)
"""What to leave out of “search for the reeve's key”."""


@dataclass(frozen=True)
class Excerpt:
    post: int
    speaker: str
    at: datetime
    words: str


@dataclass
class Findings:
    """Excerpts, newest first, for this thread's mail and for a private one."""

    here: list[Excerpt] = field(default_factory=list)
    apart: list[Excerpt] = field(default_factory=list)
    more: bool = False


@verb(aside=True, aliases=("catch up",))
def recap(table: CampaignTable, posts: Annotated[int, between(1, 100)] = 0) -> None:
    """Catch up: the premise, the scenes so far, the date and the latest posts.

    [[recap]] [[recap 20]]
    """
    found = _gather(table, _recalled(table), posts or POSTS_RECALLED)
    written = pages_here(table, "premise", "date", "clock")
    latest = {page.section: page.latest for page in written}
    scene = scene_in(table.state, thread_here(table))
    told = {each.post: each for each in (*found.here, *([] if posts else _set_by_qm(table)))}
    earlier = [
        each.title
        for each in all_scenes(table)
        if each.opened_by != scene.number
        and (not each.split or fits_here(table, each.split.thread))
    ]
    answer(
        table,
        "lookups.recap",
        premise=latest.get("premise"),
        date=latest.get("date"),
        earlier=earlier[-SCENES_RECALLED:],
        scene=scene.title,
        clocks=[page for page in written if page.section == "clock"],
        posts=[told[number] for number in sorted(told)],
    )
    if found.apart:
        answer(table, "lookups.recap_in_private", secret=True, posts=found.apart[::-1])


@verb(aside=True, aliases=("look up",))
def search(table: CampaignTable, words: Verbatim) -> None:
    """Find the posts and the lore that have all of these words, newest first.

    The start of a word is enough, and case and accents do not matter.

    [[search password]] [[search reeve ford]]
    """
    may_be_a_deed = table.prose and re.match(r"(?i)\s*(?:for|the|around) |.* for ", words)
    words = _PADDING.sub("", words)
    if not (wanted := search_words(words)):
        raise Refusal("Say what to look for, as in [[search password]].")
    posts = _story(table, views.Span(holding=wanted), _was_said)
    found = _gather(table, posts, MOST_FOUND, wanted)
    lore_here, lore_apart = look_up(table, "lore", pick=partial(_mentioning, wanted))
    if not (found.here or found.apart or lore_here or lore_apart):
        if may_be_a_deed:
            raise ForTheQM(hint="“search” looks through old posts, and none has those words.")
        answer(table, "lookups.not_found", words=words)
    tell = partial(answer, table, "lookups.search", words=words, more=found.more)
    if found.here or lore_here:
        tell(posts=found.here, lore=lore_here)
    if found.apart or lore_apart:
        tell(posts=found.apart, lore=lore_apart, secret=True)


@verb(aside=True, aliases=("my notes",))
def notes(table: CampaignTable) -> None:
    """Send yourself the notes that you have kept with “note”.

    [[notes]]
    """
    only_me = frozenset({audience_key(table.author)})

    def is_mine(entry: Entry) -> bool:
        return entry.verb == talk.note.name and entry.notes[0].audience == only_me

    kept = [
        Excerpt(post.id, post.speaker, local(table, table.author, post.at), entry.notes[0].text)
        for post in _story(table, views.Span(verb=talk.note.name), is_mine)
        for entry in reversed(post.entries)
    ]
    latest = kept[:MOST_NOTES]
    answer(table, "lookups.notes", secret=bool(kept), notes=latest[::-1], more=kept != latest)


def _story(table: CampaignTable, span: views.Span, kept: Callable[[Entry], bool]) -> Iterator[Post]:
    """The posts that the author may see, newest first, with only the entries that stand."""

    def stands(entry: Entry) -> bool:
        told = any(each.audience == EVERYONE or each.thread.is_private for each in entry.notes)
        return told and not (entry.refused or entry.undoes or undone_by(table, entry))

    members = table.state.read_all(Member)
    for whole in views.posts(table.tx.session, table.author, span, newest_first=True):
        post = whole if whole.author in members else outcomes(whole)
        yield post.only(entry for entry in post.entries if stands(entry) and kept(entry))


def _recalled(table: CampaignTable) -> Iterator[Post]:
    """The story's posts, newest first, without those that only say that someone is away or back."""

    def is_presence(entry: Entry) -> bool:
        return entry.notes[0].category == "presence"

    for post in _story(table, views.Span(), lambda entry: entry.is_story or is_presence(entry)):
        if not post.entries or not all(map(is_presence, post.entries)):
            yield post.only(entry for entry in post.entries if entry.is_story)


def _set_by_qm(table: CampaignTable) -> list[Excerpt]:
    """The QM's first and latest words in this scene, however much the players have said since."""
    recent = list(islice(_recalled(table), LOOK_BACK))
    by_qm = [post for post in recent if post.by_qm and post.prose]
    in_scene = [post for post in by_qm if post.scene == by_qm[0].scene]
    chosen = [*in_scene[:QM_POSTS_RECALLED], *in_scene[-1:]]
    return _gather(table, chosen, len(chosen)).here


def _was_said(entry: Entry) -> bool:
    return entry.is_story or entry.notes[0].category == "speech"


def _gather(
    table: CampaignTable, posts: Iterable[Post], most: int, wanted: Sequence[str] = ()
) -> Findings:
    found = Findings()
    for post in posts:
        here = post.in_threads(partial(fits_here, table))
        apart = post.in_threads(lambda thread: not fits_here(table, thread))
        for part, excerpts in ((here, found.here), (apart, found.apart)):
            if not (part.prose or part.entries) or not mentions(wanted, *_texts(part)):
                continue
            if len(excerpts) < most:
                excerpts.append(_excerpt(table, part, wanted))
            else:
                found.more = True
        if found.more and len(found.here) == most:
            break
    return found


def _texts(post: Post) -> Iterator[str | None]:
    yield post.prose
    for entry in post.entries:
        yield from (each.text for each in entry.notes)
        yield from (roll.label for roll in entry.rolls)


def _excerpt(table: CampaignTable, post: Post, wanted: Sequence[str]) -> Excerpt:
    """The whole post or, in a search, the words around the first that was looked for."""
    text = table.tx.campaign.templates.render("shell/post.txt", post=post)
    text = re.sub(r"\n\s+", "\n", re.sub(r"\[\[(.+?)\]\]", r"“\1”", text)).strip()
    if wanted:
        words = text.split()
        hit = next((at for at, word in enumerate(words) if mentions(wanted[:1], word)), 0)
        start, end = max(0, hit - WORDS_AROUND), hit + WORDS_AROUND
        text = " ".join(["…"] * (start > 0) + words[start:end] + ["…"] * (end < len(words)))
    return Excerpt(post.id, post.speaker, local(table, table.author, post.at), text)


def _mentioning(wanted: Sequence[str], lore: list[NotebookPage]) -> list[NotebookPage]:
    return [page for page in lore if mentions(wanted, page.name, *page.passages)][:MOST_FOUND]
