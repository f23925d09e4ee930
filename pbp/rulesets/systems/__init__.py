"""A QM's own game, from the text of one TOML file."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from pbp.game.house import House
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.refusal import Refusal
from pbp.rulesets.systems import carrying, characters, checking, fights, marking, reading, rulings
from pbp.rulesets.systems.meanings import Meanings
from pbp.rulesets.systems.reviewing import review
from pbp.rulesets.systems.rolling import roll_verb
from pbp.rulesets.systems.sheet import SystemSheet

VERBS = verbs_in(characters, marking, carrying, fights, rulings)


def ruleset_of(text: str, commands: Collection[str]) -> Ruleset:
    """Build a ruleset from a system's file. `commands` are the verbs that every game has."""
    system = checking.read_system(text)
    checking.check(system, [*commands, *(name for v in VERBS for name in (v.name, *v.aliases))])

    class OwnSheet(SystemSheet):
        pass

    OwnSheet.system, OwnSheet.working_order = system, checking.working_order(system)
    rolls = {name: roll_verb(system, name, rule) for name, rule in system.rolls.items()}
    return Ruleset(
        name="system",
        title=system.name,
        sheet=OwnSheet,
        house=House,
        read_sheet=lambda typed, house: reading.read_sheet(OwnSheet, typed),
        sections=reading.sections_of(system),
        verbs=(
            *rolls.values(),
            *(rulings.amendment_verb(name, each) for name, each in system.amendments.items()),
            *VERBS,
        ),
        tables=checking.tables_of(system),
        meanings=(Meanings(system, rolls),),
        pocket=carrying.pocket,
        owed_by=fights.owed_by,
        turn_order=fights.SimpleOrder.of,
        after_post=(fights.move_the_fight_on,),
        review=partial(review, OwnSheet),
    )


def with_tables(rulebook: Ruleset, text: str) -> Ruleset:
    """Add a file's random tables to a built-in rulebook. The file may hold nothing else."""
    system = checking.read_system(text, name=rulebook.title)
    if others := sorted(system.model_fields_set - {"name", "tables"}):
        raise Refusal(
            f"{rulebook.title} has its own rules. Take out “{others[0]}”: keep only tables."
        )
    return replace(rulebook, tables=checking.tables_of(system))
