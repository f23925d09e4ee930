"""Our counts against votelib's, on random ballots."""

from collections import Counter
from random import Random

import pytest
from votelib.convert import ApprovalToSimpleVotes, RankedToCondorcetVotes
from votelib.evaluate.cardinal import ScoreVoting
from votelib.evaluate.condorcet import Schulze
from votelib.evaluate.core import Plurality
from votelib.evaluate.sequential import TransferableVoteSelector

from pbp.commands.votes.choices import TICK, Choice, Marker
from pbp.commands.votes.contests import Option, decide
from pbp.commands.votes.ranking import InstantRunoff
from pbp.commands.votes.voters import Voter

OPTIONS = "ABCDE"


def ours(method, ballots):
    markers, everyone = {}, {Voter(str(n), None): ballot for n, ballot in enumerate(ballots)}
    for name in OPTIONS:
        marked = {voter: ballot[name] for voter, ballot in everyone.items() if name in ballot}
        voters = [voter.name for voter, marker in marked.items() if marker.is_support]
        markers[Option(name, Choice(words=name), "", name, [], voters)] = marked
    return decide(markers, method, favoured=())


def elections():
    for random in map(Random, range(150)):
        yield random, [tuple(random.sample(OPTIONS, random.randint(1, 5))) for _ in range(41)]


def ranked(orders):
    return [{name: Marker(rank=rank) for rank, name in enumerate(order, 1)} for order in orders]


def winners(contest):
    return {option.key for option in contest.winners}


def test_instant_runoff():
    compared = 0
    for _, orders in elections():
        contest = ours("ranked", ranked(orders))
        lowest = [sorted(votes for _, votes in each.votes)[:2] for each in contest.rounds]
        if all(len(set(pair)) == len(pair) for pair in lowest):  # votelib has no rule for a tie
            selector = TransferableVoteSelector(quota_function=None)
            assert winners(contest) == set(selector.evaluate(Counter(orders), 1))
            compared += 1
    assert compared > 60


def test_schulze():
    same = 0
    for _, orders in elections():
        (theirs,) = Schulze().evaluate(RankedToCondorcetVotes().convert(Counter(orders)), 1)
        undefeated = winners(ours("schulze", ranked(orders)))
        assert set(theirs) <= undefeated  # votelib breaks some ties by counting victories
        same += set(theirs) == undefeated
    assert same > 120


def test_scores():
    for random, orders in list(elections())[:30]:
        scores = [{name: random.randint(0, 100) for name in order} for order in orders]
        (theirs,) = ScoreVoting("sum").evaluate(Counter(frozenset(s.items()) for s in scores), 1)
        ballots = [{name: Marker(score=score) for name, score in s.items()} for s in scores]
        assert winners(ours("scored", ballots)) == set(theirs)


def test_approval():
    for _, orders in elections():
        approvals = ApprovalToSimpleVotes().convert(Counter(map(frozenset, orders)))
        (theirs,) = Plurality().evaluate(approvals, 1)
        assert winners(ours("approval", [dict.fromkeys(o, TICK) for o in orders])) == set(theirs)


def test_approval_less_disapproval():
    for random, orders in list(elections())[:30]:
        signs = [{name: random.choice([1, -1]) for name in order} for order in orders]
        (theirs,) = ScoreVoting("sum").evaluate(Counter(frozenset(s.items()) for s in signs), 1)
        ballots = [{name: Marker(against=sign < 0) for name, sign in s.items()} for s in signs]
        assert winners(ours("approval", ballots)) == set(theirs)


@pytest.mark.parametrize(
    ("orders", "meant"),
    [
        (["A"] * 3 + ["BC"] * 2 + ["CB"] * 2, "BC"),
        (["A"] * 3 + ["BA"] * 2 + ["CA"] * 2, "A"),
        (["A", "B"], "AB"),
    ],
)
def test_a_tie_for_last_place_is_a_tie_only_if_it_decides_the_winner(orders, meant):
    assert winners(ours("ranked", ranked(orders))) == set(meant)


def test_many_write_ins_that_tie_for_last_are_dropped_together():
    lone = [f"idea {n}" for n in range(40)]
    rankings = [{"A": 1}] * 9 + [{"B": 1}] * 8 + [{idea: 1, "B": 2} for idea in lone]
    runoff = InstantRunoff(["A", "B", *lone], rankings)
    assert (runoff.winners, len(runoff.rounds("B"))) == ({"B"}, 2)
