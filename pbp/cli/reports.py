"""pbp status and pbp log"""

from datetime import datetime
from itertools import islice

import click

from pbp.cli.terminal import as_option, json_option, open_campaign, print_json, say
from pbp.commands.undo import undone
from pbp.reports import log as ledger
from pbp.reports.status import status_facts

SHOWN = 50
_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@as_option
def status(name: str) -> None:
    """Show the mail's health, who owes a post, and what awaits you."""
    campaign = open_campaign()
    with campaign.read() as tx:
        kind, facts = status_facts(tx, tx.named(name))
        say(f"{campaign.settings.name}\n\n{tx.phrase(kind, **facts)}")


@click.command()
@as_option
@json_option
@click.option("--character", metavar="NAME", help="Only this character's.")
@click.option("--kind", metavar="KIND", help=f"{', '.join(ledger.KINDS)}, or a command's name.")
@click.option("--scene", metavar="TITLE", help="Part of a scene's title, or its number from 1.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="From this day.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="Up to the end of this day.")
@click.option("--search", metavar="WORDS", help="Only where all of these words are.")
@click.option(
    "--last",
    type=click.IntRange(0),
    help=f"The latest so many posts; 0 for all. [{SHOWN}; JSON: all]",
)
def log(
    name: str,
    as_json: bool,
    since: datetime | None,
    until: datetime | None,
    last: int | None,
    **filters: str | None,
) -> None:
    """Show the ledger, as the QM or as a player may see it."""
    campaign = open_campaign()
    query = ledger.Query(since=since and since.date(), until=until and until.date(), **filters)
    last = (0 if as_json else SHOWN) if last is None else last
    with campaign.read() as tx:
        found = ledger.search(tx, tx.named(name), query, newest_first=bool(last))
        posts = reversed(list(islice(found, last))) if last else found
        taken_back = undone(tx.state)
        if as_json:  # one post at a time, since holding years of them doubles the time
            print_json([e for post in posts for e in ledger.as_json(tx, post, taken_back)])
            return
        context = {"posts": list(posts), "undone": taken_back, "zone": campaign.settings.zone}
        say(campaign.templates.render("shell/log.txt", more=any(found), **context).strip())
