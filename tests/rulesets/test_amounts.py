import pytest

from pbp.rulesets.amounts import average


@pytest.mark.parametrize(
    ("amount", "mean"), [("1d12", 6.5), ("2d6", 7), ("1d3+1", 3), ("1d6+1d4", 6), ("5", 5)]
)
def test_a_weapon_is_judged_by_its_average(amount, mean):
    assert average(amount) == mean
