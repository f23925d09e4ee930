"""Beginning a Fight or a Parley, joining it and ending it."""

from pbp.commands.early import drop_all_held
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.members import Role
from pbp.game.names import find, matching
from pbp.game.table import Table
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import points
from pbp.rulesets.bands import numbered
from pbp.rulesets.gritwit.checks import Edge, Trial, check_ready
from pbp.rulesets.gritwit.conflict import Combatant, Conflict, ConflictForm, Fray, Wave
from pbp.rulesets.gritwit.foes import Band, Bands, one_kind
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer

MAX_FOES = 40


@verb(by=Role.QM, public=True, clause=one_kind)
def fight(
    table: Table,
    foes: Bands,
    *,
    only: Characters | None = None,
    auto: bool = False,
    reason: Text = "",
) -> None:
    """Begin a Fight, or bring more foes into it. Everyone's Grit and place are rolled at once.

    After a foe's name may come its grit, wounds, score (the check to hit) and harm, which players
    are never shown. An NPC's name brings its sheet. “only” names the heroes, if not all are there.
    With “auto” the foes attack by themselves whenever their turn comes.

    [[fight 3 wolves]] [[fight ogre grit 3d6 wounds 2 score 13 harm 1d10, 2 goblins auto]]
    """
    _muster(table, "fight", foes, only, auto=auto, reason=reason)


@verb(by=Role.QM, public=True, clause=one_kind)
def parley(
    table: Table,
    foes: Bands,
    *,
    only: Characters | None = None,
    auto: bool = False,
    reason: Text = "",
) -> None:
    """Begin a Parley, or bring more opponents into it. It is a Fight, with Wit and Concessions.

    [[parley toll-keeper wit 2d6 concessions 2 score 12: who pays for the bridge?]]
    """
    _muster(table, "parley", foes, only, auto=auto, reason=reason)


def _muster(
    table: Table,
    form: ConflictForm,
    bands: list[Band],
    only: Characters | None,
    *,
    auto: bool,
    reason: str,
) -> None:
    fray, heroes = Fray.latest(table), only or []
    fresh = not fray or fray.over
    if not fray or fresh:
        fray = Fray(
            table, table.state.put(Conflict(key=table.thread.key, number=table.entry.id, form=form))
        )
        heroes = heroes or table.party()
        drop_all_held(table)
    if fray.conflict.form != form:
        raise Refusal(f"A {fray.title} is going on. Close it first, with [[end]].")
    if fresh and not heroes:
        raise Refusal("There are no characters in the party yet.")
    joining = [_fit_to_join(fray, table.sheet(hero.key, Adventurer)) for hero in heroes]
    if sum(each.size for each in bands) + len(fray.standing(foes=True)) > MAX_FOES:
        raise Refusal(f"That is over {MAX_FOES} foes. Let one stand for a whole troop.")
    foes = _line_up(fray, bands, taken=[hero.name for hero in joining])

    fray.conflict.auto |= auto
    names = [foe.name for foe, _ in foes]
    table.tell(
        EVERYONE,
        "gritwit_conflict.begun",
        fray=fray.summary,
        foes=names,
        fresh=fresh,
        reason=reason,
    )
    for hero in joining:
        _bring_in(fray, hero)
    for foe, pool in foes:
        foe.pool, rolls = points(table, pool, QM_ONLY, fray.pool_name)
        fray.slot_in(foe)
        facts = fray.facts(foe=foe, sheet=fray.sheet(foe))
        table.tell(QM_ONLY, "gritwit_conflict.foe", rolls=rolls, **facts)
    if fresh:
        for one in fray.everyone:
            one.acted = 0


def _line_up(fray: Fray, bands: list[Band], taken: list[str]) -> list[tuple[Combatant, str]]:
    """Each foe, under a name of its own, and what to roll for its pool."""
    used = [*taken, *(one.name for one in fray.everyone)]
    foes: list[tuple[Combatant, str]] = []
    for kind in bands:
        figures = fray.house.foe.model_copy(update=kind.given)
        sheet = None if kind.given or kind.size > 1 else _npc_called(fray.table, kind.name)
        if sheet and (fray.playing(sheet.key) or any(f.character == sheet.key for f, _ in foes)):
            raise Refusal(f"{sheet.name} is already in the {fray.title}.")
        if sheet:
            fray.table.rely_on(sheet, "key")
        for name in numbered(kind.name, kind.size, used):
            used.append(name)
            # It goes by the name that the QM typed: the rest of an NPC's name may be a secret.
            foe = Combatant(name=name, place=Wave.FOES, pool=0)
            foe.character, foe.figures = (sheet.key, None) if sheet else (None, figures)
            foes.append((foe, _pool_dice(fray, sheet) if sheet else figures.pool))
    return foes


def _npc_called(table: Table, name: str) -> Adventurer | None:
    npcs = [s for s in table.nameable() if s.npc and s.status == "active"]
    named = [(each, npc.key) for npc in npcs for each in (npc.name, *npc.aliases)]
    return table.sheet(find("NPC", name, named), Adventurer) if matching(name, named) else None


def _pool_dice(fray: Fray, sheet: Adventurer) -> str:
    return f"{sheet.grit_dice if fray.fight else sheet.wit_dice}d6"


def _fit_to_join(fray: Fray, hero: Adventurer) -> Adventurer:
    if hero.npc or hero.status != "active":
        raise Refusal(f"{hero.name} is not one of the party. “assign” makes an NPC an ally.")
    fray.table.require_here(*hero.players)
    if (one := fray.playing(hero.key)) and not one.left:
        raise Refusal(f"{hero.name} is already in the {fray.title}.")
    fray.table.limit(fray.fight or not one, f"{hero.name} has conceded this Parley.")
    return check_ready(fray.table, hero)


def _bring_in(fray: Fray, hero: Adventurer) -> None:
    """Bring a hero into a conflict: roll their pool, and a check to go before or after the foes."""
    table, house = fray.table, fray.table.rules(GritWitHouse)
    if one := fray.playing(hero.key):
        one.left = False
        table.tell(EVERYONE, "gritwit_conflict.returned", **fray.facts(one=one))
        return
    attribute = house.fight_order if fray.fight else house.parley_order
    edge, keep = Edge().laden(hero, house), f"{fray.conflict.form}:{hero.key}"
    trial = Trial("order", hero.key, attribute).with_edge(table, edge)
    fields = trial.fields(table, hero.attributes[attribute])
    check = table.roll(edge.notation(house.check_die, house), EVERYONE, keep=keep, **fields)
    pool, rolls = points(table, _pool_dice(fray, hero), EVERYONE, fray.pool_name, f"{keep}:pool")
    place = Wave.BEFORE if check.success else Wave.AFTER
    one = Combatant(name=hero.name, character=hero.key, place=place, pool=pool)
    fray.slot_in(one)
    table.rely_on(hero, "key")
    facts = fray.facts(one=one)
    table.tell(
        EVERYONE, "gritwit_conflict.joined", rolls=[check, *rolls], category="caption", **facts
    )


@verb(public=True)
def join(table: Table) -> None:
    """Come late to a Fight or a Parley, or come back to a Fight that you fled.

    [[join]]
    """
    fray = Fray.going_on(table)
    _bring_in(fray, _fit_to_join(fray, table.actor(Adventurer)))


@verb(
    by=Role.QM,
    public=True,
    aliases=("end fight", "end parley", "fight end", "fight over", "parley end", "parley over"),
)
def end(table: Table, *, reason: Text = "") -> None:
    """End a Fight or a Parley early. It ends by itself when one side has no one left.

    [[end: the wolves slink away]]
    """
    fray = Fray.going_on(table)
    fray.conflict.ended = True
    table.tell(EVERYONE, "gritwit_conflict.ended", fray=fray.summary, reason=reason)
