"""pbp tally"""

from typing import Any, get_args

import click

from pbp.cli.terminal import json_option, open_campaign, print_json, say
from pbp.commands.votes.arguments import post_time
from pbp.commands.votes.balloting import asked_for
from pbp.commands.votes.ballots import Grouping, latest_ballot
from pbp.commands.votes.contests import Option
from pbp.commands.votes.results import merges_for, tally_facts
from pbp.commands.votes.tallying import Tally
from pbp.forum.links import is_url, read_link


@click.command()
@click.argument("number", type=click.IntRange(1), required=False)
@click.option(
    "--from",
    "first",
    metavar="POST",
    help="Count from this forum post: its number, its address, or “threadmark” for the last one.",
)
@click.option(
    "--by",
    type=click.Choice(get_args(Grouping), case_sensitive=False),
    help="What makes one option: a line with any sub-votes beneath it (nested), every line, "
    "a line with exactly the same sub-votes (block), or a whole post.",
)
@json_option
def tally(number: int | None, first: str | None, by: Grouping | None, as_json: bool) -> None:
    """Count the open ballots, or else the last one. NUMBER picks an earlier one.

    --from and --by change only this count. “pbp recount” changes the ballot itself.
    """
    with open_campaign().read() as tx:
        table = tx.table()
        if as_json and not number and not latest_ballot(table.state):
            print_json([])
            return
        ballots = asked_for(table, number)
        if first:
            start = post_time(
                table, str(read_link(first).post or first) if is_url(first) else first
            )
            ballots = [ballot.model_copy(update={"start": start}) for ballot in ballots]
        counts = [tally_facts(table, ballot, by) for ballot in ballots]
        if as_json:
            tallies: list[Tally] = [facts["tally"] for facts in counts]
            print_json([_as_json(o, t, bool(counts[1:])) for t in tallies for o in t.options])
        for facts in counts:
            if not as_json:
                say(tx.phrase("ballots.standing", most=None, **facts))
                if merges := merges_for(facts["tally"]):
                    say(tx.phrase("ballots.lookalikes", merges=merges))
            elif uncounted := facts["tally"].uncounted:
                click.echo(tx.phrase("ballots.uncounted", votes=uncounted, most=None), err=True)


def _as_json(option: Option, count: Tally, is_one_of_several: bool) -> dict[str, Any]:
    is_only_the_plan = [sub.label for sub in option.sub_votes] == option.details
    more = {
        "task": option.task or None,
        "plan": option.details or None,
        "sub_votes": None if is_only_the_plan else option.sub_votes or None,
        "points": None if count.ballot.method == "plain" else option.points,
        "ballot": int(count.ballot.key) if is_one_of_several else None,
    }
    given = {name: value for name, value in more.items() if value is not None}
    return {"option": option.title, "voters": option.voters, **given}
