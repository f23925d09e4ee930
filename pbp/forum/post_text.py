"""A forum post's words as a post of ours: Markdown, less whatever we wrote ourselves."""

import hashlib
import re
from itertools import islice

from pbp.campaign.campaign import Transaction
from pbp.email.protocol.text.markup import Page
from pbp.forum.posts import ForumPost
from pbp.game.audience import OUTSIDER
from pbp.game.escaping import inert
from pbp.game.names import fold
from pbp.game.splitting import cleaned
from pbp.store import views

POSTS_RECALLED = 200
RUN = 5

_QUOTED_LINE = re.compile(r"^>.*", re.M)
_BLANK_LINES = re.compile(r"\n\s*\n")
# Markup and links differ between two copies of one post, so they are ignored in comparing.
_INCIDENTAL = re.compile(r"\]\((?:https?|mailto):[^\s()]*\)|<https?:[^\s<>]*>|[\s*\[\]]")


def markdown_of(post: ForumPost) -> str:
    text = cleaned(Page(post.html, []).text)
    text = _QUOTED_LINE.sub(lambda line: inert(line[0]), text)
    return _BLANK_LINES.sub("\n\n", text).strip()


def fingerprint(text: str) -> str:
    return hashlib.sha256(_INCIDENTAL.sub("", text).encode()).hexdigest()[:24]


class Story:
    """The latest public posts, for recognising them when they are pasted without our marks."""

    def __init__(self, tx: Transaction) -> None:
        self._runs: set[tuple[str, ...]] = set()
        latest = views.posts(tx.session, OUTSIDER, newest_first=True)
        for post in islice(latest, POSTS_RECALLED):
            notes = [note.text for entry in post.entries for note in entry.notes]
            for text in notes if post.source == "forum" else [post.prose, *notes]:
                self._runs.update(_runs(text))

    def has_most_of(self, text: str) -> bool:
        runs = _runs(text)
        return 2 * sum(run in self._runs for run in runs) > len(runs)


def _runs(text: str) -> list[tuple[str, ...]]:
    lines = [fold(line).split() for line in text.split("\n")]
    return [tuple(words[at : at + RUN]) for words in lines for at in range(len(words) - RUN + 1)]
