"""What a game's words mean, for `help glory` and the like."""

from pbp.commands.characters import sheet_text
from pbp.game.escaping import inert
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
_SAID_IN_PASSING = ("qm", "gm", "dm", "check", "test", "harm")


def meaning_of(table: Table, term: str) -> str:
    """Explain a word of the game, in the singular or the plural. Empty if there is no entry."""
    wanted = fold(term).removeprefix("the ").removesuffix("s")
    meanings = (
        meaning
        for glossary in (table.ruleset.glossary, _IN_ANY_GAME)
        for terms, meaning in glossary.items()
        if wanted in (each.removesuffix("s") for each in terms.split(", "))
    )
    return "\n\n".join(meanings)


def term_in(table: Table, question: str) -> str | None:
    """Find the first word of a question that the glossary explains."""
    words = (word for word in fold(question).split() if word not in _SAID_IN_PASSING)
    return next((word for word in words if meaning_of(table, word)), None)


def on_own_sheet(table: Table, name: str) -> str:
    """Quote the entry that the author's sheet lists under this name, such as a follower's."""
    for sheet in table.characters_of(table.author.key):
        for section in sheet_text(table, sheet).split("\n\n"):
            heading, *lines = section.strip().splitlines() or [""]
            for entry in (line.removeprefix("- ") for line in lines if line.startswith("- ")):
                if f"{fold(entry)} ".startswith(f"{fold(name)} "):
                    return inert(f"On your sheet, under {heading}: {entry}")
    return ""
