"""Casting a vote: by lines in a post's prose, or by command."""

from datetime import UTC, datetime
from typing import Annotated

from pbp.commands.pace.schedules import local
from pbp.commands.votes.ballots import (
    CASTS_KEPT,
    Ballot,
    Cast,
    ForumVote,
    ThreadPost,
    Vote,
    all_ballots,
    time_key,
    vote_key,
)
from pbp.commands.votes.choices import TICK, Choice, Miss, wording
from pbp.commands.votes.forum_names import linked, reader_key
from pbp.commands.votes.likeness import is_part_of, merge_suggestion, resembled
from pbp.commands.votes.periods import Period, Periods, meant_for
from pbp.commands.votes.tallying import is_abstention, unfit
from pbp.commands.votes.vote_lines import VoteLines, has_marker, read_votes
from pbp.commands.votes.voters import fault_of, name_meant, without_number
from pbp.game.audience import EVERYONE, with_qm
from pbp.game.members import Member
from pbp.game.names import fold, matching
from pbp.game.ruleset import Ruleset
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_REASON = Regex(r"(?is),? (?:because|since) .*|, (?:as|before|so|please)\b.*")
_LEAD_IN = Regex(r"(?i)^(?:(?:for|to|that we|we|should|#\d+(?= )|option(?= \d+$))(?: |$))+")


def votes_in(ruleset: Ruleset, prose: str, *, wrapped: bool = False) -> VoteLines:
    if not has_marker(prose):
        return VoteLines()
    headings = {fold(h) for name, others in ruleset.sections.items() for h in (name, *others)}
    return read_votes(prose, wrapped=wrapped, sheet_headings=headings)


@verb("vote", aside=True)
def vote_for(
    table: Table,
    option: Annotated[str, Reads(lambda table, words: words, greedy=True)] = "",
    *,
    words: Text = "",
) -> None:
    """Vote in the open ballot, as a line such as “[X] Take the ford” does.

    Enough of an offered option to tell it from the others will do, and so will its place in the
    list, unless an option has a number in it.

    [[vote hill]] [[vote: Wait for dawn, and then cross]]
    """
    if _is_a_qm(table):
        raise Refusal("The QM has no vote, but settles a tie with “tiebreak”.")
    if table.thread.is_private:
        raise Refusal(table.phrase("threads.vote_in_private", {}))
    typed = ": ".join(filter(None, [_LEAD_IN.sub("", option), words]))
    typed = _voter_followed(table, typed) or typed
    if not (choices := read_votes(typed).choices or read_votes(f"[X] {typed}").choices):
        raise Refusal("Say what you vote for, as in [[vote: Take the ford]].")
    periods = _periods_at(table)
    offered = [each for period in periods for each in period.offered]
    fitting = (
        {each.title: each for each in offered if is_part_of(words, each.words)}
        for words in (typed, _REASON.sub("", typed))
    )
    meant = next(filter(None, fitting), {})
    if not meant and offered and (place := typed.removeprefix("#")).isdigit():
        meant = {each.title: each for n, each in enumerate(offered, 1) if str(n) == place}
        said = (word for each in offered for word in fold(each.words).split())
        has_numbers = any(word in NUMBER_WORDS or word[0].isdigit() for word in said)
        if not meant or has_numbers or len(periods) > 1:
            raise Refusal(f"Vote in the option’s own words, as in [[vote: {offered[0].words}]].")
    _cast(table, VoteLines(list(meant.values()) if len(meant) == 1 else choices))


def _voter_followed(table: Table, typed: str) -> str | None:
    """Return the player whom `vote with Hild` follows, by their own name or their character's."""
    word, _, name = typed.partition(" ")
    named = [(member.name, member.name) for member in table.members()]
    named += [(hero.name, table.name_of(key)) for hero in table.heroes() for key in hero.players]
    found = matching(name, named) if word.lower() == "with" else []
    return found[0][1] if len({player for _, player in found}) == 1 else None


def cast_votes(table: Table) -> None:
    # A QM's lines are options, not votes. A forum post with none may be an edit that removed them.
    if _is_a_qm(table) or not (has_marker(table.prose) or table.source == "forum"):
        return
    table.entry.aside = True
    lines = votes_in(table.ruleset, table.prose, wrapped=table.source == "mail")
    if not table.thread.is_private:
        table.entry.verb = "vote" if lines.choices else None
        _cast(table, lines)
    elif lines.choices and _periods_at(table):
        table.reply("threads.vote_in_private")


def _is_a_qm(table: Table) -> bool:
    """Whether the author is a QM. The roster is asked, as a QM's forum post has a player's role."""
    member = table.state.read_all(Member).get(table.author.key)
    return bool(member and member.is_qm)


def _written(table: Table) -> datetime:
    return (table.written or table.now).astimezone(UTC)


def _periods_at(table: Table) -> list[Period]:
    """The periods of the ballots that were taking votes when the post was written."""
    written, periods = _written(table), Periods(table.state)
    ballots = (ballot for ballot in all_ballots(table.state) if not ballot.is_late(written))
    return [periods.of(each) for each in ballots if not each.since or written >= each.since]


def _cast(table: Table, lines: VoteLines) -> None:
    if table.source == "forum":
        _keep_for_the_count(table, lines)
    elif periods := _periods_at(table):
        _cast_in(table, periods, lines)
    elif any(choice.marker == TICK for choice in lines.choices):
        ballots = all_ballots(table.state)
        if ballots and (ended := ballots[-1].ended) and ballots[-1].is_late(_written(table)):
            when = local(table, table.author, ended)
            table.tell(
                with_qm(table.author.key), "ballots.too_late", ballot=ballots[-1], ended=when
            )
            if not ballots[-1].closed:  # the tally lists it, and a later deadline would take it
                _keep(table, ballots[-1], lines.choices, [])
        else:
            table.reply("ballots.none_open")


def _keep_for_the_count(table: Table, lines: VoteLines) -> None:
    written, author = _written(table), table.author
    key = f"{time_key(written)} {author.key}"
    vote, post = table.state.get(ForumVote, key), table.state.get(ThreadPost, time_key(written))
    cast = Cast(written=written, choices=lines.choices, misses=lines.misses, post=table.post)
    cast.edited = post.edited if post else None
    if vote and vote.casts[-1].post == table.post:
        cast.choices[:0] = vote.casts.pop().choices
    if vote or cast.choices or cast.misses or cast.edited:
        vote = vote or table.state.put(ForumVote(key=key, voter=author.key, name=author.name))
        vote.number = post.number if post else None
        vote.casts = [*vote.casts[: CASTS_KEPT - 1], cast]
    if lines.choices:
        votes = [_described(choice) for choice in lines.choices]
        table.tell(with_qm(author.key), "ballots.on_the_forum", who=author.name, votes=votes)


def _cast_in(table: Table, periods: list[Period], lines: VoteLines) -> None:
    names = {wording(member.name) for member in table.members()}
    homes = [(choice, meant_for(choice, periods)) for choice in lines.choices]
    lost = [c for c, home in homes if not home and wording(c.words) not in names]
    misses = [*lines.misses, *(Miss(line=each.title, reason="which_ballot") for each in lost)]
    for period in periods:
        own = [c for c, home in homes if home is period or not (home or c in lost)]
        own = [without_number(choice, period) for choice in own]
        if not own and not misses:
            continue
        vote = _keep(table, period.ballot, own, misses)
        fault = fault_of(period, [table.author.name, *table.author.forum_names], _written(table))
        reasons = [(choice, fault or unfit(choice.marker, period.ballot)) for choice in own]
        if counted := [choice for choice, reason in reasons if not reason]:
            _confirm(table, period, counted, vote)
        if refused := [(choice.title, reason) for choice, reason in reasons if reason]:
            table.reply("ballots.missed", lines=refused)
    meant_to_be_left = ("quoted", "struck", "empty_box") if lines.choices else ()
    told = [miss for miss in misses if miss.reason not in meant_to_be_left]
    if told:
        table.reply("ballots.missed", lines=[(miss.line, miss.reason) for miss in told])


def _keep(table: Table, ballot: Ballot, choices: list[Choice], misses: list[Miss]) -> Vote:
    author, key = table.author, vote_key(ballot, table.author.key)
    vote = table.state.get(Vote, key) or Vote(key=key, voter=author.key, name=author.name)
    vote.add(Cast(written=_written(table), choices=choices, misses=misses, post=table.post))
    return table.state.put(vote)


def _confirm(table: Table, period: Period, choices: list[Choice], vote: Vote) -> None:
    ballot, casts = period.ballot, [cast for cast in vote.casts if cast.choices]
    stands = casts[-1].post == table.post
    if stands and all(is_abstention(choice, period) for choice in choices):
        table.tell(EVERYONE, "ballots.abstained", who=table.author.name, ballot=ballot)
        return
    leaders = [_leader(table, period, choice) for choice in choices]
    table.tell(
        EVERYONE,
        "ballots.counted" if stands else "ballots.superseded",
        who=table.author.name,
        ballot=ballot,
        votes=[(*_described(c), leader) for c, leader in zip(choices, leaders, strict=True)],
        replaces=len(casts) > 1,
    )
    merged = {key.split("\n")[1] for key in ballot.merged}
    for choice, leader in zip(choices, leaders, strict=True):
        like = None if wording(choice.words) in merged else resembled(choice, period.offered)
        if stands and like and not leader:
            table.tell(
                with_qm(table.author.key),
                "ballots.counted_apart",
                offered=like,
                write_in=choice,
                merge=merge_suggestion(ballot.key, choice, like),
            )


def _described(choice: Choice) -> tuple[str, str]:
    """A line's task, and its words after any rank or score."""
    return choice.task, f"{choice.marker} {choice.label}".strip()


def _leader(table: Table, period: Period, choice: Choice) -> str | None:
    """The voter whom a line names, found without counting the whole ballot."""
    if choice.details or not (name := name_meant(period, choice.words)):
        return None
    keys = [member.key for member in table.members() if wording(member.name) == name]
    if member := linked(table.members()).get(reader_key(choice.words.removeprefix("@"))):
        keys.append(member.key)
    for key in keys:
        if key != table.author.key and (
            vote := table.state.get(Vote, vote_key(period.ballot, key))
        ):
            return vote.name
    return None
