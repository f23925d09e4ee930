"""Several games can share a mailbox by plus addresses. Each takes only the mail meant for it."""

from collections.abc import Iterable

from pbp.email.protocol.reading import Letter


def mailbox_of(address: str) -> str:
    """The address without its +tag."""
    local, _, domain = address.partition("@")
    return f"{local.partition('+')[0]}@{domain}"


def canonical(address: str) -> str:
    """One spelling for all the addresses that Gmail delivers to the same person.

    It is only for comparing people: games are told apart by their +tags.
    """
    local, _, domain = address.lower().rpartition("@")
    if domain not in ("gmail.com", "googlemail.com"):
        return address.lower()
    return f"{local.partition('+')[0].replace('.', '')}@gmail.com"


def games_named(addresses: Iterable[str], game: str) -> set[str]:
    """Those of the addresses that lead to this game's mailbox."""
    return {address for address in addresses if mailbox_of(address) == mailbox_of(game)}


def games_for(letter: Letter, game: str) -> set[str]:
    """The addresses at this game's mailbox that the letter is meant for, if it names any.

    If To and Cc name several games, each of them receives the letter and refuses it.
    """
    if named := games_named(letter.recipients, game):
        return named
    # Servers on the way may add the bare mailbox beside the plus address, and only one may win.
    delivered = sorted(games_named(letter.delivered_to, game))
    return {max(delivered, key=len)} if delivered else set()


def is_for(letter: Letter, game: str, *, by_default: bool = False) -> bool:
    named = games_for(letter, game)
    # Mail by Bcc or an alias may name no game. It belongs to the mailbox's own address.
    return game in named if named else by_default or game == mailbox_of(game)
