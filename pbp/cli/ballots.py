"""pbp tally"""

from typing import Any

import click

from pbp.cli.terminal import json_option, open_campaign, print_json, say
from pbp.commands.votes.balloting import merges_for, numbered, tally_facts
from pbp.commands.votes.ballots import latest_ballot
from pbp.commands.votes.tallying import Option


@click.command()
@click.argument("number", type=click.IntRange(1), required=False)
@json_option
def tally(number: int | None, as_json: bool) -> None:
    """Count the open ballot, or else the last one. NUMBER picks an earlier one."""
    with open_campaign().read() as tx:
        table = tx.table()
        if as_json and not number and not latest_ballot(table.state):
            print_json([])
            return
        facts = tally_facts(table, numbered(table, number))
        if as_json:
            print_json([_as_json(option) for option in facts["tally"].options])
        else:
            say(tx.phrase("ballots.standing", most=None, **facts))
            if merges := merges_for(facts["tally"]):
                say(tx.phrase("ballots.lookalikes", merges=merges))


def _as_json(option: Option) -> dict[str, Any]:
    more = {"task": option.task, "plan": option.details}
    return {"option": option.title, "voters": option.voters} | {k: v for k, v in more.items() if v}
