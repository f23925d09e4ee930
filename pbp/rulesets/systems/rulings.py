"""Reading a system's roll again: by the QM's ruling, or by an amendment that a player pays for."""

from typing import Annotated

from pbp.commands import rulings
from pbp.commands.attempts import by_hand
from pbp.commands.homebrew.formulas import formula
from pbp.commands.rulings import Nth, Ruling
from pbp.commands.undo import Past, undone
from pbp.dice.roll import Modifier, Roll
from pbp.game.audience import may_see
from pbp.game.ledger import Entry, Trail
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import Verb, verb
from pbp.refusal import Refusal
from pbp.rulesets.systems.definition import AmendmentRule
from pbp.rulesets.systems.picking import read_pick, value_of
from pbp.rulesets.systems.plays import Judging, Play, again, amounts_of
from pbp.rulesets.systems.rolling import own_verb, pay, tell_paid
from pbp.rulesets.systems.sheet import SystemSheet


@verb(by=Role.QM, public=True)
def rule(
    table: Table,
    number: Past,
    value: Annotated[str, Reads(lambda table, words: words, greedy=True)] = "",
    *,
    vs: int | None = None,
    mod: int | None = None,
    void: bool = False,
    roll: Nth = 1,
    reason: Text = "",
) -> None:
    """Change a past roll's value, difficulty or modifier, on the same dice, or void it.

    Name a value to roll that in place of the one picked. What the old outcome did to the sheet is
    put right. A pool that grows keeps its dice and gains new ones.

    [[rule 31 vs 10]] [[rule 31 mod -1: it was dark]] [[rule 31 void]]
    """
    ruling = Ruling.on(table, number, roll)
    play = Play.of(ruling.roll)
    if value and not (play and play.picked):
        raise Refusal(f"#{number.id} picked no value, so “{value}” does not belong there.")
    if not play:
        rulings.rule.run(table, number, vs=vs, mod=mod, void=void, roll=roll, reason=reason)
        return
    sheet = _roller(table, ruling)
    if void:
        _void(ruling, sheet, play, reason)
        return
    if value:
        play.picked, numbers = read_pick(table, sheet.system, play.rule, value), sheet.numbers()
        play.values["it"] = sum(value_of(sheet, play.rule, name, numbers) for name in play.picked)
        ruling.turn_to(" ".join(play.picked))
        if ruling.call and ruling.call.target is not None:
            play.vs = ruling.call.target
    if vs is not None:
        play.vs = vs
    if mod is not None or (mod := ruling.terms.get("mod")):
        play.mods = by_hand(table, mod)
    _read_again(ruling, sheet, play, reason)


def _void(ruling: Ruling, sheet: SystemSheet, play: Play, reason: str) -> None:
    """Void a roll, and take back its outcome even if later play keeps it from being undone."""
    table, before = ruling.table, sheet.dump()
    ruling.void(reason)
    if (sheet := _roller(table, ruling)).dump() == before:
        judging = Judging(table, sheet, play, ruling.audience)
        judging.apply({})
        judging.tell()


def amendment_verb(name: str, amendment: AmendmentRule) -> Verb:
    def run(table: Table, *, reason: Text = "") -> None:
        _amend(table, name, amendment, reason)

    return own_verb(name, run, amendment.help or "Change your latest roll.", public=True)


def _amend(table: Table, name: str, amendment: AmendmentRule, reason: str) -> None:
    sheet = table.actor(SystemSheet)
    ruling = Ruling.on(table, _latest_roll(table, sheet))
    play, was = Play.of(ruling.roll), ruling.roll
    assert play
    if not may_see(table.author, ruling.audience):
        raise Refusal("Only the QM saw your latest roll, so only the QM can change it.")
    if amendment.rolls is not None and play.verb not in amendment.rolls:
        raise Refusal(f"“{name}” cannot change a “{play.verb}”, which was your latest roll.")
    times = play.values.get(name, 0)
    table.limit(times < amendment.times, f"#{ruling.entry.id} has had “{name}” already.")
    values = {**dict.fromkeys(sheet.system.amendments, 0), **sheet.numbers()}
    values_now = {**values, **play.with_the_dice(was), "success": int(bool(was.success))}
    # Under a hidden target, a refusal would give the verdict away.
    if amendment.when and not was.hidden_target:
        allowed = bool(formula(amendment.when)(values_now))
        table.limit(allowed, f"The rules allow “{name}” only when {amendment.when}.")
    if amendment.bonus:
        bonus = formula(amendment.bonus)(values_now)
        play.bonuses.append(Modifier(value=-bonus if was.under else bonus, source=name))
    if amendment.reroll:
        _pick_up(play, was, amendment.reroll)
    play.values[name] = times + 1
    paid = pay(table, sheet, amounts_of(amendment.cost, values_now, []))
    ruling.kind = "system.amended"
    _read_again(ruling, sheet, play, reason)
    tell_paid(table, sheet, paid, ruling.audience)


def _pick_up(play: Play, roll: Roll, faces: bool | list[int]) -> None:
    places = [at for at, face in enumerate(roll.faces) if faces is True or face in (faces or ())]
    if not places:
        raise Refusal("None of those dice can be rolled again.")
    for at in places:
        play.thrown[at] = (play.thrown[at][0], 0)


def _latest_roll(table: Table, sheet: SystemSheet) -> Entry:
    taken_back = undone(table.state)
    for entry in table.history.entries_after(0, Trail(characters=[sheet.key])):
        stands = entry.character == sheet.key and not (entry.rerules or entry.id in taken_back)
        is_known = not entry.by_qm or any(may_see(table.author, n.audience) for n in entry.notes)
        if stands and is_known and any(map(Play.of, entry.rolls[:1])):
            return entry
    raise Refusal(f"{sheet.name} has made no roll to change.")


def _roller(table: Table, ruling: Ruling) -> SystemSheet:
    if not (sheet := table.state.get(SystemSheet, ruling.entry.character or "")):
        raise Refusal("The character who made that roll has been taken back.")
    return sheet


def _read_again(ruling: Ruling, sheet: SystemSheet, play: Play, reason: str) -> None:
    table, was = ruling.table, ruling.roll
    expression, fields = play.prepared()
    if not {len(dice.faces) for dice in expression.pools} & {sides for sides, _ in play.thrown}:
        dice = expression.notation
        raise Refusal(f"That would roll {dice}, which are other dice. Void it, and roll again.")
    hidden = ruling.call.hidden if ruling.call else was.hidden_target
    basis = {"verb": was.basis["verb"]}
    roll_with = again(expression, play.thrown)
    roll = table.throw(roll_with, ruling.audience, basis=basis, hidden_target=hidden, **fields)
    judging = Judging(table, sheet, play, ruling.audience)
    ruling.record(judging.judged(roll), reason)
    judging.tell()
