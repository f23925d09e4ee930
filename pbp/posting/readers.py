"""Who reads a post: saying so in words, and reading an author's answer when they are asked."""

import re
from collections.abc import Sequence

from pbp.campaign.campaign import Transaction
from pbp.game.audience import EVERYONE, QMS, TABLE, Thread, audience_key, may_see, narrowed, with_qm
from pbp.game.members import Member
from pbp.game.names import EVERYONE_WORDS, QM_NAMES, fold
from pbp.game.privacy_requests import privacy_request
from pbp.game.splitting import Part
from pbp.game.table import Table
from pbp.refusal import Refusal

_EVERYONE = (*EVERYONE_WORDS, "public", "table", "anyone", "group")
_THE_QMS = (*map(fold, QM_NAMES), "qms", "gms", "you", "private", "privately", "secret")
_FILLER = (
    "a alone and be can eyes fine for go goes in is it its just keep let make may me ok okay only "
    "please read see send share should show sorry thank thanks that the them this to too whole "
    "with yes oops"
)


class Unaddressed(Refusal):
    """A post seems to ask for privacy, so its author must say who reads it."""

    def __init__(self, request: str) -> None:
        super().__init__(f"“{request}” may be meant for only some, so nothing was sent or rolled.")


def check_is_addressed(table: Table, parts: Sequence[Part]) -> None:
    if request := unclear_request(table, parts):
        raise Unaddressed(request)


def unclear_request(table: Table, parts: Sequence[Part]) -> str | None:
    """Return any words that ask for privacy in an unknown form, if other players can read them."""
    if table.thread.is_within(Thread.with_qms(table.author).audience):
        return None
    return privacy_request(table.ruleset, parts, names_at(table))


def named_in(table: Table, answer: str) -> Thread | None:
    """Return the thread that an answer such as “just Bob and the QM” names.

    Returns None if the answer says anything besides who should read the post.
    """
    named = {word: [EVERYONE if word in _EVERYONE else QMS] for word in (*_EVERYONE, *_THE_QMS)}
    named |= {fold(name): keys for name, keys in names_at(table).items()}
    longest_first = sorted(named, key=len, reverse=True)
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b")
    words = fold(answer).replace("thank you", "")
    keys = {key for name in pattern.findall(words) for key in named[name]}
    if not keys or not set(pattern.sub("", words).split()) <= set(_FILLER.split()):
        return None
    if EVERYONE in keys:
        return TABLE if len(keys) == 1 else None
    return Thread.of(with_qm(audience_key(table.author), *keys))


def within(thread: Thread, named: Thread) -> Thread:
    """Narrow a post's thread to the readers who were named. The thread is never widened."""
    if thread.is_within(named.audience):
        return thread
    return Thread.of(narrowed(named.audience, thread.audience))


def readers_of(tx: Transaction, thread: Thread, reader: Member | None = None) -> str:
    """Who is in a thread, in words: “everyone”, or “only you and Sam”."""
    if not thread.is_private:
        return tx.phrase("threads.everyone")
    members = (member for member in tx.table().members() if may_see(member, thread.audience))
    others = sorted((m for m in members if not reader or m.key != reader.key), key=lambda m: m.role)
    return tx.phrase("threads.only", you=bool(reader), names=[member.name for member in others])


def names_at(table: Table) -> dict[str, list[str]]:
    """Map each member's and hero's name to the audience keys of the members that it stands for."""
    names = {sheet.name.split()[0]: sheet.players for sheet in table.heroes()}
    names |= {sheet.name: sheet.players for sheet in table.heroes()}
    return names | {member.name: [audience_key(member)] for member in table.members()}
