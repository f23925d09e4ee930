"""Reading a time as people type it: “48h”, “two days”, “by Friday 6pm”, “5 March”."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pbp.game.values import NUMBER_WORDS
from pbp.refusal import Refusal
from pbp.regex import Regex

DAY = timedelta(days=1)
FURTHEST = timedelta(days=366)
END_OF_DAY = time(23, 59)

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1}
_HOURS = {
    "morning": time(9),
    "noon": time(12),
    "midday": time(12),
    "afternoon": time(15),
    "evening": time(18),
    "night": END_OF_DAY,
    "midnight": END_OF_DAY,
}
WORDS = (*WEEKDAYS, *MONTHS, *_DAYS_AHEAD, *_HOURS, "minutes", "hours", "days", "weeks", "until")
"""The words of times, for spelling suggestions."""

_NUMBERS = {"a": 1, "an": 1, "next": 1} | NUMBER_WORDS
_FILLER = Regex(
    r"\b(?:in|within|for|by|until|till?|to|before|due|on|at|the|this|end|of|and|more|another"
    r"|o['’]?clock)\b|[,+]"
)
_AMOUNT = Regex(
    rf"(?:(?P<figure>\d{{1,6}}(?:\.\d+)?)[ -]?|(?P<word>{'|'.join(_NUMBERS)}) )"
    r"(?P<unit>m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:(?:ee)?ks?)?)(?![a-z]) ?"
)
_CLOCK = Regex(
    r"(?<![\w./:-])(?P<hour>\d\d?)(?=[:.]\d| ?[ap]\.?m\b)(?:[:.](?P<minute>\d\d))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?(?!\S)"
)
_DATES = [
    Regex(r"(?P<year>\d{4})-(?P<month>\d\d?)-(?P<day>\d\d?)"),
    Regex(r"(?P<day>\d\d?)(?:st|nd|rd|th)? ?(?P<month>[a-z]{3,})(?: (?P<year>\d{4}))?"),
    Regex(r"(?P<month>[a-z]{3,}) (?P<day>\d\d?)(?:st|nd|rd|th)?(?: (?P<year>\d{4}))?"),
]


@dataclass(frozen=True)
class Stretch:
    """A length of time. Hours are real hours; days and weeks keep the time on the clock."""

    weeks: int = 0
    days: int = 0
    rest: timedelta = timedelta()

    def after(self, start: datetime, *, pause_at_weekends: bool = False) -> datetime:
        """Return the moment this long after `start`, in UTC.

        Weekends are those of `start`'s time zone, and a week is always seven days.
        """
        zone, moment = start.tzinfo, start + self.weeks * 7 * DAY
        if not pause_at_weekends:
            return (moment + self.days * DAY).astimezone(UTC) + self.rest
        for _ in range(self.days):
            moment = _past_weekend(moment) + DAY
            moment += 2 * DAY * is_weekend(moment)
        moment, left = moment.astimezone(UTC), self.rest
        while left:
            local = _past_weekend(moment.astimezone(zone))
            moment = local.astimezone(UTC)
            step = min(left, _at(local.date() + DAY, time(), zone) - moment)
            moment, left = moment + step, left - step
        return moment


When = Stretch | datetime


def read_when(typed: str, now: datetime, usual: time = END_OF_DAY) -> When | None:
    """Read a moment or a length of time, or return None if the words are neither.

    A day by itself gets the `usual` time. `now` is in the typist's zone, and a moment is returned
    in UTC.
    """
    text = _plain(typed)
    if not text:
        return None
    if not _AMOUNT.sub("", text):
        return _stretch(typed, text)
    if re.fullmatch(r"\d+", text):
        raise Refusal(f"“{typed}” could be hours or days. Write {text}h or {text} days.")
    if not (moment := _moment(typed, text, now, usual)):
        return None
    if moment <= now:
        raise Refusal(f"“{typed}” has already passed.")
    if moment - now > FURTHEST:
        raise _too_far(typed)
    return moment


def read_clock(typed: str) -> time:
    """A time of day by itself: “21:00”, “9pm”, “noon”."""
    clock, words = _take_clock(typed, _plain(typed))
    if clock is None or words:
        raise Refusal(f"“{typed}” is not a time of day. Write it as 18:00 or 6pm.")
    return clock


def is_weekend(moment: date) -> bool:
    return moment.weekday() >= WEEKDAYS.index("saturday")


def _plain(typed: str) -> str:
    text = " ".join(_FILLER.sub(" ", typed.lower()).split()).replace("fortnight", "2 weeks")
    return text.removesuffix(".").replace("a 2 weeks", "2 weeks")


def _past_weekend(moment: datetime) -> datetime:
    if not is_weekend(moment):
        return moment
    return datetime.combine(moment.date() + (7 - moment.weekday()) * DAY, time(), moment.tzinfo)


def _at(day: date, clock: time, zone: tzinfo | None) -> datetime:
    # Use UTC, since Python's arithmetic within one zone ignores daylight saving.
    return datetime.combine(day, clock, zone).astimezone(UTC)


def _stretch(typed: str, text: str) -> Stretch:
    of = dict.fromkeys("wdhm", 0.0)
    for found in _AMOUNT.finditer(text):
        of[found["unit"][0]] += float(found["figure"] or _NUMBERS[found["word"]])
    weeks, part_week = divmod(of["w"], 1)
    days, part_day = divmod(of["d"] + part_week * 7, 1)
    rest = timedelta(days=part_day, hours=of["h"], minutes=of["m"])
    whole = timedelta(weeks=weeks, days=days) + rest
    if not whole:
        raise Refusal(f"“{typed}” is no time at all.")
    if whole > FURTHEST:
        raise _too_far(typed)
    return Stretch(int(weeks), int(days), rest)


def _moment(typed: str, text: str, now: datetime, usual: time) -> datetime | None:
    clock, words = _take_clock(typed, text)
    today, zone = now.date(), now.tzinfo
    passed = not clock or _at(today, clock, zone) <= now
    if not words:
        return _at(today + DAY * passed, clock, zone) if clock else None
    day = _day(typed, words, today, earliest=today + DAY * passed)
    usual = END_OF_DAY if day == today else usual
    return _at(day, clock or usual, zone) if day else None


def _take_clock(typed: str, text: str) -> tuple[time | None, list[str]]:
    """The time of day, and the words that are left."""
    found = _CLOCK.search(text)
    words = _CLOCK.sub(" ", text, count=1).replace(". ", " ").split()
    named = next((word for word in words if word in _HOURS), None)
    if named:
        words.remove(named)
    if not found:
        return _HOURS.get(named or ""), words
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found["half"]
    if (hour, minute) == (24, 0):
        return END_OF_DAY, words
    if hour > 23 or minute > 59 or (half == "a" and hour > 12):
        raise Refusal(f"“{typed}” has no such time of day. Write it as 18:00 or 6pm.")
    if not half and 0 < hour < 12 and (named not in (None, "morning") or "tonight" in words):
        half = "p"
    return time(hour % 12 + 12 * (half == "p") if half else hour, minute), words


def _day(typed: str, words: list[str], today: date, earliest: date) -> date | None:
    if len(words) == 1 and words[0] in _DAYS_AHEAD:
        return today + _DAYS_AHEAD[words[0]] * DAY
    if says_next := words[0] == "next" and len(words) == 2:
        words, earliest = words[1:], today + DAY
    if (weekday := _place_in(WEEKDAYS, words[0])) is None:
        return _date(typed, " ".join(words), today)
    if len(words) > 1:
        day = _date(typed, " ".join(words[1:]), today)
        if day and day.weekday() != weekday:
            raise Refusal(f"“{typed}” cannot be: {_spelt(day)} is a {day:%A}.")
        return day
    day = earliest + (weekday - earliest.weekday()) % 7 * DAY
    if says_next and weekday > today.weekday():
        raise Refusal(f"“{typed}” could be {_spelt(day)} or {_spelt(day + 7 * DAY)}. Say which.")
    return day


def _date(typed: str, text: str, today: date) -> date | None:
    if re.fullmatch(r"\d\d?[/.-]\d\d?(?:[/.-]\d{2,4})?", text):
        raise Refusal(f"“{typed}” reads differently by country. Name the month, as in 5 March.")
    if re.fullmatch(r"\d\d?", text):
        raise Refusal(f"“{typed}” could be a date or an hour. Write it as 5 March, 18:00 or 6pm.")
    if not (found := next(filter(None, (form.fullmatch(text) for form in _DATES)), None)):
        return None
    place = int(found["month"]) - 1 if found["month"].isdigit() else None
    if place is None and (place := _place_in(MONTHS, found["month"])) is None:
        return None
    month, day = place + 1, int(found["day"])
    year = int(found["year"] or today.year + ((month, day) < (today.month, today.day)))
    if abs(year - today.year) > 1:
        raise Refusal(f"“{typed}” is not within the coming year.")
    try:
        return date(year, month, day)
    except ValueError:
        raise Refusal(f"“{typed}” is not a day of the calendar.") from None


def _place_in(names: tuple[str, ...], word: str) -> int | None:
    word = "wed" if word == "weds" else word
    return next((n for n, name in enumerate(names) if word[2:] and name.startswith(word)), None)


def _spelt(day: date) -> str:
    return f"{day.day} {day:%B}"


def _too_far(typed: str) -> Refusal:
    return Refusal(f"“{typed}” is over a year away. Name an earlier time.")
