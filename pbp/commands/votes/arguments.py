"""Reading the words of a voting command: a ballot's number, a deadline or a forum post."""

import re
from datetime import datetime
from typing import Annotated

from pbp.commands.pace.schedules import no_such_time, when_meant
from pbp.commands.pace.times import When
from pbp.commands.votes.ballots import Ballot, ForumUpdate, ThreadPost, latest_ballot, open_ballots
from pbp.game.grammar import split_free_text
from pbp.game.names import fold
from pbp.game.table import Table
from pbp.game.values import Reads
from pbp.refusal import Refusal


def numbered(table: Table, number: int | None = None) -> Ballot:
    """Return the ballot with this number. By default it is the latest open one, or the latest."""
    key = str(number) if number else next((b.key for b in open_ballots(table.state)[::-1]), None)
    ballot = table.state.get(Ballot, key) if key else latest_ballot(table.state)
    if not ballot and number:
        raise Refusal(f"#{number} is not a ballot. Leave out the number for the latest one.")
    if not ballot:
        raise Refusal("There has been no ballot yet. The QM opens one with “ballot: QUESTION”.")
    return ballot


def only_open(table: Table, number: int | None) -> Ballot:
    if not number and (several := open_ballots(table.state))[1:]:
        listed = ", ".join(f"#{ballot.key} “{ballot.question}”" for ballot in several)
        raise Refusal(f"Several ballots are open: {listed}. Give the number of one.")
    if (ballot := numbered(table, number)).closed:
        raise Refusal(f"{'' if number else 'No ballot is open: '}#{ballot.key} has closed.")
    return ballot


def post_time(table: Table, word: str) -> datetime:
    """Find an imported post by its number or its place in the thread, or the last threadmark."""
    if fold(word) == "threadmark":
        updates = table.state.read_all(ForumUpdate).values()
        if marked := [update.written for update in updates if update.is_threadmark]:
            return max(marked)
        raise Refusal("No threadmark has been imported. Give the post's number instead.")
    if not re.fullmatch(r"#?\d[\d,]{0,14}", word):
        raise Refusal(f"“{word}” should be a forum post's number, or “threadmark”.")
    number, posts = int(re.sub(r"\D", "", word)), table.state.under(ThreadPost, "")
    by_number = [post.written for post in posts if post.number == number]
    by_place = [post.written for post in posts if post.position == number]
    if not (found := (by_place if word.startswith("#") else by_number) or by_number or by_place):
        raise Refusal(f"Post {word} has not been imported. Import its page first.")
    return max(found)


def _when(table: Table, words: str) -> When:
    if when := when_meant(table, words):
        return when
    if table.entry.verb == "ballot" and not split_free_text(table.entry.command or "")[1]:
        raise Refusal("The question goes after a colon, as in [[ballot: Ford or hill?]].")
    raise no_such_time(table, words)


def _number(table: Table, word: str) -> int:
    if not re.fullmatch(r"#?\d{1,12}", word):
        raise Refusal(f"“{word}” is not a ballot's number. An option's words go after a colon.")
    return int(word.removeprefix("#"))


Deadline = Annotated[When, Reads(_when, greedy=True)]
BallotNumber = Annotated[int, Reads(_number, one_word=True)]
PostTime = Annotated[datetime, Reads(post_time, one_word=True)]
