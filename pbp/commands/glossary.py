"""What a game's words mean, for `help glory` and the like."""

from pbp.game.names import fold
from pbp.game.table import Table

_IN_ANY_GAME = {
    "qm, gm, dm, quest master": (
        "The QM, or quest master, runs the game. [[whisper qm: your question]] asks them in "
        "private."
    ),
    "glory, experience, xp, experience dice, rewards": (
        "You earn experience and Glory by acting on your beliefs. When you have, send "
        "[[claim goal: what you did]], and the QM decides. The QM can also reward any deed."
    ),
}


def meaning_of(table: Table, term: str) -> str:
    """Explain a word of the game, in the singular or the plural. Empty if there is no entry."""
    wanted = fold(term).removeprefix("the ").removesuffix("s")
    return "\n\n".join(
        meaning
        for glossary in (table.ruleset.glossary, _IN_ANY_GAME)
        for terms, meaning in glossary.items()
        if wanted in (each.removesuffix("s") for each in terms.split(", "))
    )
