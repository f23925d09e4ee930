"""Reading whom a turn is for, and its deadline: “Ann and Bob by Friday”, “48h for Ann”."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo

from pbp.commands.pace.times import END_OF_DAY, WORDS, Stretch, When, read_when
from pbp.game.members import Member, Role
from pbp.game.names import EVERYONE_WORDS, Misspelt, find, fold, nearest
from pbp.game.table import Table
from pbp.game.values import Reads, listed
from pbp.refusal import Refusal


@dataclass(frozen=True)
class Schedule:
    players: list[str]
    """The keys of the players who were named, if any were."""
    when: When


def zone_of(table: Table, member: Member) -> tzinfo:
    assert table.now.tzinfo
    name = table.state.read_all(Member)[member.key].timezone  # this very post may have set it
    return ZoneInfo(name) if name else table.now.tzinfo


def local(table: Table, member: Member, moment: datetime) -> datetime:
    return moment.astimezone(zone_of(table, member))


def all_players(table: Table) -> list[Member]:
    return [member for member in table.members() if member.role is Role.PLAYER]


def players_named(table: Table, words: str) -> list[str]:
    """The keys of some players, by their own names or their characters'. Empty for everyone."""
    words = words[4:] if words.lower().startswith("for ") else words
    if fold(words) in ("", *EVERYONE_WORDS):
        return []
    here = {member.key: member for member in all_players(table)}
    named: list[tuple[str, tuple[str, ...]]] = [(m.name, (m.key,)) for m in here.values()]
    for sheet in table.nameable():
        if sheet.in_party and (keys := tuple(key for key in sheet.players if key in here)):
            named += [(name, keys) for name in (sheet.name, *sheet.aliases)]

    def behind(name: str) -> list[str]:
        try:
            return list(find("player or character", name, named))
        except Refusal:
            if " " in name:  # a list without commas
                with suppress(Refusal):
                    return [key for word in name.split() for key in behind(word)]
            raise

    return list(dict.fromkeys(key for name in listed(words) or [words] for key in behind(name)))


def when_meant(table: Table, words: str, usual: time = END_OF_DAY) -> When | None:
    """Read a time in the author's time zone."""
    return read_when(words, local(table, table.author, table.now), usual)


def deadline_from(table: Table, when: When, start: datetime) -> datetime:
    """Turn a moment or a length of time into a deadline, by the campaign's zone and weekends."""
    if not isinstance(when, Stretch):
        return when
    start = start.astimezone(table.now.tzinfo)
    return when.after(start, pause_at_weekends=table.pause_at_weekends)


def no_such_time(table: Table, words: str) -> Refusal:
    problem = f"“{words}” is not a time that can be read."
    for word in words.split():
        meant = nearest(word, WORDS, cutoff=0.75)
        if meant and meant != fold(word):
            with suppress(Refusal):
                if when_meant(table, words.replace(word, meant, 1)):
                    return Misspelt(problem, word, meant)
    return Refusal(
        f"{problem} Write it as 48h, 3 days, friday 18:00 or 5 March. "
        f"It is taken in your own time zone, {zone_of(table, table.author)}. "
        "Any other words go after a colon."
    )


def _schedule(table: Table, text: str) -> Schedule:
    words = text.split()
    cuts = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words) + 1)]
    names_last = [(after, before) for before, after in reversed(cuts)]
    for who, when in cuts + names_last:
        if (players := _known(table, who)) is not None and (meant := when_meant(table, when)):
            return Schedule(players, meant)

    # Work out what to blame: the time, if it follows known names or is misspelt, or else a name.
    who, when = next(cut for cut in reversed(cuts) if _known(table, cut[0]) is not None)
    if not when:
        raise Refusal("Give a deadline too, such as 48h or friday 18:00.")
    unreadable = no_such_time(table, when)
    if not isinstance(unreadable, Misspelt):
        for who, when in cuts + [cut for cut in names_last if cut[0].lower().startswith("for ")]:
            if not any(map(str.isdigit, who)) and when_meant(table, when):
                players_named(table, who.strip(", "))
    raise unreadable


def _known(table: Table, names: str) -> list[str] | None:
    with suppress(Refusal):
        return players_named(table, names.strip(", "))
    return None


Scheduled = Annotated[Schedule, Reads(_schedule, greedy=True)]
Players = Annotated[list[str], Reads(players_named, greedy=True)]
