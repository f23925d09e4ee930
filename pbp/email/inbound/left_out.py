"""Telling an author, on their receipt, what part of their mail was left out of the post."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import shorten

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.learned_signatures import Closing
from pbp.email.inbound.parsing import hashed
from pbp.email.outbound import examples
from pbp.email.outbound.origin import MailOrigin
from pbp.email.protocol.marks import CLOSING_PATTERN, OPENING_PATTERN
from pbp.email.protocol.text.body import Body
from pbp.email.protocol.text.omissions import Place
from pbp.game.splitting import Typed, split_post
from pbp.posting.readers import unclear_request
from pbp.posting.submission import Submission
from pbp.store.facts import Fact

EXCERPT = 50
FOOTERS_KEPT = 20

_TOLD_ONCE = {
    Place.AFTER_DASHES: "notices.after_dashes",
    Place.IN_SIGNATURE: "notices.in_signature",
    Place.BELOW_QUOTE: "notices.below_quote",
}
_FOOTERS_TOLD = Fact("footers.told", list[str])


def with_remarks(tx: Transaction, post: Submission, body: Body, closing: Closing) -> Submission:
    """Add remarks for the receipt to a post. Call this only if the post will be played."""
    origin, member = post.origin, post.author.key
    assert isinstance(origin, MailOrigin)
    remarks = list(_about_passages(tx, post, body))
    if closing.remember() or (closing.signature and not (closing.story or post.pictures)):
        remarks.append(tx.phrase("notices.signature", words=_excerpt(tx, post, closing.signature)))

    quoted = bool(examples.other_commands(tx, member, body.quoted))
    has_commands = any(isinstance(part, Typed) for part in post.parts)
    # The receipt has a remark of its own for a mail whose only commands were quoted.
    if quoted and has_commands and _typed_in_quote(tx, member, body, origin):
        remarks.append(tx.phrase("notices.typed_in_quote"))
    return replace(post, origin=replace(origin, quoted_commands=quoted, remarks=remarks))


def _about_passages(tx: Transaction, post: Submission, body: Body) -> Iterator[str]:
    if lines := [text for place, text in body.omissions if place is Place.AFTER_INITIALS]:
        yield tx.phrase(
            "notices.after_initials", words=_excerpt(tx, post, lines[0]), lines=len(lines)
        )
    for place, text in body.omissions:
        if place in _TOLD_ONCE and _is_new(tx, post.author.key, text):
            yield tx.phrase(_TOLD_ONCE[place], words=_excerpt(tx, post, text))


def _is_new(tx: Transaction, member: str, footer: str) -> bool:
    """Note a member's footer, and return whether this is the first time that they have sent it."""
    fact, digest = _FOOTERS_TOLD.of(member), hashed("".join(footer.split()))[:10]
    if digest in (told := tx.facts[fact] or []):
        return False
    tx.facts[fact] = [*told, digest][-FOOTERS_KEPT:]
    return True


def _typed_in_quote(tx: Transaction, member: str, body: Body, origin: MailOrigin) -> bool:
    """Whether a quoted command seems to be new, and not part of an earlier post."""
    opening = OPENING_PATTERN.search(body.quoted)
    closing = opening and CLOSING_PATTERN.search(body.quoted, opening.end())
    our_mail = body.quoted[opening.end() : closing.start()] if opening and closing else ""
    # On a list, people quote each other's commands all the time.
    unmarked = [t for place, t in body.omissions if place is Place.IN_QUOTE and not origin.on_list]
    return any(examples.other_commands(tx, member, t) for t in (our_mail, "\n".join(unmarked)))


def _excerpt(tx: Transaction, post: Submission, passage: str) -> str:
    """Return a passage's first words to quote on a receipt, or nothing if they may be secret."""
    first, *_ = split_post(tx.campaign.ruleset, passage[: 3 * EXCERPT]) or [""]
    if not isinstance(first, str) or unclear_request(tx.table(post.author), [first]):
        return ""
    return shorten(first, EXCERPT, placeholder="…")
