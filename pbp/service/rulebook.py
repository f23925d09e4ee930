"""A ruleset, with the verbs that all rulesets share and those that run the mail."""

from functools import cache

from pbp import rulesets
from pbp.commands import shared
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.service.host import mailroom, previews, roster, status

HOST_VERBS = verbs_in(status, previews, roster, mailroom)


@cache
def rulebook(name: str) -> Ruleset:
    return rulesets.load(name).including([*shared.VERBS, *HOST_VERBS], shared.AFTER_POST)
