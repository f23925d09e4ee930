"""A turn is one Main action and one Move, in either order. The Main may become a second Move."""

from pbp.commands.early import EarlyTurn, change_of_mind, hold_for_turn
from pbp.game.arguments import verb_of
from pbp.game.invocation import Invocation
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.battle.fight import Action, Fight, current_fight, is_fighting
from pbp.rulesets.bretwalda.hero import Hero

_SPENDS: dict[str, Action] = {
    "attack": "main",
    "act": "main",
    "check": "main",  # only Heal is ever spent or held
    "disengage": "main",
    "move": "move",
    "flee": "move",
    "done": "done",
}


def has_acted(spent: list[Action]) -> bool:
    """Whether the Main action is gone. If so, the turn ends with the post."""
    return "main" in spent or "done" in spent or spent.count("move") > 1


def why_not(spent: list[Action], action: Action | None) -> str | None:
    """What forbids this action now, if anything does. None stands for an On-Turn action."""
    if "done" in spent:
        return "has ended this turn"
    if action == "main" and has_acted(spent):
        return "has already used this turn's Main action"
    if action == "move" and "move" in spent and has_acted(spent):
        return "has no Move left this turn, and a Move cannot be split around the Main action"
    return None


def fighting(table: Table) -> tuple[Fight, Hero]:
    """The fight, and the character who acts in it."""
    fight, sheet = current_fight(table), table.actor(Hero)
    if sheet.key not in fight.fighters or fight.fighters[sheet.key].fled:
        raise Refusal(f"{sheet.name} is not in the fight. To enter it: [[join]].")
    return fight, sheet


def acts_now(table: Table, fight: Fight, sheet: Hero) -> bool:
    """Spend the running command's action and return True or, out of turn, hold it for later."""
    action = _SPENDS.get(table.entry.verb or "")
    table.limit(sheet.hp > 0, f"{sheet.name} is down.")
    if sheet.key in fight.up:
        problem = why_not(fight.spent(sheet.key), action)
        table.limit(not problem, f"{sheet.name} {problem}.")
        if action:
            fight.spend(sheet.key, action)
        # the QM's command for a foe replaces its standing order to attack
        fight.fighters[sheet.key].will_attack = False
        return True
    if table.overruling is not None:
        return True
    if action == "main":
        change_of_mind(table, sheet, lambda old: _spent_by(table, old) in ("main", "done"))
    if problem := why_not(planned(table, sheet), action):
        raise Refusal(
            f"In the turn that you posted early, {sheet.name} {problem}. "
            "To plan it afresh, first send [[withdraw]]."
        )
    hold_for_turn(table, sheet)
    return False


def binds_now(table: Table, sheet: Hero, *, called: bool) -> bool:
    """Whether a wound is bound now. In a fight it takes a Main action, unless the QM called it."""
    if not is_fighting(table, sheet):
        return True
    fight = current_fight(table)
    has_main = sheet.key in fight.up and not has_acted(fight.spent(sheet.key))
    if fight.fighters[sheet.key].fled or (called and not has_main):
        return True
    return acts_now(table, fight, sheet)


def planned(table: Table, sheet: Hero) -> list[Action]:
    early = table.state.get(EarlyTurn, sheet.key)
    actions = (_spent_by(table, held.command) for held in early.held) if early else ()
    return list(filter(None, actions))


def _spent_by(table: Table, command: Invocation) -> Action | None:
    return _SPENDS.get(verb_of(table.ruleset, command).name)
