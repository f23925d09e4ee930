"""Speaking in a character's voice."""

from pbp.commands.glossary import on_own_sheet
from pbp.commands.notebook.writing import check_name
from pbp.game.audience import EVERYONE, with_qm
from pbp.game.names import fold, matching
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import Passage
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@verb(public=True)
def say(table: Table, speaker: str = "", *, words: Passage) -> None:
    """Speak in an NPC's voice, whether or not they are in the notebook.

    A player speaks as their own hero, or as someone on their sheet, such as a follower.

    [[say Reeve: Halt!]]
    """
    if not speaker:
        speaker = table.actor(Sheet).name
    elif _may_be_the_hearer(table, speaker):
        table.hide(with_qm(table.author.key))
        raise Refusal(
            "The name before the colon is the speaker's. To speak as your hero, leave it out. "
            "To speak to someone in private, use “whisper”."
        )
    check_name(table, speaker)
    words = words[1:-1] if _is_quoted(words) else words
    table.tell(EVERYONE, "talk.say", speaker=speaker, words=words, category="speech")


def _may_be_the_hearer(table: Table, name: str) -> bool:
    if table.by_qm:
        players = [fold(member.name) for member in table.members()]
        return fold(name).startswith("to ") or fold(name) in players
    own = [(sheet.name, sheet.key) for sheet in table.characters_of(table.author.key)]
    return not (matching(name, own) or _is_a_follower(table, name))


def _is_a_follower(table: Table, name: str) -> bool:
    """Whether the author's sheet lists this name, and no one who could be spoken to has it."""
    others = [(each.name, each.key) for each in table.nameable()]
    others += [(each.name, each.key) for each in table.members()]
    return bool(on_own_sheet(table, name)) and not matching(name, others)


def _is_quoted(words: str) -> bool:
    return words[0] in '"“' and words[-1] in '"”' and not set(words[1:-1]) & set('"“”')
