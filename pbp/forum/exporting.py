"""The public record as BBCode, ready to paste."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from pbp.campaign.campaign import Campaign, Transaction
from pbp.campaign.export_file import ExportFile
from pbp.commands.characters import sheet_text
from pbp.commands.undo import undone
from pbp.commands.votes.balloting import asked_for
from pbp.commands.votes.results import tally_facts
from pbp.forum import marks
from pbp.forum.bookmark import ENGINE
from pbp.forum.markdown_to_bbcode import Forum, as_bbcode
from pbp.forum.public_names import PublicNames
from pbp.game.audience import OUTSIDER
from pbp.game.escaping import inert
from pbp.game.ledger import Entry, Post
from pbp.refusal import Refusal
from pbp.store import views
from pbp.store.facts import Fact

_EXPORTED = Fact("forum.exported", tuple[int, int])

_TO_TYPE = re.compile(r"⟨⟨\d*d[\d%][\w +-]*⟩⟩|(?<=“)⟨(?:\d+%?|[-+])⟩")
"""Matches a called roll or a vote's box, which readers copy and so needs its real brackets."""
_SQUARED = str.maketrans("⟨⟩", "[]")

_FORUMS: dict[str | None, Forum] = {"XenForo": "xenforo", "phpBB": "phpbb"}

News = Literal["update", "results"]
Reach = Literal["new", "again", "all"]

# An export that the QM has added text to no longer matches, and so is never overwritten.
FILE = ExportFile(
    "an earlier BBCode export",
    starts=re.compile(r"(#####\s+)?.*pbp · .* · for the forum"),
    ends=re.compile(rf"{marks.CLOSING}\S*\s*\Z"),
)


@dataclass(frozen=True)
class Export:
    text: str
    """The BBCode, which is empty if there is nothing to tell."""
    kind: News
    after: int
    through: int


def news(campaign: Campaign, kind: News, reach: Reach, forum: Forum | None) -> Export:
    with campaign.read() as tx:
        after, through = _span(tx, kind, reach)
        return Export(news_between(tx, kind, after, through, forum), kind, after, through)


def news_between(
    tx: Transaction, kind: News, after: int, through: int, forum: Forum | None = None
) -> str:
    posts = [
        shown
        for post in views.posts(tx.session, OUTSIDER, views.Span(after=after, through=through))
        if (shown := _for_the_forum(post, kind))
    ]
    return _render(tx, kind, forum, posts=posts, undone=undone(tx.state)) if posts else ""


def unexported_results(tx: Transaction, after: int) -> str:
    """The results since this post that no export has held."""
    return news_between(
        tx, "results", max(after, _span(tx, "results", "new")[0]), tx.ledger.last_post
    )


def mark_exported(campaign: Campaign, export: Export) -> None:
    """Record how far an export reached. Call this only once its text is safely written."""
    with campaign.write() as tx:
        tx.facts[_EXPORTED.of(export.kind)] = export.after, export.through


def tally(tx: Transaction, forum: Forum | None = None) -> str:
    table = tx.table()
    counts = (tally_facts(table, ballot) for ballot in asked_for(table, None))
    return "\n".join(_render(tx, "tally", forum, **facts) for facts in counts)


def sheet(campaign: Campaign, name: str, forum: Forum | None) -> str:
    with campaign.read() as tx:
        table = tx.table()
        found = table.character(name)
        if found.npc:
            raise Refusal(f"{found.name} is an NPC, whose sheet is not for the forum.")
        return _render(tx, "sheet", forum, name=found.name, text=sheet_text(table, found))


def _span(tx: Transaction, kind: News, reach: Reach) -> tuple[int, int]:
    def last(kind: News) -> tuple[int, int]:
        return tx.facts[_EXPORTED.of(kind)] or (0, 0)

    if reach == "again":
        if not any(last(kind)):
            raise Refusal("There has been no such export yet. Leave out --again.")
        return last(kind)
    # An update holds its results, but results alone leave the story untold.
    after = max(last("update")[1], last(kind)[1]) if reach == "new" else 0
    return after, tx.ledger.last_post


def _for_the_forum(post: Post, kind: News) -> Post | None:
    post = post.only(entry for entry in post.entries if not entry.aside)
    if kind == "results" or post.source == "forum":  # a forum post's prose is on the forum already
        entries = [entry for entry in post.entries if entry.verb != "aloud"]
        post = replace(post, parts=tuple(entries))
    return post if post.prose or post.entries else None


def _render(tx: Transaction, name: str, forum: Forum | None, /, **context: Any) -> str:
    forum = forum or _FORUMS.get(tx.facts[ENGINE])
    names = PublicNames(tx.state)

    def story(post: Post, show: Callable[[Entry], str]) -> str:
        parts = [names.within_story(part) if isinstance(part, str) else part for part in post.parts]
        return as_bbcode(parts, show, by_qm=post.by_qm, forum=forum)

    text = tx.campaign.templates.render(
        f"bbcode/{name}.txt",
        forum=forum or "phpbb",
        opening=marks.opening(tx.settings.name),
        closing=marks.CLOSING,
        inert=lambda text: inert(names.within(text)),
        to_type=lambda text: _TO_TYPE.sub(lambda found: found[0].translate(_SQUARED), text),
        story=story,
        **context,
    )
    return text.strip() + "\n"
