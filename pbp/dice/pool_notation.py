"""Reads one pool, such as `4d6r1kh3`, and refuses one that is unclear or cannot be thrown."""

import re
from dataclasses import replace

from pbp.dice.limits import MAX_DICE, MAX_MEAN_THROWS, MAX_SIDES
from pbp.dice.pool import FUDGE, Dice, Selection
from pbp.dice.scanner import SIDES, Scanner, number
from pbp.dice.tail import EDGE
from pbp.refusal import Refusal
from pbp.regex import Regex

_COMPARISON = r"(?P<sign>[<>] ?=|=[<>]|[<>=≥≤]) ?"
_SPELLINGS = {"≥": ">=", "=>": ">=", "> =": ">=", "≤": "<=", "=<": "<=", "< =": "<="}

COUNT = Regex(rf"{_COMPARISON}(?P<face>-?\d+)")
_DICE = Regex(rf"(?:(?P<count>\d+) ?)?d(?P<sides>{SIDES})")
_SIDELESS = Regex(r"(?P<count>\d*)d(?![a-z])")
_SELECTION = Regex(r"(?P<kind>[kd][hl]|k(?= ?\d))(?: ?(?P<count>\d+)|(?![\w'’]))")
_REROLL = Regex(rf"(?P<kind>r[or]?) ?(?:{_COMPARISON})?(?P<face>-?\d+)")
_EXPLOSION = Regex(rf"!(?:(?: ?{_COMPARISON})?(?P<face>(?(sign)-?)\d+))?")
# Some dice bots start a comment with “!”.
_BANG_AND_WORDS = Regex(
    r"(?:(?<= )! ?|!(?=[a-z]{4}))(?!(?:vs|versus|dc|adv|dis)(?:adv)?(?:antage)?(?![a-z]))"
    r"(?=[^\W\d]|[\"“]|(?<= )\d)"
)
_SUM_GOES_ON = Regex(r"(?: ?[-+*/] ?(?=[\d(]|d\d)| \)|[^\s#:,;])*")
_COMPOUNDING = Regex(r"!(?:(?: ?!)+|p\b)")
_DISPUTED = Regex(r"(?P<letter>[tlh]|(?<! )d) ?(?P<number>\d+)(?![a-z]{2})")


def read_pool(scanner: Scanner) -> Dice | None:
    if found := scanner.take(_DICE):
        dice = _plain_dice(scanner, found)
    elif found := scanner.peek(_SIDELESS):
        example = scanner.amended(found, f"{found['count']}d6")
        raise Refusal(f"{scanner.quote(found)} does not say how many sides. Write {example}.")
    else:
        return None
    while changed := _read_operator(scanner, dice):
        dice = changed
    _check_that_it_ends(dice)
    return dice


def with_edge(scanner: Scanner, dice: Dice, *, advantage: bool) -> Dice:
    """Return a single die with advantage or disadvantage: thrown twice, with one kept."""
    keep = "kh" if advantage else "kl"
    if dice.count > 1 or dice.explosions or dice.selections:
        problem = "“adv” and “dis” need a single plain die, as in [[1d20 adv]]."
        if not dice.selections and (better := _with_extra_die(scanner, dice, keep)):
            problem += f" To throw an extra die and leave one out, write {better}."
        raise Refusal(problem)
    return replace(
        dice,
        notation=f"2{dice.notation[1:]}{keep}1",
        count=2,
        selections=(Selection(keeps=True, highest=advantage, count=1),),
    )


def _with_extra_die(scanner: Scanner, dice: Dice, keep: str) -> str | None:
    """The command with one more die and a keep, in place of its `adv` or `dis`."""
    start = scanner.text.rfind(dice.notation.lower())
    end = start + len(dice.notation)
    if start < 0 or not (edge := EDGE.search(scanner.text, end)):
        return None
    more = f"{dice.count + 1}d{dice.notation.partition('d')[2]}{keep}{dice.count}"
    typed = scanner.typed
    return scanner.suggest(typed[:start] + more + typed[end : edge.start()] + typed[edge.end() :])


def _plain_dice(scanner: Scanner, found: re.Match[str]) -> Dice:
    count, kind = number(found["count"] or "1"), found["sides"].strip().upper()
    if kind == "F":
        faces = FUDGE
    elif kind == "%":
        faces = range(1, 101)
    else:
        faces = range(1, number(kind) + 1)
        kind = str(len(faces))
    if not count or not faces:
        example = scanner.amended(found, f"{count or 1}d{kind if faces else 6}")
        raise Refusal(f"A roll needs at least one die with at least one side, as in {example}.")
    if count > MAX_DICE:
        example = scanner.amended(found, f"{MAX_DICE}d{kind}")
        raise Refusal(f"That is too many dice. The most is {MAX_DICE:,}, as in {example}.")
    if len(faces) > MAX_SIDES:
        example = scanner.amended(found, f"{count}d{MAX_SIDES}")
        raise Refusal(f"That is too many sides. The most is {MAX_SIDES:,}, as in {example}.")
    return Dice(f"{count}d{kind}", count, faces)


def _read_operator(scanner: Scanner, dice: Dice) -> Dice | None:
    if found := scanner.take(_SELECTION):
        return _selecting(scanner, found, dice)
    if found := scanner.take(_REROLL):
        written, faces = _condition(scanner, found, dice)
        if found["kind"] == "ro":
            once = (*dice.rerolls_once, faces)
            return replace(dice, notation=f"{dice.notation}ro{written}", rerolls_once=once)
        return replace(dice, notation=f"{dice.notation}r{written}", rerolls=(*dice.rerolls, faces))
    if found := scanner.take(_COMPOUNDING):
        example = scanner.amended(found, "!")
        raise Refusal(f"Dice explode in one way here, each as a new die. Write {example}.")
    if found := scanner.peek(_BANG_AND_WORDS):
        before, after = scanner.typed[: found.start()].rstrip(), scanner.typed[found.end() :]
        exploding = scanner.suggest(f"{before}! {after}") or "“!” straight after the dice"
        raise Refusal(
            f"That “!” could mean two things. For a label, write {scanner.amended(found, ' # ')}. "
            f"To explode the dice, write {exploding}."
        )
    if found := scanner.take(_EXPLOSION):
        written, faces = (
            _condition(scanner, found, dice) if found["face"] else ("", dice.faces[-1:])
        )
        explosions = (*dice.explosions, faces)
        return replace(dice, notation=f"{dice.notation}!{written}", explosions=explosions)
    if dice.successes is None and (found := scanner.take(COUNT)):
        return _counting(scanner, found, dice)
    if found := scanner.take(_DISPUTED):
        raise _disputed(scanner, found, dice)
    return None


def _selecting(scanner: Scanner, found: re.Match[str], dice: Dice) -> Dice:
    kind = found["kind"].ljust(2, "h")
    selection = Selection(kind[0] == "k", kind[1] == "h", number(found["count"] or "1"))
    left = list(range(dice.count))
    for earlier in dice.selections:
        left = earlier.survivors(left)
    if not selection.survivors(left):
        problem = "would leave no dice"
    elif selection.count > len(left) and not dice.explosions:
        problem = f"asks for more dice than the {len(left)} there"
    else:
        notation = f"{dice.notation}{kind}{selection.count}"
        return replace(dice, notation=notation, selections=(*dice.selections, selection))
    example = scanner.amended(found, f"{kind}{len(left) - 1}" if len(left) > 1 else "")
    raise Refusal(f"{scanner.quote(found)} {problem}. Try {example}.")


def _counting(scanner: Scanner, found: re.Match[str], dice: Dice) -> Dice:
    sign, face = _comparison(found)
    if sign in ("<", ">"):
        sign, face = sign + "=", face + (1 if sign == ">" else -1)
        problem = f"Dice rollers disagree on what {scanner.quote(found)} means."
    elif 0 < len(successes := _meeting(sign, face, dice.faces)) < len(dice.faces):
        return replace(dice, notation=f"{dice.notation}{sign}{face}", successes=successes)
    else:
        who = "every" if successes else "no"
        problem = f"{scanner.quote(found)} counts the dice that meet it, and {who} die here can."
    raise Refusal(f"{problem} {_count_or_target(scanner, found, dice, sign, face)}")


def _count_or_target(
    scanner: Scanner, found: re.Match[str], dice: Dice, sign: str, face: int
) -> str:
    if sign == "<=":
        advice = f"To roll under a number, write {scanner.amended(found, '')} and read the total."
    else:
        advice = f"For a total of {face} or more, write {as_target(scanner, found, face)}."
    if 0 < len(_meeting(sign, face, dice.faces)) < len(dice.faces):
        advice += f" To count dice, write {scanner.amended(found, f'{sign}{face}')}."
    return advice


def as_target(scanner: Scanner, found: re.Match[str], target: int) -> str:
    """The roll as a command, with a comparison turned into `vs`, after the rest of the sum."""
    sum_goes_on = _SUM_GOES_ON.match(scanner.text, found.end())
    assert sum_goes_on
    before, after = scanner.typed[: found.start()].rstrip(), scanner.typed[sum_goes_on.end() :]
    roll = f"{before}{sum_goes_on[0]} vs {target}{after}"
    return scanner.suggest(roll) or f"“vs {target}” after the sum"


def _disputed(scanner: Scanner, found: re.Match[str], dice: Dice) -> Refusal:
    letter, n = found["letter"], number(found["number"])
    if letter == "t":
        advice = _count_or_target(scanner, found, dice, ">=", n)
    else:
        end, word = ("h", "highest") if letter == "h" else ("l", "lowest")
        drop, keep = (scanner.amended(found, f"{verb}{end}{n}") for verb in "dk")
        advice = f"To drop the {word}, write {drop}. To keep the {word}, write {keep}."
    return Refusal(f"Dice rollers disagree on what {scanner.quote(found)} means. {advice}")


def _comparison(found: re.Match[str]) -> tuple[str, int]:
    sign = found["sign"] or "="
    return _SPELLINGS.get(sign, sign), number(found["face"])


def _condition(scanner: Scanner, found: re.Match[str], dice: Dice) -> tuple[str, range]:
    """What sets off a reroll or an explosion: its standard spelling, and the faces."""
    sign, face = _comparison(found)
    faces = _meeting(sign, face, dice.faces)
    if not faces:
        raise Refusal(
            f"No face of the die meets {scanner.quote(found)}. Name one from "
            f"{dice.faces[0]} to {dice.faces[-1]}, or write {scanner.amended(found, '')}."
        )
    return str(face) if sign == "=" and face >= 0 else f"{sign}{face}", faces


def _meeting(sign: str, face: int, faces: range) -> range:
    start = {">": face + 1, ">=": face, "=": face}.get(sign, faces.start)
    stop = {"<": face, "<=": face + 1, "=": face + 1}.get(sign, faces.stop)
    return range(max(start, faces.start), min(stop, faces.stop))


def _check_that_it_ends(dice: Dice) -> None:
    if dice.mean_throws is None:
        problem = "would never end: every face is thrown again"
    elif dice.mean_throws > MAX_MEAN_THROWS:
        problem = f"would throw each die more than {MAX_MEAN_THROWS} times on average"
    else:
        return
    example = "[[1d6!]]" if dice.explosions else "[[1d6r1]]"
    raise Refusal(f"“{dice.notation}” {problem}. Let more faces stand, as in {example}.")
