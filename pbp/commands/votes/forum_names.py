"""Who is who on a forum. Only the QM's word makes a forum name a member's."""

from collections.abc import Iterable

from pbp.commands.votes.vote_lines import ROUNDED
from pbp.game.audience import QM_ONLY
from pbp.game.members import Member, Role
from pbp.game.names import QM_NAMES, fold, unknown
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal

MAX_NAME = 100


def reader_key(forum_name: str) -> str:
    """Return a forum reader's key. Only case and spacing are ignored: “Änn” is not “Ann”."""
    return f"reader:{' '.join(forum_name.casefold().split())}"


def linked(members: Iterable[Member]) -> dict[str, Member]:
    """Map the reader key of each linked forum name to its member."""
    return {reader_key(name): member for member in members for name in member.forum_names}


def reader(forum_name: str, members: Iterable[Member]) -> Member:
    """Make a `Member` for a forum reader, whose name cannot pass for a member's or a command."""
    name = forum_name[:MAX_NAME]
    if any(mark in name.lower() for mark in ("[[", "]]", "［", "］", "[roll", "[dice")):
        name = name.translate(ROUNDED)
    if fold(name) in map(fold, (*QM_NAMES, *(member.name for member in members))):
        name += " (forum)"
    return Member(key=reader_key(forum_name), name=name, role=Role.READER)


@verb(by=Role.QM, aside=True)
def forum_link(table: Table, member: Member, *, name: Text) -> None:
    """Say what a member is called on the forum, so that their imported posts are theirs.

    Link yourself too, as “qm”, or the options that you list will count as a reader's votes.

    [[forum link Ann: Shieldmaiden88]]
    """
    if len(name) > MAX_NAME:
        raise Refusal(f"A forum name can have {MAX_NAME} characters.")
    owner = linked(table.state.read_all(Member).values()).get(reader_key(name))
    if owner and owner.key != member.key:
        raise Refusal(f"“{name}” is already {owner.name}. Free it first, with “forum unlink”.")
    if not owner:
        member.forum_names.append(name)
    table.tell(QM_ONLY, "forum.linked", member=member)


@verb(by=Role.QM, aside=True)
def forum_unlink(table: Table, *, name: Text) -> None:
    """Make a forum name an ordinary reader's again.

    [[forum unlink: Shieldmaiden88]]
    """
    members = table.state.all(Member)
    if not (owner := linked(members).get(reader_key(name))):
        raise unknown("linked forum name", name, (n for m in members for n in m.forum_names))
    owner.forum_names = [n for n in owner.forum_names if reader_key(n) != reader_key(name)]
    table.tell(QM_ONLY, "forum.unlinked", member=owner, name=name)
