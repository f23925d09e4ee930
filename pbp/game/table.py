"""The table: everything that a command may see or do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, TypeVar, overload

from pbp.dice.notation import parse
from pbp.dice.roll import Roll, Source
from pbp.game.audience import EVERYONE, QM, Audience, narrowed
from pbp.game.house import House
from pbp.game.ledger import Change, Channel, Draw, Entry, History, Note
from pbp.game.members import Member, Role
from pbp.game.names import QM_NAMES, find, matching, no_one_called
from pbp.game.ruleset import Ruleset
from pbp.game.sheet import Sheet
from pbp.game.state import Record, State
from pbp.refusal import Refusal

S = TypeVar("S", bound=Sheet)
H = TypeVar("H", bound=House)

Dice = Callable[[int, bool], Source]
"""Given a roll's place in the post and whether it is secret, the source of its dice."""
Phrase = Callable[[str, Mapping[str, Any]], str]
"""Given a kind of note and its facts, the words for it."""


class SetAside(Record):
    """Dice from an undone reward. Granting it again uses these before any new ones."""

    kind: ClassVar[str] = "set_aside"

    dice: list[tuple[int, int]] = []  # sides and face


@dataclass
class Table:
    """Lasts for one post."""

    ruleset: Ruleset
    house: House
    state: State
    history: History
    dice: Dice
    phrase: Phrase
    now: datetime
    """In the campaign's time zone."""
    post: int
    author: Member
    source: Channel = "shell"
    written: datetime | None = None
    """When the post reached the forum or the mailbox, if that was not just now."""
    pause_at_weekends: bool = False
    prose: str = ""
    rolls_made: int = 0
    refusals: int = 0

    # These last for one command.
    entry: Entry = field(init=False)
    acting_as: str | None = None
    max_audience: Audience = EVERYONE
    """No note of this command goes beyond it."""
    overruling: str | None = None
    """The QM's reason, perhaps empty, when limits are overruled."""
    follow_ups: list[tuple[str, str]] = field(default_factory=list)

    @property
    def by_qm(self) -> bool:
        return self.author.role is Role.QM

    def rules(self, house: type[H]) -> H:
        """The house rules, as the ruleset's own type."""
        assert isinstance(self.house, house)
        return self.house

    # Who is here

    def members(self) -> list[Member]:
        """Those at the table now, only for reading."""
        return [member for member in self.state.read_all(Member).values() if not member.left]

    def member(self, name: str) -> Member:
        named = [(member.name, member.key) for member in self.members()]
        named += [(title, QM) for title in QM_NAMES]
        member = self.state.get(Member, find("member", name, named))
        assert member
        return member

    def name_of(self, member: str) -> str:
        return self.state.read_all(Member)[member].name

    def party(self) -> list[Sheet]:
        return [self.sheet(s.key) for s in self.state.read_all(Sheet).values() if s.in_party]

    def characters_of(self, member: str) -> list[Sheet]:
        """A member's living characters, only for reading."""
        sheets = self.state.read_all(Sheet).values()
        return [sheet for sheet in sheets if member in sheet.players and sheet.status == "active"]

    def nameable(self) -> list[Sheet]:
        """The characters whom the author may know of, only for reading."""
        sheets = self.state.read_all(Sheet).values()
        return [sheet for sheet in sheets if self.by_qm or sheet.is_known]

    def character(self, name: str) -> Sheet:
        """The character who goes by this name: a living one, a past one, or that player's own."""
        sheets = self.nameable()
        if any(name == f"@{sheet.key}" for sheet in sheets):
            return self.sheet(name[1:])
        living = [sheet for sheet in sheets if sheet.status == "active"]
        by_player = [(self.name_of(key), sheet.key) for sheet in living for key in sheet.players]
        for named in (_named(living), _named(sheets), by_player):
            if matching(name, named):
                return self.sheet(find("character", name, named))
        raise no_one_called("character", name, _named(sheets))

    @overload
    def sheet(self, key: str) -> Sheet: ...
    @overload
    def sheet(self, key: str, model: type[S]) -> S: ...
    def sheet(self, key: str, model: type[Sheet] = Sheet) -> Sheet:
        sheet = self.state.get(model, key)
        assert sheet, key
        return sheet

    def actor(self, model: type[S]) -> S:
        """The character whom this command acts for: the one after `as`, or the author's own."""
        if self.author.role is Role.READER:
            raise Refusal("Only a character's own players can act for them.")
        if self.acting_as:
            sheet = self.character(self.acting_as)
            if not self.by_qm and self.author.key not in sheet.players:
                raise Refusal(f"{sheet.name} is not your character.")
            self.limit(sheet.status == "active", f"{sheet.name} is {sheet.status}.")
        elif len(own := self.characters_of(self.author.key)) == 1:
            sheet = own[0]
        elif own:
            options = " or ".join(f"“as {sheet.name}”" for sheet in own)
            raise Refusal(f"You have several characters. Add {options}.")
        elif self.by_qm:
            raise Refusal("Say whom this is for: add “as NAME”.")
        else:
            raise Refusal(
                "You have no character yet. Make one with [[create]], or ask the QM to import a "
                "sheet. Plain dice such as [[2d6]] need none."
            )
        return self.credit(self.sheet(sheet.key, model))

    def credit(self, sheet: S) -> S:
        """File this entry under a character. An NPC unknown to the players is not named on it."""
        self.entry.character = sheet.key
        if sheet.is_known:
            self.entry.who = sheet.name
        return sheet

    # What a command does

    def roll(
        self, notation: str, audience: Audience, *, keep: str | None = None, **of: Any
    ) -> Roll:
        """Roll dice that this audience will be told of. `of` sets the Roll's other fields.

        Refuse before rolling, never after. Name in `keep` a reward that must keep its faces if it
        is undone and granted again.
        """
        (expression,) = parse(notation)
        return self.throw(expression.roll, audience, keep=keep, **of)

    def throw(
        self,
        roll_with: Callable[[Source], Roll],
        audience: Audience,
        *,
        keep: str | None = None,
        **of: Any,
    ) -> Roll:
        self.rolls_made += 1
        secret = narrowed(audience, self.max_audience) != EVERYONE
        fresh = self.dice(self.rolls_made, secret)
        draw = Draw(place=self.rolls_made, secret=secret, sides=[], faces=[], total=0, keep=keep)
        set_aside = self.state.get(SetAside, keep) if keep else None

        def source(sides: int) -> int:
            if set_aside and set_aside.dice and set_aside.dice[0][0] == sides:
                return set_aside.dice.pop(0)[1]
            draw.sides.append(sides)
            draw.faces.append(fresh(sides))
            return draw.faces[-1]

        roll = roll_with(source)
        roll = roll.but(**of) if of else roll
        if draw.faces:
            draw.label, draw.total = roll.label, roll.total
            self.entry.draws.append(draw)
        return roll

    def tell(
        self,
        audience: Audience,
        kind: str,
        /,
        *,
        rolls: Sequence[Roll] = (),
        secret: str | None = None,
        **facts: Any,
    ) -> None:
        """Add a note. `kind` names its words, as `file.macro` in templates/notes."""
        self.entry.notes.append(
            Note(
                kind=kind,
                text=self.phrase(kind, facts),
                audience=narrowed(audience, self.max_audience),
                rolls=tuple(rolls),
                secret=secret,
            )
        )

    def reply(self, kind: str, /, **facts: Any) -> None:
        """Answer the author's question. No one else, not even the QM, is troubled with it."""
        self.tell(frozenset({self.author.key}), kind, **facts)

    def limit(self, kept: bool, problem: str) -> None:
        """Enforce a rule that the QM may overrule."""
        if not kept and self.overruling is None:
            advice = " To do it anyway, start the command with “overrule”." if self.by_qm else ""
            raise Refusal(problem + advice)

    def rely_on(self, record: Record, *path: str) -> None:
        """Mark that this entry's result rests on a field, so that undo cannot pull it away."""
        self.entry.relies_on.append(Change(kind=record.kind, key=record.key, path=path))

    def follow_up(self, member: str, command: str) -> None:
        """Run a command as this member, as an entry of its own, straight after this one."""
        self.follow_ups.append((member, command))


def handle(sheet: Sheet) -> str:
    """How a stored command names a character, so that it survives renaming and namesakes."""
    return f"@{sheet.key}"


def _named(sheets: list[Sheet]) -> list[tuple[str, str]]:
    return [(name, sheet.key) for sheet in sheets for name in (sheet.name, *sheet.aliases)]
