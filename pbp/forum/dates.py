"""The dates on a forum page: stamps meant for machines, or words in the board's own language."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import pairwise

LANGUAGES_TRIED = 30

_BOARD_ZONE = re.compile(
    r"\b(?:UTC|GMT|WEZ)(?: ?(?P<sign>[-+]) ?(?P<hours>[01]?\d)(?:[:.](?P<minutes>[0-5]\d?))?)?"
    r"(?P<summer>[^\[\d]{0,12}\[ ?\w{1,12} ?\])?"
)
_LABEL = re.compile(r".*»(?=.*\d)|.*?\D: +(?=.*\d:\d)|^\W+")
_TO_THE_TIME = re.compile(r".*?\d:\d\d(?::\d\d)?(?: ?[ap]m\b)?", re.I)
_IN_FIGURES = re.compile(r"\b\d\d?([-/.])\d\d?\1\d\d")


def board_zone(footer: str) -> tzinfo | None:
    """The zone that a page names below its posts, as in “All times are UTC-06:00”."""
    if not (named := list(_BOARD_ZONE.finditer(footer))):
        return None
    found = named[-1]
    minutes = 30 if found["minutes"] == "5" else int(found["minutes"] or 0)  # as in GMT +5.5
    offset = timedelta(hours=int(found["hours"] or 0), minutes=minutes)
    summer = timedelta(hours=bool(found["summer"]))
    return timezone((-offset if found["sign"] == "-" else offset) + summer)


@dataclass(frozen=True)
class DateReader:
    zone: tzinfo
    language: str
    today: datetime
    """When the page was fetched or saved, which is what “Yesterday” counts from."""

    def read(self, texts: Sequence[str]) -> list[datetime | None]:
        """Read a page's dates together, since their order tells 03-04 from 04-03."""
        dates = [_stamp(text, self.zone) for text in texts]
        if all(date or not text for date, text in zip(dates, texts, strict=True)):
            return dates
        orders = [None, "DMY", "MDY"] if any(map(_IN_FIGURES.search, texts)) else [None]
        readings = []
        for order in orders:
            spelt = self._spelt(texts, order)
            readings.append([stamp or words for stamp, words in zip(dates, spelt, strict=True)])
        return min(readings, key=self._oddness)

    def _spelt(self, texts: Sequence[str], order: str | None) -> list[datetime | None]:
        from dateparser.data.languages_info import language_order  # slow, and seldom needed
        from dateparser.date import DateDataParser

        settings = {
            "RELATIVE_BASE": self.today.astimezone(self.zone).replace(tzinfo=None),
            "REQUIRE_PARTS": ["day", "month"],  # or else today's date would fill the gaps
            **({"DATE_ORDER": order} if order else {}),
        }
        # Old pages often name no language, or the wrong one, so the commonest are tried too.
        languages = dict.fromkeys([self.language, "en", *language_order[:LANGUAGES_TRIED]])
        parser = DateDataParser(
            languages=[each for each in languages if each in language_order],
            use_given_order=True,
            settings=settings,
        )

        def parsed(text: str) -> datetime | None:
            words = _LABEL.sub("", text[:200], count=1)
            to_the_time = _TO_THE_TIME.match(words)
            # Where the date comes first, a subject or a link may follow its time.
            if to_the_time and len(to_the_time[0]) > len("12:00:00 PM"):
                words = to_the_time[0]
            for attempt in filter(None, (words, words.partition(" ")[2])):  # less a weekday
                if moment := parser.get_date_data(attempt).date_obj:
                    return _in_utc(moment, self.zone)
            return None

        return [parsed(text) for text in texts]

    def _oddness(self, dates: list[datetime | None]) -> tuple[int, bool, timedelta]:
        known = [date for date in dates if date] or [self.today]
        steps_back = sum(later < earlier for earlier, later in pairwise(known))
        return steps_back, max(known) > self.today, max(known) - min(known)


def _stamp(text: str, zone: tzinfo) -> datetime | None:
    if re.fullmatch(r"\d{9,10}(?:\d{3})?", text):  # seconds, or milliseconds
        return datetime.fromtimestamp(int(text) // (1000 if text[10:] else 1), UTC)
    with suppress(ValueError):
        return _in_utc(datetime.fromisoformat(text), zone)
    return None


def _in_utc(moment: datetime, zone: tzinfo) -> datetime | None:
    if not 1990 < moment.year < 2200:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
