"""Who is in the game, and at which addresses."""

from typing import Annotated

from pbp.admin import erasing
from pbp.admin.welcome import send_welcome
from pbp.campaign.campaign import CampaignTable
from pbp.campaign.settings import mail_address
from pbp.campaign.zones import zone_name
from pbp.email.protocol.wire import wire_address
from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.members import FIRST_QM, Delivery, Member, Role
from pbp.game.names import EVERYONE_WORDS, QM_NAMES, find, fold, matching
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.store.inbox import MailSummary

MAX_NAME = 60
RESERVED = (*map(fold, QM_NAMES), *EVERYONE_WORDS, "npc", "as")


def deliverable(typed: str) -> str:
    """Normalise a typed address, and refuse one that a mail server could not be given."""
    wire_address(address := mail_address(typed))
    return address


def _past_or_present(table: Table, name: str) -> Member:
    """Find a member by name, looking among those who have left only if no one here has it."""
    try:
        return table.member(name)
    except Refusal:
        gone = [(m.name, m.key) for m in table.state.read_all(Member).values() if m.left]
        if not matching(name, gone):
            raise
        return table.state.ensure(Member, find("member", name, gone))


Address = Annotated[str, Reads(lambda table, words: deliverable(words), greedy=True)]
Zone = Annotated[str, Reads(lambda table, words: zone_name(words))]


def _new_name(table: object, name: str) -> str:
    if not fold(name) or len(name) > MAX_NAME or "@" in name:
        raise Refusal(f"“{name}” will not do as a name. Use up to {MAX_NAME} letters, such as Ann.")
    if fold(name) in RESERVED:
        raise Refusal(f"“{name}” means something else in commands. Choose another name.")
    return name


@verb(by=Role.QM, aside=True, public=True)
def player_add(
    table: CampaignTable,
    name: Annotated[str, Reads(_new_name)],
    address: Annotated[str, Reads(lambda table, word: deliverable(word), one_word=True)] = "",
    *,
    delivery: Delivery = "each",
    qm: bool = False,
) -> None:
    """Add a player and queue their welcome mail.

    “each” relays the others' posts as they come; “digest” sends only receipts and the digest.
    With “qm” they are a second QM, who sees every secret and may do all that you do. In a game
    that follows a forum, a player needs no address.

    [[player add Ann ann@example.org]]
    """
    if not address and not table.tx.settings.forum.thread:
        raise Refusal(
            "The last word should be a mail address, as in [[player add Ann ann@example.org]]."
        )
    key = fold(name)
    member = table.state.get(Member, key)
    if member and not member.left:
        raise Refusal(f"{member.name} is already a player. To add an address, use “player link”.")
    _check_name_is_free(table, name, key)
    _check_free(table, address, key)
    member = table.state.ensure(Member, key) if member else Member(key=key, name=name)
    if qm and table.characters_of(key):
        raise Refusal(f"{member.name} still has a character. First “assign” it to someone else.")
    member.delivery, member.left = delivery, False
    member.role = Role.QM if qm else Role.PLAYER
    table.state.put(member)
    if address:
        table.tx.address_book.link(key, address, first=True)
        send_welcome(table.tx, member)
    table.tell(EVERYONE, "host.joined", member=member)


@verb(by=Role.QM, aside=True, synonyms={"name": "called"})
def player_set(
    table: CampaignTable,
    name: Member,
    *,
    delivery: Delivery | None = None,
    timezone: Zone | None = None,
    called: Annotated[str, Reads(_new_name)] = "",
) -> None:
    """Change how a member gets their mail, or what they are called. “qm” names you.

    [[player set Ann delivery digest]] [[player set qm called Sam]]
    """
    if not (delivery or timezone or called):
        raise Refusal("Say what to change: “delivery”, “timezone” or “called”.")
    if called:
        _check_name_is_free(table, called, name.key)
        name.name = called
    _prefer(table, name, delivery, timezone)


@verb(aside=True)
def delivery(table: CampaignTable, setting: Delivery) -> None:
    """Get each post as it comes, or only your receipts and the nightly digest.

    [[delivery digest]]
    """
    _prefer(table, table.state.ensure(Member, table.author.key), setting, None)


@verb(aside=True, aliases=("time zone",))
def timezone(table: CampaignTable, zone: Zone) -> None:
    """Say where you live, so that deadlines are in your time and reminders in your daytime.

    [[timezone America/Chicago]]
    """
    _prefer(table, table.state.ensure(Member, table.author.key), None, zone)


def _prefer(table: CampaignTable, member: Member, how: Delivery | None, zone: str | None) -> None:
    member.delivery, member.timezone = how or member.delivery, zone or member.timezone
    table.reply("host.preferences", member=member, zone=table.tx.settings.timezone)


@verb(by=Role.QM, aside=True)
def player_link(
    table: CampaignTable, name: Member, address: Address, *, main: bool = False
) -> None:
    """Let a member post from another address. With “main”, their mail goes there too.

    [[player link Ann ann@work.example]]
    """
    _check_free(table, address, name.key)
    table.tx.address_book.link(name.key, address, first=main)
    held = list(map(MailSummary.of, table.tx.inbox.from_stranger(address)))
    table.tell(QM_ONLY, "host.linked", member=name, address=address, held=held)


@verb(by=Role.QM, aside=True)
def player_unlink(table: CampaignTable, address: Address) -> None:
    """Stop taking a member's mail from one of their addresses.

    [[player unlink ann@work.example]]
    """
    book = table.tx.address_book
    if not (row := book.addresses.get(address)):
        raise Refusal(f"{address} is no member's address. “player list” shows them.")
    if address == table.tx.settings.qm:
        raise Refusal("That is the QM's address. Change it in campaign.toml.")
    if len(book.of(row.member)) == 1:
        raise Refusal("That is their only address. Link another first, or use “player remove”.")
    book.unlink(address)
    book.rotate_key(row.member)
    erasing.remember_unlinked(table.tx, row.member, address)
    table.tell(QM_ONLY, "host.unlinked", name=table.name_of(row.member), address=address)


@verb(by=Role.QM, aside=True)
def player_rotate(table: CampaignTable, name: Member) -> None:
    """Give a member a new reply key, if someone else may have seen a mail of theirs.

    [[player rotate Ann]]
    """
    table.tx.address_book.rotate_key(name.key)
    table.tx.send_notice(name.key, "notices.new_key")
    table.tell(QM_ONLY, "host.rotated", member=name)


@verb(by=Role.QM, aside=True)
def player_list(table: CampaignTable) -> None:
    """List the members, with their addresses and characters.

    [[player list]]
    """
    book = table.tx.address_book
    rows = [(m, book.of(m.key), table.characters_of(m.key)) for m in table.members()]
    table.reply("host.players", rows=rows)


@verb(by=Role.QM, aside=True, public=True)
def player_remove(
    table: CampaignTable, name: Annotated[Member, Reads(_past_or_present)], *, erase: bool = False
) -> None:
    """Take a player out of the game. Their posts and characters stay in the history.

    “erase” also erases their addresses and raw mail, and cannot be undone. It works on someone who
    has already left.

    [[player remove Ann]] [[player remove Ann erase]]
    """
    if not name.left:
        _depart(table, name, "")
    elif not erase:
        raise Refusal(f"{name.name} has already left. Add “erase” to erase their address and mail.")
    if erase:
        erasing.order(table.tx, name.key)
        table.tell(QM_ONLY, "keeping.erased", member=name)


@verb(aside=True, aliases=("unsubscribe",))
def leave(table: CampaignTable, *, farewell: Text = "") -> None:
    """Leave the game. You get no more mail, and the QM can add you again.

    [[leave: thank you all]]
    """
    _depart(table, table.state.ensure(Member, table.author.key), farewell)


def _depart(table: CampaignTable, member: Member, farewell: str) -> None:
    if member.key == FIRST_QM:
        raise Refusal(
            "The first QM cannot leave. To hand the game over, change qm in campaign.toml."
        )
    member.left = True
    audience = with_qm(member.key) if member.key == table.author.key else EVERYONE
    table.tell(audience, "host.left", member=member, farewell=farewell)
    if member.key == table.author.key:
        table.reply("host.mail_stops")


def _check_name_is_free(table: Table, name: str, member: str) -> None:
    for other in table.members():
        if other.key != member and fold(other.name) == fold(name):
            raise Refusal(f"There is already a member called {other.name}. Choose another name.")


def _check_free(table: CampaignTable, address: str, member: str) -> None:
    if address == table.tx.settings.address:
        raise Refusal(f"{address} is the game's own address. Give the player's.")
    if address == table.tx.settings.list.address:
        raise Refusal(f"{address} is the game's list. Give the player's own address.")
    row = table.tx.address_book.addresses.get(address)
    if row and row.member != member:
        raise Refusal(f"{address} is already the address of {table.name_of(row.member)}.")
