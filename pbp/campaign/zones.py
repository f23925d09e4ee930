"""Reading a time zone as people type it: “Europe/Oslo”, “Chicago”, “EST” or “GMT+2”."""

import re
from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzdata

from pbp.game.names import fold, nearest
from pbp.refusal import Refusal
from pbp.regex import Regex

# Someone who says EST means the clock on the wall, which changes in summer.
_SHORT_NAMES = {
    "America/New_York": "est edt et eastern",
    "America/Chicago": "cst cdt ct central",
    "America/Denver": "mst mdt mt mountain",
    "America/Los_Angeles": "pst pdt pt pacific",
    "America/Anchorage": "akst akdt",
    "America/Halifax": "ast adt atlantic",
    "Europe/London": "bst uk british",
    "Europe/Paris": "cest",
    "Europe/Athens": "eest",
    "Europe/Moscow": "msk",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Perth": "awst",
    "Australia/Adelaide": "acst acdt",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt",
}
_BY_SHORT_NAME = {name: zone for zone, names in _SHORT_NAMES.items() for name in names.split()}
_FILLER = Regex(r"\b(?:us|standard|daylight|summer|time|zone)\b")
_OFFSET = Regex(r"(?:gmt|utc?)?(?P<sign>[-+])(?P<hours>\d\d??)(?:[:.]?(?P<minutes>\d\d))?")
_PART_HOURS = {"+5:30": "Asia/Kolkata", "+5:45": "Asia/Kathmandu", "+9:30": "Australia/Darwin"}
_DASHES = str.maketrans("−–—", "---", " ")


def zone_name(typed: str) -> str:
    """The time zone database's name for a zone, a city, a short name or an offset from UTC."""
    if offset := _OFFSET.fullmatch(typed.lower().translate(_DASHES)):
        return _at_offset(typed, offset)
    if zone := _BY_SHORT_NAME.get(_FILLER.sub("", typed.lower()).strip()):
        return zone
    # Search the list first: on Windows or a Mac, ZoneInfo would keep “europe/oslo” as typed.
    zones = Path(tzdata.__file__).with_name("zones").read_text(encoding="utf-8").split()
    if zone := {zone.lower(): zone for zone in zones}.get(typed.lower()):
        return zone
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(typed).key
    zones.sort(key=lambda zone: (len(zone), zone))
    # `fold` drops + and -, so zones such as Etc/GMT+2 are left out of the loose match.
    places = [zone for zone in zones if not any(map(str.isdigit, zone))]
    if same := [zone for zone in places if fold(typed) in (fold(zone), fold(_city(zone)))]:
        return same[0]
    cities = {_city(zone): zone for zone in places if "/" in zone and not zone.startswith("Etc/")}
    example = cities[nearest(_city(typed), cities, cutoff=0.75) or "London"]
    raise Refusal(f"“{typed}” should be a time zone or a large city, such as {example}.")


def _at_offset(typed: str, offset: re.Match[str]) -> str:
    sign, hours, minutes = offset["sign"], int(offset["hours"]), offset["minutes"] or "00"
    east = hours if sign == "+" else -hours
    if minutes == "00" and -12 <= east <= 14:
        return f"Etc/GMT{-east:+}" if east else "UTC"  # Etc/GMT signs are reversed
    if zone := _PART_HOURS.get(f"{sign}{hours}:{minutes}"):
        return zone
    raise Refusal(f"No time zone is known as “{typed}”. Name a large city, such as Adelaide.")


def _city(zone: str) -> str:
    return zone.rpartition("/")[2]
