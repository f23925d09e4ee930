"""The QM's queue, one matter at a time."""

from collections.abc import Container
from dataclasses import dataclass

from pbp.campaign.campaign import Transaction
from pbp.commands.agenda import agenda
from pbp.email.protocol import lists
from pbp.game.audience import ANY_QM
from pbp.game.ledger import Post
from pbp.refusal import Refusal
from pbp.reports.qm_agenda import settling
from pbp.store import views
from pbp.store.tables import Inbound, InboundStatus

LOOK_BACK = 200
"""How many posts back to look for the story that goes with a request."""


@dataclass(frozen=True)
class Matter:
    name: str
    shown: str
    settled_by: list[str]


def next_matter(tx: Transaction, skipping: Container[str]) -> Matter | None:
    table = tx.table()
    for request in agenda(table, table.author).queue:
        if (name := f"request {request.key}") not in skipping:
            post = next(views.posts(tx.session, ANY_QM, views.Span(entry=int(request.key))))
            # If the request came with no prose, show its author's last piece of story too.
            earlier = None if post.prose else _last_story(tx, post.author, post.id)
            context = {"request": request, "posts": filter(None, [earlier, post])}
            shown = tx.campaign.templates.render("shell/review.txt", **context)
            return Matter(name, shown.strip(), request.settled_by)
    for mail in tx.inbox.having(
        InboundStatus.UNPROVEN, InboundStatus.UNADDRESSED, InboundStatus.ECHO, InboundStatus.PARKED
    ):
        if (name := f"mail {mail.id}") not in skipping:
            shown = tx.phrase("host.held_mail", mail=mail, text=text_of(tx, mail))
            return Matter(name, shown, settling(mail))
    return None


def _last_story(tx: Transaction, author: str, before: int) -> Post | None:
    span = views.Span(after=before - LOOK_BACK)
    posts = views.posts(tx.session, ANY_QM, span, newest_first=True)
    return next((p for p in posts if p.id < before and p.author == author and p.prose), None)


def text_of(tx: Transaction, mail: Inbound) -> str:
    # do not parse it again, since that may be what went wrong
    if mail.status == InboundStatus.PARKED:
        return ""
    try:
        raw = tx.inbox.raw([mail.id])[mail.id]
        return lists.read(raw, tx.settings.mailing_list).body().text
    except Refusal as refusal:
        return str(refusal)
