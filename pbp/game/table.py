"""The table: everything that a command may see or do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, NamedTuple, TypeVar, overload

from pbp.dice.notation import parse
from pbp.dice.roll import Roll, Source
from pbp.game.audience import (
    EVERYONE,
    TABLE,
    Audience,
    Thread,
    audience_key,
    may_see,
    narrowed,
)
from pbp.game.house import House
from pbp.game.invocation import Invocation
from pbp.game.ledger import Category, Change, Draw, Entry, History, Note
from pbp.game.members import FIRST_QM, Member, Role
from pbp.game.names import QM_NAMES, find, matching, without_title
from pbp.game.ruleset import Ruleset
from pbp.game.scene import as_it_is_now, thread_of
from pbp.game.sheet import Sheet, handle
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


class FollowUp(NamedTuple):
    member: str
    invocation: Invocation
    thread: Thread


@dataclass
class Table:
    """What a command works with: the state, the rules, the dice and the post's author.

    A new table is made for each post.
    """

    ruleset: Ruleset
    house: House
    state: State
    history: History
    dice: Dice
    phrase: Phrase
    now: datetime
    """The current time, in the campaign's time zone."""
    post: int
    author: Member
    source: str = "shell"
    in_person: bool = True
    thread: Thread = TABLE
    """The post's thread, unless the running command has moved to another."""
    written: datetime | None = None
    """When the post reached the forum or the mailbox, if that was not just now."""
    pause_at_weekends: bool = False
    prose: str = ""
    commands: int = 0
    """How many commands were typed in the post."""
    dice_thrown: int = 0
    rolls_made: int = 0
    refusals: int = 0
    dry_run: bool = False

    # These fields are reset for each command.
    entry: Entry = field(init=False)
    invocation: Invocation = field(default_factory=lambda: Invocation(typed=""))
    hidden_to: Audience = EVERYONE
    """Who may hear of a command that is more private than its thread."""
    overruling: str | None = None
    """The QM's reason, perhaps empty, when limits are overruled."""
    follow_ups: list[FollowUp] = field(default_factory=list)

    @property
    def by_qm(self) -> bool:
        return self.author.is_qm

    @property
    def acting_as(self) -> str | None:
        """The character whom the running command names as its actor, if it names one."""
        actor = self.invocation.actor
        return handle(actor) if actor else self.invocation.acting_as

    @contextmanager
    def reading(self, invocation: Invocation) -> Iterator[None]:
        """Make `invocation` the running command for a while, so it records the characters named."""
        running, self.invocation = self.invocation, invocation
        try:
            yield
        finally:
            self.invocation = running

    def rules(self, house: type[H]) -> H:
        """Return the house rules, typed as the ruleset's own `House` class."""
        assert isinstance(self.house, house)
        return self.house

    # Who is here

    def members(self) -> list[Member]:
        """Return the members who have not left. Edits to these records are not saved."""
        return [member for member in self.state.read_all(Member).values() if not member.left]

    def member(self, name: str) -> Member:
        named = [(member.name, member.key) for member in self.members()]
        named += [(title, FIRST_QM) for title in QM_NAMES]
        member = self.state.get(Member, find("member", name, named))
        assert member
        return member

    def qms(self) -> list[str]:
        """The QMs' keys."""
        return [member.key for member in self.members() if member.is_qm]

    def name_of(self, member: str) -> str:
        return self.state.read_all(Member)[member].name

    def is_here(self, member: str) -> bool:
        """Whether a member takes part in this thread. A split party is away from the table."""
        if self.thread.is_private:
            return may_see(self.state.read_all(Member)[member], self.thread.audience)
        return not thread_of(self.state, member).is_private

    def require_here(self, *members: str) -> None:
        """Refuse to ask something of members who would never hear of it."""
        if self.thread.is_private and members and not any(map(self.is_here, members)):
            raise Refusal(
                f"{self.name_of(members[0])} is not in this private thread. To reach them, send it "
                "in reply to a mail that they can read too."
            )

    def heroes(self) -> list[Sheet]:
        """Return the whole party, in any thread. Edits to these sheets are not saved."""
        return [sheet for sheet in self.state.read_all(Sheet).values() if sheet.in_party]

    def party(self) -> list[Sheet]:
        """Return the party's characters who are in this thread."""
        return [
            self.sheet(sheet.key)
            for sheet in self.heroes()
            if any(map(self.is_here, sheet.players))
            or not (sheet.players or self.thread.is_private)
        ]

    def characters_of(self, member: str) -> list[Sheet]:
        """Return a member's active characters. Edits to these sheets are not saved."""
        sheets = self.state.read_all(Sheet).values()
        return [sheet for sheet in sheets if member in sheet.players and sheet.status == "active"]

    def nameable(self) -> list[Sheet]:
        """Return the characters whom the author may know of. Edits to them are not saved."""
        sheets = self.state.read_all(Sheet).values()
        in_reach = (sheet for sheet in sheets if sheet.scene in (None, self.thread.scene))
        return [sheet for sheet in in_reach if self.by_qm or sheet.is_known]

    def character(self, name: str) -> Sheet:
        """Find a character, living or past, by their own name or by their player's."""
        named_before = self.invocation.characters.get(name)
        if not (sheet := self.state.get(Sheet, named_before) if named_before else None):
            sheet = self._find_character(name)
            self.invocation.characters[name] = sheet.key
        return sheet

    def _find_character(self, name: str) -> Sheet:
        sheets = self.nameable()
        if by_key := next((sheet for sheet in sheets if name == handle(sheet.key)), None):
            return self.sheet(by_key.key)
        living = [sheet for sheet in sheets if sheet.status == "active"]
        by_player = [(self.name_of(key), sheet.key) for sheet in living for key in sheet.players]
        for named in (_named(living), _named(sheets), by_player):
            if matching(name, named):
                return self.sheet(find("character", name, named))
        named = _named(living) if without_title(name, _named(living)) else _named(sheets)
        return self.sheet(find("character", name, named))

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

    # Who hears of a command

    @property
    def max_audience(self) -> Audience:
        """The widest audience that any note of the running command can have."""
        return narrowed(self.thread.audience, self.hidden_to)

    def hide(self, audience: Audience) -> None:
        """Make the running command a secret, told in a private thread."""
        self.hidden_to = narrowed(self.hidden_to, self._by_role(audience))

    def narrow_to(self, thread: Thread) -> None:
        """Keep the running command within `thread`, as when it answers a private request."""
        thread = as_it_is_now(self.state, thread)
        if thread.scene and thread.is_private and thread.is_within(self.max_audience):
            self.thread = thread
        else:
            self.hide(thread.audience)

    def move_to(self, thread: Thread, *, words: str = "") -> None:
        """Run the command in another thread.

        Refuses if new readers would see the author's `words`.
        """
        thread = as_it_is_now(self.state, thread)
        if words and not thread.is_within(self.thread.audience):
            raise Refusal("People who are not in this private thread would read your words.")
        self.thread = thread

    def _by_role(self, audience: Audience) -> Audience:
        if audience == EVERYONE:
            return audience
        members = self.state.read_all(Member)
        return frozenset(audience_key(members[key]) if key in members else key for key in audience)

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
        self.dice_thrown += len(draw.faces)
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
        secret: bool = False,
        category: Category = "event",
        **facts: Any,
    ) -> None:
        """Add a note. `kind` names its words, as `file.macro` in templates/notes.

        A `secret` note holds words written in private, so it is mailed in a private thread.
        """
        hearers = narrowed(self._by_role(audience), self.max_audience)
        if secret and hearers != EVERYONE:
            thread = Thread.of(hearers)
        else:
            thread = self.thread if self.hidden_to == EVERYONE else Thread.of(self.max_audience)
        note = Note(
            kind=kind,
            text=self.phrase(kind, facts),
            audience=hearers,
            rolls=tuple(rolls),
            category=category,
            thread=thread,
            revealable=audience == EVERYONE and thread.is_private and bool(thread.scene),
        )
        self.entry.notes.append(note)

    def reply(self, kind: str, /, **facts: Any) -> None:
        """Add a note that only the author is sent, such as the answer to a look-up."""
        self.tell(frozenset({self.author.key}), kind, **facts)

    def limit(self, kept: bool, problem: str) -> None:
        """Enforce a rule that the QM may overrule."""
        if not kept and self.overruling is None:
            advice = " To do it anyway, start the command with “overrule”." if self.by_qm else ""
            raise Refusal(problem + advice)

    def rely_on(self, record: Record, *path: str) -> None:
        """Record that this entry depends on a field, so that undo will not change it back."""
        self.entry.relies_on.append(Change(kind=record.kind, key=record.key, path=path))

    def follow_up(self, invocation: Invocation, by: str = FIRST_QM) -> None:
        """Run a command as a member, in an entry of its own, straight after this one."""
        self.follow_ups.append(FollowUp(by, invocation, self.thread))


def _named(sheets: list[Sheet]) -> list[tuple[str, str]]:
    return [(name, sheet.key) for sheet in sheets for name in (sheet.name, *sheet.aliases)]
