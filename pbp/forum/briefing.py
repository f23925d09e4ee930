"""What the QM's digest says about the forum: the running count, and the text to paste back."""

from pbp.campaign.campaign import Transaction
from pbp.commands.votes.ballots import open_ballots
from pbp.commands.votes.results import tally_facts
from pbp.forum import exporting
from pbp.forum.bookmark import ENGINE, bookmark


def briefing(tx: Transaction, after: int) -> list[str]:
    """Return the digest's passages about the forum, for the posts since number `after`."""
    if not (tx.settings.forum.thread or tx.facts[ENGINE]):
        return []
    problem, ballots, table = bookmark(tx).problem, open_ballots(tx.state), tx.table()
    passages = [tx.phrase("forum.unreachable", reason=problem)] if problem else []
    passages += [tx.phrase("ballots.standing", **tally_facts(table, each)) for each in ballots]
    to_paste = [exporting.unexported_results(tx, after), exporting.tally(tx) if ballots else ""]
    if any(to_paste):
        passages += [tx.phrase("forum.to_paste"), *filter(None, to_paste)]
    return passages
