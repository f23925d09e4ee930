"""What a game's words mean, for `help glory` and the like."""

from pbp.commands.characters import sheet_text
from pbp.game.escaping import inert
from pbp.game.grammar import split_free_text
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
    return _on_own_sheet(table, term) or "\n\n".join(
        meaning
        for glossary in (table.ruleset.glossary, _IN_ANY_GAME)
        for terms, meaning in glossary.items()
        if wanted in (each.removesuffix("s") for each in terms.split(", "))
    )


def _on_own_sheet(table: Table, term: str) -> str:
    """Find a line of the author's sheet that explains this name, such as a talent's."""
    sheets = (sheet_text(table, sheet) for sheet in table.characters_of(table.author.key))
    for line in (line for sheet in sheets for line in sheet.splitlines()):
        name, explained = split_free_text(line.removeprefix("- ").replace(" - ", ": ", 1))
        if line.startswith("- ") and fold(name) == fold(term) and " " in explained:
            return f"From your sheet: {inert(line.removeprefix('- '))}"
    return ""
