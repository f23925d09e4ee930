"""What was probably meant by `dex`, `roll stealth` or `cast witchlight`."""

import re

from pbp.rulesets.attributes import ATTRIBUTE_NAMES
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.skills import TALENTS
from pbp.rulesets.guessing import guess_roll

_ROLLS = {
    **{name: f"check {attribute}" for name, attribute in ATTRIBUTE_NAMES.items()},
    **{skill: f"test {skill}" for skill in (*TALENTS, *GritWitHouse().knowledge_skills)},
    "morale": "morale",
}
_ANY_SKILL = re.compile(r"roll (?:for )?([^\W\d_]{4,}(?: [^\W\d_]+)?)", re.I)


def guess(text: str) -> str | None:
    if spell := re.fullmatch(r"(?i)cast\b[ :]*(.+)", text):
        return f"act: I cast {spell[1]}"
    skill = _ANY_SKILL.fullmatch(text)
    return guess_roll(text, _ROLLS) or (f"test {skill[1]}" if skill else None)
