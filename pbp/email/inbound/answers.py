"""Reading a member's reply to “Did you send this?”."""

from pbp.campaign.campaign import Transaction
from pbp.email.inbound import confirmations, unplayed
from pbp.email.inbound.senders import other_recipients
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.game.names import fold
from pbp.posting.submission import Submission
from pbp.store.tables import Inbound

YES = {"yes", "y", "yep", "yeah", "aye", "ok", "okay", "sure", "confirm", "confirmed", "oui", "ja"}
NO = {"no", "n", "nope", "not", "non", "nein"}
COURTESIES = {"hi", "hello", "please", "thanks", "thank", "you", "cheers"}
OPENING_WORDS = 4
"""How far into a reply its yes or no may be, with room for a greeting and a name."""
SHORT_ANSWER = 30
"""The most words in a reply that is only an answer. A longer reply is also played as a post."""


def take_answer(tx: Transaction, mail: Inbound, letter: Letter, post: Submission) -> bool:
    """Act on a yes or no about a held mail. Returns False if the reply must also be played."""
    if not (codes := tokens.codes_in(letter.references)):
        return False
    code, member = codes[-1], post.author
    prose = " ".join(" ".join(p for p in post.parts if isinstance(p, str))[:2000].split())
    words = fold(prose).split()
    yes, no = (not answers.isdisjoint(words[:OPENING_WORDS]) for answers in (YES, NO))
    short = len(words) <= SHORT_ANSWER and all(isinstance(part, str) for part in post.parts)
    bare = short and set(words) <= {*YES, *NO, *COURTESIES, *fold(member.name).split()}

    if not confirmations.awaiting(tx, code, member.key):
        if is_repeat := bare and (yes or no) and not post.pictures:
            unplayed.tell_author(tx, mail, letter, member, "notices.already_answered", words=prose)
        return is_repeat

    if yes == no or not (short or words[0] in YES | NO):
        if other_recipients(tx, letter, member.key):
            confirmations.retire_codes(tx, letter)
            return False
        if short and not confirmations.ask(tx, code, post, unclear=prose):
            unplayed.hold_for_qms(tx, mail, member, "it is no plain answer to “Did you send this?”")
        return short

    confirmations.settle(tx, code, member.key, yes=yes)
    left_out = prose if short and not bare else ""
    if no or left_out:
        tx.send_notice(
            member.key,
            "notices.answered",
            thread=post.thread,
            origin=post.origin,
            yes=yes,
            left_out=left_out,
        )
    return short
