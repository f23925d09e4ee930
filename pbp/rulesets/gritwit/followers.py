"""Followers, and their morale."""

from pbp.commands.attempts import Attempt
from pbp.commands.calls.call import Call
from pbp.game.names import find, fold, matching
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.gritwit.checks import Bonus, Trial, edge_of, roll_under
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer


@verb(roll=True)
def morale(
    table: Table,
    follower: str = "",
    *,
    adv: bool = False,
    dis: bool = False,
    mod: Bonus = 0,
    label: Text = "",
) -> None:
    """See whether your followers hold, or one of them: a check on your CHA.

    It is their check and not yours, so your load does not hinder it.

    [[morale]] [[morale Tam dis: the dead are walking]]
    """
    attempt = _attempt(table, follower)
    leader, follower = attempt.sheet, follower or attempt.terms.get("follower", "")
    who = _follower(leader, follower) if follower else ""
    table.rely_on(leader, "attributes", "cha")
    roll_under(
        attempt,
        Trial("morale", leader.key, "cha", ", ".join(filter(None, [who, label]))),
        sides=table.rules(GritWitHouse).check_die,
        target=leader.attributes["cha"],
        edge=edge_of(attempt, adv=adv, dis=dis),
        mod=mod,
    )


def _attempt(table: Table, follower: str) -> Attempt[Adventurer]:
    """Begin a morale roll that answers any call on the same followers, however they are named."""
    attempt = Attempt.of(table, Adventurer, follower)
    if attempt.call:
        return attempt
    leader = attempt.sheet
    for call in table.state.read_all(Call).values():
        ask = call.asked.get(leader.key)
        if ask and ask.verb == "morale" and _overlap(leader, ask.topic, follower):
            called = Attempt.of(table, Adventurer, ask.topic)
            if called.call:
                return called
    return attempt


def _overlap(leader: Adventurer, one: str, another: str) -> bool:
    """Whether two names mean the same followers. An empty name means all of them."""
    named = [(name, name) for name in leader.followers]
    return not (one and another) or matching(one, named) == matching(another, named)


@verb(aliases=("hire",))
def follower_add(table: Table, name: str, *, reason: Text = "") -> None:
    """Take on a follower.

    [[follower add Tam: he carries the lantern]]
    """
    leader = table.actor(Adventurer)
    if fold(name) in map(fold, leader.followers):
        raise Refusal(f"{name} already follows {leader.name}.")
    leader.followers.append(name)
    table.tell(leader.audience, "gritwit.followed", sheet=leader, name=name, reason=reason)


@verb()
def follower_remove(table: Table, name: str, *, reason: Text = "") -> None:
    """Part with a follower.

    [[follower remove Tam: he ran]]
    """
    leader = table.actor(Adventurer)
    name = _follower(leader, name)
    leader.followers.remove(name)
    table.tell(leader.audience, "gritwit.parted", sheet=leader, name=name, reason=reason)


def _follower(leader: Adventurer, typed: str) -> str:
    return find(f"follower of {leader.name}", typed, [(name, name) for name in leader.followers])
