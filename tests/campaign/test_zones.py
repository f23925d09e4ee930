from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from pbp.campaign.zones import zone_name
from pbp.refusal import Refusal


@pytest.mark.parametrize(
    ("typed", "hours_in_july"),
    [
        ("GMT+2", 2),
        ("gmt-2", -2),
        ("UTC + 3", 3),
        ("UTC−08:00", -8),
        ("+1000", 10),
        ("UTC+5:30", 5.5),
        ("GMT+0", 0),
        ("etc/gmt+2", -2),
        ("EST", -4),
        ("cst", -5),
        ("Pacific Standard Time", -7),
        ("BST", 1),
        ("los angeles", -7),
    ],
)
def test_a_zone_as_people_type_it(typed, hours_in_july):
    name = zone_name(typed)
    assert ZoneInfo(name).utcoffset(datetime(2026, 7, 1)) == timedelta(hours=hours_in_july)  # noqa: DTZ001
    assert zone_name(name) == name


@pytest.mark.parametrize(
    ("typed", "city"),
    [("Chicgo", "America/Chicago"), ("XCT", "London"), ("GMT 2", "London"), ("UTC+25", "Adelaide")],
)
def test_a_refusal_suggests_a_city(typed, city):
    with pytest.raises(Refusal, match=city):
        zone_name(typed)


def test_an_offset_is_shown_as_it_was_typed(game):
    assert "times in UTC+2" in game.post("Ann", "[[timezone GMT+2]]")


def test_the_digest_time_may_have_seconds(new_game):
    assert new_game(digest_time="21:30:00").campaign.settings.digest_time.minute == 30
