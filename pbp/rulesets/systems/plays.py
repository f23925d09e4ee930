"""One use of a system's roll: its dice, its outcome and what that does to the sheet.

All of it is stored with the roll, the rule included. A ruling or an amendment reads the same dice
again under that rule, whatever has since become of the system or the sheet.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import BaseModel

from pbp.commands.homebrew.formulas import FACES, Values, formula
from pbp.commands.homebrew.sheet_dice import filled_from, formulas_in
from pbp.dice.notation import Expression, parse
from pbp.dice.roll import Modifier, Pool, Roll, Source
from pbp.game.audience import QM_ONLY, Audience
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.systems.definition import RollOutcome, RollRule, spoken
from pbp.rulesets.systems.sheet import Shift, SystemSheet, title

_BONUS = Regex(r"(.*[^-+*/ ]) ?([-+]) ?\{([^{}]*)\}")

Thrown = list[tuple[int, int]]
"""Each die's sides, and what its source gave. A 0 is a die to be thrown again."""


class Play(BaseModel):
    verb: str
    rule_json: str
    picked: list[str] = []
    values: dict[str, int] = {}
    """The sheet's numbers that the rule uses, as they stood."""
    mods: list[Modifier] = []
    bonuses: list[Modifier] = []
    """The bonuses that amendments have added."""
    edge: Literal["dice", "adv", "dis"] = "dice"
    vs: int | None = None
    label: str = ""
    pooled: bool = False
    """Whether this is one try in a pooled roll, which changes nothing on the sheet."""
    secret: bool = False
    """Whether the roll is secret. If so, its outcome is kept off the sheet, which all can read."""
    thrown: Thrown = []
    then_thrown: Thrown = []
    added: dict[str, int] = {}
    """What its outcome did to the sheet."""

    @classmethod
    def of(cls, roll: Roll) -> Self | None:
        stored = roll.basis.get("play")
        return cls.model_validate_json(stored) if isinstance(stored, str) else None

    @property
    def rule(self) -> RollRule:
        return _rule(self.rule_json)

    @property
    def notation(self) -> str:
        return str(getattr(self.rule, self.edge))

    def variables(self) -> dict[str, int]:
        variables = self.values | {"mod": sum(mod.value for mod in self.mods)}
        if self.vs is not None:
            variables["vs"] = self.vs
        elif self.rule.vs:
            variables["vs"] = formula(self.rule.vs)(variables)
        return variables

    def with_the_dice(self, roll: Roll) -> Values:
        natural = sum(die.face for die in roll.dice if die.kept)
        thrown = (term for term in roll.terms if isinstance(term, Pool))
        pools = zip(parse(roll.notation)[0].pools, thrown, strict=True)
        faces = tuple(value for dice, pool in pools for value in dice.read(pool))
        return {**self.variables(), "total": roll.total, "natural": natural, FACES: faces or (0,)}

    def prepared(self) -> tuple[Expression, dict[str, Any]]:
        """The dice to throw and the Roll's other fields. Every refusal is made here."""
        rule, variables, dice = self.rule, self.variables(), self.notation
        is_in_dice = any("vs" in each.names for each in formulas_in(dice))
        if is_in_dice and "vs" not in variables:
            raise Refusal(f"“{self.verb}” needs a difficulty. Add “vs” and a number.")
        self._require_a_sum_where_needed(variables)
        modifiers, unshown = [], list(self.mods)
        if found := _BONUS.fullmatch(dice):
            dice, sign, bonus = found[1], int(f"{found[2]}1"), formula(found[3])
            own, whole = (sign * bonus(each) for each in (variables | {"mod": 0}, variables))
            source = self._source(bonus.names)
            modifiers = [Modifier(value=own, source=source)] if own or "it" in bonus.names else []
            if whole - own == variables["mod"]:
                modifiers, unshown = modifiers + unshown, []
            else:
                modifiers = [Modifier(value=whole, source=source)]
        if unshown and "mod" not in rule.uses:
            sign = -1 if rule.under else 1
            modifiers += [m.model_copy(update={"value": sign * m.value}) for m in unshown]
            unshown = []
        asides = [*(f"{mod.value:+} {mod.source}" for mod in unshown), *filter(None, [self.label])]
        name = " ".join([title(self.verb), " + ".join(map(spoken, self.picked))]).strip()
        return parse(filled_from(dice, variables))[0], {
            "label": name + (f" ({', '.join(asides)})" if asides else ""),
            "modifiers": modifiers + self.bonuses,
            "target": None if is_in_dice else variables.get("vs"),
            "under": rule.under,
            "rank": None if rule.has_sum else 0,
        }

    def _require_a_sum_where_needed(self, variables: dict[str, int]) -> None:
        rule = self.rule
        problem = f"“{self.verb}” reads its dice one by one, so it has no total"
        if "vs" in variables and not rule.takes_target:
            raise Refusal(f"{problem} to set against a target. Leave out “vs”.")
        if not rule.has_sum and (self.bonuses or (self.mods and "mod" not in rule.uses)):
            raise Refusal(f"{problem} to add to.")

    def outcome(self, roll: Roll) -> RollOutcome | None:
        """Return the first outcome that holds, or None if that depends on a target not yet set."""
        outcomes, values = self.rule.outcomes, self.with_the_dice(roll)
        found = None
        for each in outcomes:
            if each.when and "vs" in formula(each.when).names and "vs" not in values:
                return None
            if not each.when or formula(each.when)(values):
                found = each
                break
        if roll.target is None or "vs" in self.rule.uses or not found or found.success is None:
            return found
        # The rule has bands and no target, so a target moves the line between success and failure.
        met = roll.total <= roll.target if roll.under else roll.total >= roll.target
        alike = [each for each in outcomes if each.success == met]
        return min(
            alike, key=lambda o: abs(outcomes.index(o) - outcomes.index(found)), default=None
        )

    def _source(self, names: Iterable[str]) -> str:
        named = (self.picked if name == "it" else [name] for name in sorted(names) if name != "mod")
        return ", ".join(spoken(name) for each in named for name in each) or "by the rules"


@lru_cache(maxsize=256)
def _rule(as_json: str) -> RollRule:
    return RollRule.model_validate_json(as_json)


def again(expression: Expression, thrown: Thrown) -> Callable[[Source], Roll]:
    """Roll with the dice already thrown, and draw only those that are lacking, into `thrown`."""

    def roll_with(fresh: Source) -> Roll:
        unused, used = list(thrown), Thrown()

        def source(sides: int) -> int:
            at = next((at for at, die in enumerate(unused) if die[0] == sides), None)
            used.append((sides, (at is not None and unused.pop(at)[1]) or fresh(sides)))
            return used[-1][1]

        roll = expression.roll(source)
        thrown[:] = used + unused  # a later ruling may want those that this one leaves out
        return roll

    return roll_with


@dataclass
class Judging:
    """Gives a play's dice their verdict and effects, and then tells of them."""

    table: Table
    sheet: SystemSheet
    play: Play
    audience: Audience
    say: str = ""
    then: list[Roll] = field(default_factory=list)
    changes: list[Shift] = field(default_factory=list)
    held_back: dict[str, int] = field(default_factory=dict)
    fault: str = ""

    def judged(self, roll: Roll) -> Roll:
        """Give a roll its verdict and apply its effects.

        The dice have fallen, so it never refuses.
        """
        play = self.play
        if roll.hidden_target:
            self.audience = QM_ONLY
        verdict, effects = None, {}
        try:
            if outcome := play.outcome(roll):
                values = self._with_then(outcome, roll)
                effects = amounts_of(outcome.add, values, play.picked)
                verdict, self.say = outcome.success, outcome.said(values)
                if roll.rank is not None and verdict is not False:  # the best is listed first
                    roll = roll.but(rank=play.rule.outcomes[::-1].index(outcome) + 1)
            if play.pooled:
                effects = {}
            elif (play.secret or roll.hidden_target) and not self.sheet.npc:
                self.held_back, effects = effects, {}
            self.apply(effects)
        except Refusal as refusal:
            self.fault, self.say, verdict = str(refusal), "", None
            roll = roll.but(target=None)
        stored = play.model_dump_json(exclude_defaults=True)
        return roll.but(verdict=verdict, basis=roll.basis | {"play": stored})

    def tell(self) -> None:
        table, sheet = self.table, self.sheet
        if self.say or self.then or self.changes:
            table.tell(
                self.audience, "system.outcome", rolls=self.then, say=self.say, changes=self.changes
            )
        if self.held_back:
            amounts = {spoken(name): by for name, by in self.held_back.items()}
            table.tell(QM_ONLY, "system.held_back", name=sheet.name, amounts=amounts)
        if self.fault:
            table.tell(self.audience, "system.no_verdict")
            table.tell(QM_ONLY, "system.fault", verb=self.play.verb, problem=self.fault)

    def _with_then(self, outcome: RollOutcome, roll: Roll) -> Values:
        play, values = self.play, dict(self.play.with_the_dice(roll))
        if outcome.then:
            roll_with = again(parse(filled_from(outcome.then, values))[0], play.then_thrown)
            self.then.append(self.table.throw(roll_with, self.audience))
            values["then"] = self.then[0].total
        return values

    def apply(self, effects: dict[str, int]) -> None:
        """Apply effects to the sheet, allowing for what an earlier reading of these dice did."""
        added = self.play.added
        for name in {**added, **effects}:
            due = effects.get(name, 0) - added.get(name, 0)
            if due and self.sheet.field_of(name):
                self.changes.append(shift := self.sheet.add(name, due))
                added[name] = added.get(name, 0) + shift.by


def amounts_of(formulas: dict[str, str], values: Values, picked: list[str]) -> dict[str, int]:
    """A `cost` or an `add`, worked out. `it` stands for the value that was picked."""
    return {picked[0] if n == "it" else n: formula(text)(values) for n, text in formulas.items()}
