"""Named plans: one voter spells a plan out, and others vote for it by name."""

import re
from dataclasses import dataclass

from pbp.commands.votes.choices import Choice, wording
from pbp.commands.votes.voters import Voter
from pbp.regex import Regex

_PLAN = Regex(r"(?P<proposed>(?:base|proposed) )?plan(?P<colon> ?: ?| )(?P<name>.+)", re.I)


@dataclass
class Plan:
    author: Voter
    choice: Choice


def plan_name(choice: Choice) -> str | None:
    found = _PLAN.fullmatch(choice.words)
    return found["name"] if found else None


class Plans:
    """Reads a ballot's posts in the order in which they were written."""

    def __init__(self) -> None:
        self._plans: dict[str, Plan] = {}
        self._mentioned: set[str] = set()

    def read(self, voter: Voter, choices: list[Choice]) -> list[Choice]:
        """Learn a post's plans, and return its votes with each plan left as a bare name."""
        votes = []
        for choice in self._gathered(voter, choices):
            if not (found := _PLAN.fullmatch(choice.words)):
                votes.append(choice)
                continue
            name = wording(found["name"])
            self._mentioned.add(name)
            choice = choice.but(words=f"Plan {found['name']}")
            plan = self._plans.get(name)
            if choice.details and (not plan or plan.author is voter):
                plan = self._plans[name] = Plan(voter, choice)
            if plan and _steps(choice) == _steps(plan.choice):
                choice = choice.but(details=[], depths=[])
            if not found["proposed"]:
                votes.append(choice)
        return votes

    def called(self, name: str) -> Choice | None:
        """The plan of this name, as its author last wrote it."""
        plan = self._plans.get(wording(name))
        return plan.choice if plan else None

    def _gathered(self, voter: Voter, choices: list[Choice]) -> list[Choice]:
        """Gather the lines under a new plan's name into its steps, even if they have no dashes."""
        first, *rest = choices
        found = _PLAN.fullmatch(first.words)
        if not found or first.details or not rest or any(map(plan_name, rest)):
            return choices
        name = wording(found["name"])
        is_title = ":" in found["colon"] or not found["name"][0].islower()  # not “plan an ambush”
        plan = self._plans.get(name)
        is_known = plan.author is not voter if plan else name in self._mentioned
        if not is_title or is_known or any(each.marker != first.marker for each in rest):
            return choices
        steps = [
            step
            for choice in rest
            for step in ((1, choice.title), *((depth + 1, text) for depth, text in choice.steps))
        ]
        return [first.but(depths=[depth for depth, _ in steps], details=[t for _, t in steps])]


def _steps(choice: Choice) -> list[str]:
    return [wording(step) for step in choice.details]
