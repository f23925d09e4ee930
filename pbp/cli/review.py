"""pbp review"""

import click

from pbp.campaign.campaign import Campaign
from pbp.cli.terminal import open_campaign, say
from pbp.cli.verbs import obey
from pbp.refusal import Refusal
from pbp.reports.review import Matter, next_matter


@click.command()
def review() -> None:
    """Walk through everything that awaits you, each beside the post that raised it."""
    campaign = open_campaign()
    seen: set[str] = set()
    while True:
        with campaign.read() as tx:
            matter = next_matter(tx, seen)
        if not matter:
            say("That is everything." if seen else "Nothing awaits you.")
            return
        seen.add(matter.name)
        say(f"\n{'─' * 60}\n{matter.shown}\n")
        if not _settle(campaign, matter):
            return


def _settle(campaign: Campaign, matter: Matter) -> bool:
    """Ask the QM what to do about one matter, and do it. Returns False if they quit."""
    choices = {str(number): command for number, command in enumerate(matter.settled_by, start=1)}
    say("\n".join(f"  {key}  {command}" for key, command in choices.items()))
    say("  Add to a choice (“1 glory 2: well done”), or type any command. Enter skips; q quits.")
    while (answer := click.prompt("", default="", show_default=False, prompt_suffix="> ")) != "q":
        if not answer:
            return True
        chosen = answer[0] in choices and not answer[1:2].isalnum()
        try:
            obey(campaign, choices[answer[0]] + answer[1:] if chosen else answer)
        except Refusal as refusal:
            say(str(refusal))
        else:
            return True
    return False
