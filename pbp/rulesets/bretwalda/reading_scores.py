"""Reading the six scores of a typed sheet, and which of them Golden child raised."""

import re

from pbp.game.names import fold
from pbp.game.typed_sheet import Figure, TypedSheet
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.attributes import ATTRIBUTE_NAMES, ATTRIBUTES, Attribute
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import GOLDEN_CHILD, SCORES

# As in "16+2 ->18 [+3]". With a space before it and nothing after ("15 +2"), a sum is a modifier.
_AFTER_SCORE = Regex(
    r"""(?:(?:\+\s?|\s\+\s|\s\+(?=\d\s?[-=→\[(]))(?P<raised>\d))?
        (?:\s?(?:[-—]+\s?>|=>?|→)\s?(?P<total>\d{1,9}))?
        (?:[\s,|/]*[\[(]?\s?(?:mod(?:ifier)?:?\s?)?
           (?P<modifier>[-+]\s?\d|\d(?=\s?[\])])|0)\s?[\])]?)?
        (?P<remark>.*)""",
    re.I | re.X,
)


def read_scores(
    typed: TypedSheet, house: HouseRules
) -> tuple[dict[Attribute, int], Attribute | None]:
    scores: dict[Attribute, int] = {}
    golden_child = None
    for figure in typed.figures(ATTRIBUTE_NAMES):
        line, attribute = figure.line, ATTRIBUTE_NAMES[figure.name]
        what = ATTRIBUTES[attribute].title()
        score, raised = _score(typed, house, figure, what)
        if scores.setdefault(attribute, score) != score:
            raise line.refusal(f"{what} was already given as {scores[attribute]}. Keep one.")
        if score not in SCORES:
            typed.disagree(line, f"gives {what} as {score}, but scores run from 3 to 18")
        if raised:
            golden_child = attribute
    if missing := [name.title() for short, name in ATTRIBUTES.items() if short not in scores]:
        raise Refusal(
            f"The sheet gives no score for {', '.join(missing)}. "
            f"Add a line such as “{missing[0]}: 12”."
        )
    for line in typed.left_over():
        words = fold(line.text).split()
        named = [ATTRIBUTE_NAMES[word] for word in words if word in ATTRIBUTE_NAMES]
        if words[:2] == ["golden", "child"] and len(named) == 1 and line.section != "notes":
            golden_child, line.taken = named[0], True
    return {attribute: scores[attribute] for attribute in ATTRIBUTES}, golden_child


def _score(typed: TypedSheet, house: HouseRules, figure: Figure, what: str) -> tuple[int, bool]:
    """A score, and whether Golden child raised it."""
    line, _, base, rest = figure
    found = _AFTER_SCORE.fullmatch(rest)
    assert found, "every part is optional"
    raised, modifier = found["raised"], found["modifier"]
    golden, golden_score = raised == str(GOLDEN_CHILD), min(base + GOLDEN_CHILD, SCORES[-1])
    if golden and house.modifier(base) == GOLDEN_CHILD and not (found["total"] or modifier):
        raise line.refusal(
            "the +2 could be the modifier or Golden child. "
            f"Write “{base} [+2]” or “{base}+2 ->{golden_score}”."
        )
    score = golden_score if golden else int(found["total"] or base)
    if found["total"]:
        typed.compare(line, what, int(found["total"]), score)
    elif not golden:
        modifier = modifier or raised
    if modifier:
        given = int(modifier.replace(" ", ""))
        typed.compare(line, f"the {what} modifier", f"{given:+}", f"{house.modifier(score):+}")
    line.taken = not fold(found["remark"])  # a line with a remark is also kept as a note
    return score, golden
