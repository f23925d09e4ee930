"""The verbs and hooks that every ruleset is given."""

from pbp.commands import (
    approvals,
    beliefs,
    characters,
    early,
    help,
    importing,
    rolls,
    rulings,
    talk,
    undo,
)
from pbp.commands.calls import opening
from pbp.commands.pace import absence, orders, turns
from pbp.commands.votes import amending, balloting, casting, forum_names
from pbp.game.verbs import verbs_in

VERBS = verbs_in(
    *(rolls, talk, beliefs, characters, importing, early, opening, approvals, rulings, undo, help),
    *(turns, orders, absence),
    *(balloting, amending, casting, forum_names),
)
AFTER_POST = (casting.cast_votes,)
