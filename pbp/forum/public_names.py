"""What members are called in an export. The names that the QM gave them may be their real ones."""

import re

from pbp.game.members import Member
from pbp.game.sheet import Sheet
from pbp.game.state import State


class PublicNames:
    """A member goes by their forum name, or else their character's, or else their first name."""

    def __init__(self, state: State) -> None:
        sheets = [sheet for sheet in state.read_all(Sheet).values() if sheet.is_known]
        # A character's name is public, and so is left whole even if a member's is part of it.
        self._names = {sheet.name: sheet.name for sheet in sheets}
        for member in state.read_all(Member).values():
            if member.name != "QM":
                own = [sheet.name for sheet in sheets if member.key in sheet.players]
                public = [*member.forum_names, *own[-1:], member.name.split()[0]][0]
                self._names.setdefault(member.name, public)
                self._names |= {name: name for name in member.forum_names if name != member.name}
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<!\w)(?:{longest_first or '(?!)'})(?!\w| \(forum\))")

    def within(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], text)

    def within_story(self, text: str) -> str:
        """Replace members' full names in prose. A lone “Will” or “Rose” may be anyone, so stays."""
        return self._pattern.sub(lambda at: self._names[at[0]] if " " in at[0] else at[0], text)
