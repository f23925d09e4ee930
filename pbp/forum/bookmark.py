"""How far the game's thread has been read, and when to look at it again."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from pbp.campaign.campaign import Campaign, Transaction
from pbp.forum.links import read_link
from pbp.store.facts import Fact


class PageRead(BaseModel):
    url: str
    first_post: int | None
    last_written: datetime | None


class Bookmark(BaseModel):
    pages: list[PageRead] = []
    looked: datetime | None = None
    reread: datetime | None = None
    problem: str = ""
    is_turned_away: bool = False


ENGINE = Fact("forum.engine", str)
"""The kind of forum that the game's thread is on."""
BOOKMARK = Fact("forum.bookmark", Bookmark)
NOT_BEFORE = Fact("forum.not_before", datetime)
"""For each site, the end of a wait that it has asked for."""


def bookmark(tx: Transaction) -> Bookmark:
    return tx.facts[BOOKMARK.of(tx.settings.forum.thread)] or Bookmark()


def is_due(campaign: Campaign) -> bool:
    if not (forum := campaign.settings.forum).thread:
        return False
    with campaign.read() as tx:
        mark, not_before = bookmark(tx), tx.facts[NOT_BEFORE.of(read_link(forum.thread).site)]
        if mark.is_turned_away or (not_before and tx.now < not_before):
            return False
        return not mark.looked or tx.now - mark.looked >= timedelta(minutes=forum.poll_minutes)
