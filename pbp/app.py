"""Where pbp is put together: a campaign is opened with every verb and every channel."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pbp import rulesets
from pbp.admin import held_mail, members
from pbp.campaign import opening, rules_file, settings
from pbp.campaign.campaign import Campaign, Channel, Clock, now
from pbp.commands import shared
from pbp.email.lists.bulletins import deliver_to_list
from pbp.email.outbound.channel import deliver_by_mail
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.posting import drafts, previews
from pbp.reports import lookups, maps, status
from pbp.schedule import timed_drafts
from pbp.schedule.digest.channel import rewrite_unsent_digests

CHANNELS: list[Channel] = [deliver_by_mail, deliver_to_list, rewrite_unsent_digests]
"""The channels, each of which is handed every notification. A new one need only be added here."""

CAMPAIGN_VERBS = tuple(
    replace(verb, reaches_outside=True)
    for verb in verbs_in(status, lookups, maps, previews, drafts, timed_drafts, members, held_mail)
)
"""The verbs that need the database or the mail, and so cannot live with the game."""


@lru_cache(maxsize=256)
def rulebook(name: str, text: str | None = None, /, *, in_play: bool = False) -> Ruleset:
    """A ruleset, with the verbs that every game has. `text` is that of a campaign's own file.

    A file that is `in_play` keeps a roll whose name an upgrade has since given to a verb.
    """
    if text is None and name in rulesets.READY:
        text = rules_file.read(rules_file.shipped(name))
    taken = () if in_play else (*shared.VERBS, *CAMPAIGN_VERBS)
    commands = [spoken for verb in taken for spoken in (verb.name, *verb.aliases)]
    return shared.with_shared_verbs(rulesets.load(name, text, commands), CAMPAIGN_VERBS)


def ruleset_in(folder: Path) -> Ruleset:
    return rules_file.load(folder, settings.load(folder).rules, rulebook).ruleset


def open_campaign(folder: Path, clock: Clock = now) -> Campaign:
    chosen = settings.load(folder)
    rules = rules_file.load(folder, chosen.rules, rulebook)
    campaign = opening.open_folder(folder, chosen, rules.ruleset, CHANNELS, clock)
    rules_file.take_up(campaign, rules)
    return campaign


def create_campaign(folder: Path, clock: Clock = now, /, **written: Any) -> Campaign:
    """Create and open a campaign.

    `written` has its settings, where `rules` may be a file's path.
    """
    from pbp.campaign.creating import new_folder  # slow to load, for its TOML writer

    with new_folder(folder, written):
        rules_file.copy_in(folder, written["rules"], rulebook)
        return open_campaign(folder, clock)
