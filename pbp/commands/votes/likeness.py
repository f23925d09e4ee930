"""Wordings that seem to mean one option. They are counted apart until the QM merges them."""

from collections.abc import Sequence
from difflib import get_close_matches

from pbp.commands.votes.choices import Choice, wording
from pbp.game.names import fold

_NEGATIONS = {"no", "not", "dont", "never", "without", "avoid"}


def is_part_of(short: str, long: str) -> bool:
    """Whether each word of `short` is in `long`, typos aside, and their negations agree."""
    few, many = (set(fold(words).split()) - {"the"} for words in (short, long))
    if not few or few & _NEGATIONS != many & _NEGATIONS:
        return False
    return all(
        word in many or (word.isalpha() and get_close_matches(word, many, cutoff=0.82))
        for word in few
    )


def resembled(choice: Choice, others: Sequence[Choice]) -> Choice | None:
    """Return the only other choice that this one resembles, unless it matches one exactly."""
    in_its_task = [each for each in others if wording(choice.task) in ("", wording(each.task))]
    if any(wording(other.words) == wording(choice.words) for other in in_its_task):
        return None
    alike = [
        other
        for other in in_its_task
        if is_part_of(choice.words, other.words) or is_part_of(other.words, choice.words)
    ]
    return alike[0] if len(alike) == 1 else None


def merge_suggestion(ballot: str, write_in: Choice, kept: Choice) -> str:
    """The command for the QM to type, if they agree that the two are one."""
    titles = (each.title.partition("|")[0] for each in (write_in, kept))
    return f"merge {ballot}: {' | '.join(titles)}"
