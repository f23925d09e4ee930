"""Finding commands by what they do, for someone who does not know their names."""

from collections import Counter

from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import Verb

MOST_OFFERED = 3

_COMMON = (
    "the and you your for with that this from into what have has not any all one are can how "
    "out its who them they now get see new set off"
)


def related(ruleset: Ruleset, words: str, role: Role, *, least: int = 1) -> list[Verb]:
    """Return the few verbs whose names, other wordings or help best match these words.

    A word in a verb's summary scores 1, in a wording 2 and in its name 3. `least` is the pass mark.
    """
    typed = fold(words[:200]).split()
    wanted, scores = gist(" ".join(typed)), Counter[str]()
    for verb in ruleset.verbs:
        scores[verb.name] += 3 * len(wanted & gist(" ".join([verb.name, *verb.aliases])))
        scores[verb.name] += len(wanted & gist(verb.summary))
    for word in filter(gist, typed):
        for name in {wording.verb for wording in ruleset.phrasebook.opening_with(word)}:
            scores[name] += 2
    found = (ruleset.vocabulary.get(name) for name, score in scores.most_common() if score >= least)
    return [verb for verb in found if verb and verb.by <= role and verb.examples][:MOST_OFFERED]


def offered(verbs: list[Verb]) -> str:
    """Give an example of each verb, and say what it does."""
    return " ".join(f"[[{verb.examples[0]}]] {verb.summary}" for verb in verbs)


def gist(text: str) -> set[str]:
    """The words of a text that carry its meaning, cut short so that their endings do not count."""
    plain = fold(text).replace("email", "mail").split()
    words = (word for word in plain if len(word) > 2 and word not in _COMMON.split())
    return {word.removesuffix("ing").removesuffix("ed").removesuffix("s")[:6] for word in words}
