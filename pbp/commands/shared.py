"""The verbs and hooks that every ruleset is given."""

from collections.abc import Iterable
from dataclasses import replace

from pbp.commands import (
    approvals,
    beliefs,
    characters,
    deeds,
    early,
    help,
    importing,
    meanings,
    phrasebook,
    revising,
    roll_remarks,
    rolls,
    rulings,
    scenes,
    talk,
    undo,
)
from pbp.commands.calls import opening
from pbp.commands.homebrew import macros, random_tables
from pbp.commands.notebook import clocks, loot, lore, party, voices, writing
from pbp.commands.pace import absence, orders, turns
from pbp.commands.votes import amending, balloting, casting, forum_names
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import Verb, verbs_in

VERBS = (
    *verbs_in(rolls, talk, scenes, revising, beliefs, characters, importing, early),
    *verbs_in(opening, approvals, rulings, undo, help, turns, orders, absence),
    *(replace(each, table_only=True) for each in verbs_in(balloting, amending, casting)),
    *verbs_in(forum_names),
    *verbs_in(lore, clocks, party, loot, writing, voices),
    *verbs_in(macros, random_tables),
)


def with_shared_verbs(ruleset: Ruleset, more: Iterable[Verb] = ()) -> Ruleset:
    whole = ruleset.including([*VERBS, *more], after_post=[casting.cast_votes])
    meant = (
        macros.saved_roll,
        macros.roll_to_save,
        meanings.called_rolls,
        help.term_asked_about,
        meanings.other_names,
        revising.players_undo,
        roll_remarks.roll_with_a_thing,
        roll_remarks.roll_with_its_target,
        *ruleset.meanings,
        random_tables.table_meant,
        meanings.last_resorts,
        help.term_alone,
        meanings.whisper_without_verb,
        deeds.plain_deed,
    )
    reread = {
        "give": meanings.gift_to_a_stranger,
        "describe": meanings.description_alone,
        "whisper": meanings.whisper_without_colon,
        "edit": revising.edit_without_colon,
        "retire": meanings.retire_by_name,
        "sheet": meanings.sheet_of_a_follower,
        "note": talk.note_with_a_title,
        "belief": meanings.belief_alone,
    }
    return replace(
        whole,
        meanings=meant,
        second_readings={**reread, **ruleset.second_readings},
        phrasebook=phrasebook.PHRASEBOOK,
        opens_thread=scenes.splits_the_party,
    )
