"""A greeting or sign-off around private commands belongs to them, and not to the story.

If “Thanks, Hal” were mailed to the table by itself, the table would know that Hal had whispered.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from pbp.commands.meanings import LOOKING
from pbp.game.grammar import is_private, read_command
from pbp.game.names import QM_NAMES, fold
from pbp.game.splitting import Part, Typed
from pbp.game.table import Table
from pbp.refusal import Refusal

LONGEST = 120

_COURTESY = (
    r"hi|hello|hey|hiya|dear|(?:good )?(?:morning|evening)|(?:many )?thanks(?: again| a lot)?"
    r"|thank you|in advance|thx|ta|cheers|please|(?:(?:kind|best|warm) )?(?:regards|wishes)"
    r"|(?:all the )?best|yours|sincerely|love|bye|there|all|and|x+"
)


def without_courtesies(table: Table, parts: Sequence[Part]) -> Sequence[Part]:
    """Leave out a post's prose if it is mere courtesy, and no command is for the table."""
    commands = [part for part in parts if not isinstance(part, str)]
    prose = " ".join(part for part in parts if isinstance(part, str)).strip()
    if table.thread.is_private or not commands or not 0 < len(prose) <= LONGEST:
        return parts
    if not all(isinstance(each, Typed) and _is_unseen(table, each) for each in commands):
        return parts
    own = fold(table.author.name)
    names = [*own.split(), own[:1], *QM_NAMES, *map(table.name_of, table.qms())]
    known = "|".join([_COURTESY, *(re.escape(fold(name)) for name in names)])
    is_courtesy = fold(prose) and not re.sub(rf"\b(?:{known})\b", "", fold(prose)).strip()
    return commands if is_courtesy and not re.search('["“«]', prose) else parts


def _is_unseen(table: Table, typed: Typed) -> bool:
    with suppress(Refusal):
        if read_command(table.ruleset, typed.text).verb.name in LOOKING:
            return True
        return is_private(table.ruleset, typed.text)
    return False  # it may yet turn out to mean a roll
