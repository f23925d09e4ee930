"""Where pbp is put together: a campaign is opened with every verb and every channel."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pbp import rulesets
from pbp.admin import held_mail, members
from pbp.campaign import creating, opening, settings
from pbp.campaign.campaign import Campaign, Channel, Clock, now
from pbp.commands import shared
from pbp.email.lists.bulletins import deliver_to_list
from pbp.email.outbound.channel import deliver_by_mail
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.posting import drafts, previews
from pbp.reports import lookups, maps, status
from pbp.schedule import timed_drafts
from pbp.schedule.digest.nightly import rewrite_unsent_digests

CHANNELS: list[Channel] = [deliver_by_mail, deliver_to_list, rewrite_unsent_digests]
"""Each is handed every notification. A new channel needs only a place here."""

CAMPAIGN_VERBS = tuple(
    replace(verb, reaches_outside=True)
    for verb in verbs_in(status, lookups, maps, previews, drafts, timed_drafts, members, held_mail)
)
"""The verbs that need the database or the mail, and so cannot live with the game."""


@cache
def rulebook(name: str) -> Ruleset:
    """A ruleset, with the verbs that every game has."""
    return shared.with_shared_verbs(rulesets.load(name), CAMPAIGN_VERBS)


def open_campaign(folder: Path, clock: Clock = now) -> Campaign:
    chosen = settings.load(folder)
    return opening.open_folder(folder, chosen, rulebook(chosen.rules), CHANNELS, clock)


def create_campaign(folder: Path, clock: Clock = now, /, **written: Any) -> Campaign:
    """`written` has the settings, as campaign.toml would."""
    with creating.new_folder(folder, written):
        return open_campaign(folder, clock)
