from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.commands.pace.times import Stretch, is_weekend, read_clock, read_when
from pbp.refusal import Refusal

LONDON = ZoneInfo("Europe/London")
WEDNESDAY = datetime(2027, 3, 3, 12, tzinfo=LONDON)
BEFORE_SPRING = datetime(2027, 3, 26, 18, tzinfo=LONDON)  # a Friday; the clocks change on Sunday
BEFORE_AUTUMN = datetime(2027, 10, 29, 18, tzinfo=LONDON)
JUMBLE = ["next", "fri", "5", "0", "00", "31", "mar", "6pm", "18:00", "2d", "-", ".", "night", "²"]


def deadline(typed, now=WEDNESDAY, pause=False):
    when = read_when(typed, now)
    if isinstance(when, Stretch):
        when = when.after(now, pause_at_weekends=pause)
    return f"{when.astimezone(LONDON):%a %d %b %H:%M}"


MEANINGS = {
    "Fri 05 Mar 12:00": "48h|48 H|48 hours|48hrs|48-hour|in 2 days|two days|2d|1d24h|within 48h.|"
    "1 day and 24 hours|+2 days|friday noon|midday on Friday|Fri 12pm",
    "Fri 05 Mar 18:00": "friday 18:00|Friday, 6pm|by Fri. at 6 p.m.|6PM friday|fri 18.00|"
    "this friday evening|friday evening at 6:00|5 March 18:00|March 5th, 6pm|2027-03-05 18:00|"
    "Friday the 5th of March 2027 at 6:00pm|Fri 5 Mar 18:00",
    "Fri 05 Mar 23:59": "friday|until Friday night|friday midnight|end of friday|friday 24:00",
    "Wed 03 Mar 13:30": "90m|1.5h|1h30m|an hour and 30 minutes|1:30pm|today 13:30",
    "Wed 03 Mar 20:00": "tonight 8:00|8pm",
    "Wed 03 Mar 23:59": "tonight|today|midnight",
    "Thu 04 Mar 09:00": "9am|tomorrow morning|thurs 09:00",
    "Thu 04 Mar 00:00": "12am",
    "Mon 08 Mar 23:59": "monday|next monday",
    "Wed 10 Mar 12:00": "a week|1w|next week|7 days|wednesday noon",
    "Wed 17 Mar 12:00": "a fortnight|2 weeks|fourteen days",
    "Sat 01 Jan 23:59": "1 jan",
}


@pytest.mark.parametrize("meant", MEANINGS)
def test_the_ways_people_type_a_time(meant):
    spellings = MEANINGS[meant].split("|")
    assert {typed: deadline(typed) for typed in spellings} == dict.fromkeys(spellings, meant)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("48", "hours or days"),
        ("5/3", "Name the month"),
        ("friday 6", "a date or an hour"),
        ("next friday", "5 March or 12 March"),
        ("thursday 5 march", "is a Friday"),
        ("today 9am", "already passed"),
        ("30 february", "not a day"),
        ("friday 25:00", "no such time"),
        ("0h", "no time at all"),
        ("999999 weeks", "over a year"),
        ("9999-12-31", "coming year"),
    ],
)
def test_a_doubtful_time_is_refused_with_its_cause(typed, cause):
    with pytest.raises(Refusal, match=cause):
        read_when(typed, WEDNESDAY)


@pytest.mark.parametrize("typed", ["", "soon", "Ann 48h", "friday 6pm EST", "2 months"])
def test_other_words_are_no_time(typed):
    assert read_when(typed, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        (BEFORE_SPRING, "48h", "Sun 28 Mar 19:00"),
        (BEFORE_SPRING, "2 days", "Sun 28 Mar 18:00"),
        (BEFORE_SPRING, "sunday 18:00", "Sun 28 Mar 18:00"),
        (BEFORE_SPRING, "sunday 01:30", "Sun 28 Mar 02:30"),
        (BEFORE_AUTUMN, "48h", "Sun 31 Oct 17:00"),
        (BEFORE_AUTUMN, "2 days", "Sun 31 Oct 18:00"),
    ],
)
def test_across_a_change_of_clocks(now, typed, meant):
    assert deadline(typed, now) == meant


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        (WEDNESDAY, "48h", "Fri 05 Mar 12:00"),
        (WEDNESDAY, "72h", "Mon 08 Mar 12:00"),
        (WEDNESDAY, "3 days", "Mon 08 Mar 12:00"),
        (WEDNESDAY, "a week", "Wed 10 Mar 12:00"),
        (WEDNESDAY, "saturday noon", "Sat 06 Mar 12:00"),
        (WEDNESDAY + timedelta(days=3), "12h", "Mon 08 Mar 12:00"),
        (BEFORE_SPRING, "48h", "Tue 30 Mar 18:00"),
        (BEFORE_AUTUMN, "48h", "Tue 02 Nov 18:00"),
    ],
)
def test_the_clock_can_pause_at_weekends(now, typed, meant):
    assert deadline(typed, now, pause=True) == meant


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 24 * 14), st.integers(1, 200))
def test_a_paused_stretch_holds_just_so_many_weekday_hours(offset, hours):
    hour = timedelta(hours=1)
    start = BEFORE_SPRING.astimezone(UTC) - 168 * hour + offset * hour
    end = Stretch(rest=hours * hour).after(start.astimezone(LONDON), pause_at_weekends=True)
    each = (start + n * hour for n in range((end - start) // hour))
    assert sum(not is_weekend(moment.astimezone(LONDON)) for moment in each) == hours


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(JUMBLE)))
def test_no_jumble_of_words_crashes(words):
    try:
        when = read_when(" ".join(words), WEDNESDAY)
    except Refusal:
        return
    assert not isinstance(when, datetime) or when > WEDNESDAY


@pytest.mark.parametrize("typed", ["21:00", "9pm", " 9 PM ", "21.00", "at 9:00 p.m."])
def test_a_time_of_day_by_itself(typed):
    assert read_clock(typed) == time(21)


@pytest.mark.parametrize("typed", ["", "9", "25:00", "friday 9pm", "2h"])
def test_what_is_no_time_of_day_is_refused(typed):
    with pytest.raises(Refusal, match="18:00 or 6pm"):
        read_clock(typed)
