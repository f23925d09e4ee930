"""A ruleset is a value: a sheet, house rules and verbs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from pbp.game.house import House
from pbp.game.owed import Owed
from pbp.game.sheet import Sheet
from pbp.game.turn_order import TurnOrder
from pbp.game.typed_sheet import TypedSheet
from pbp.game.wordings import Phrasebook

if TYPE_CHECKING:
    from pbp.game.grammar import Command
    from pbp.game.table import Table
    from pbp.game.verbs import Verb

Hook = Callable[["Table"], None]
Meaning = Callable[["Table", str], list["Command"]]


@dataclass(frozen=True, eq=False)
class Ruleset:
    name: str
    """The ruleset's name.

    Its notes, `sheet`, `glance` and `crib` are in templates/notes/NAME.txt.
    """
    title: str
    sheet: type[Sheet]
    house: type[House]
    read_sheet: Callable[[TypedSheet, Any], Sheet]
    """Builds a sheet from the text that a QM typed, given the house rules."""
    verbs: tuple["Verb", ...]
    added_verbs: tuple["Verb", ...] = ()
    """The verbs that were added by `including`, as opposed to the ruleset's own."""
    sections: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The sections of a typed sheet, each with the other headings that it goes by."""
    objections: Callable[["Table", Any], list[str]] = lambda table, sheet: []
    """Returns the ways in which an imported sheet breaks the rules."""
    meanings: tuple[Meaning, ...] = ()
    """Functions that guess the commands meant by unreadable words, such as a bare skill."""
    second_readings: Mapping[str, Meaning] = field(default_factory=dict)
    """By a verb's name, a function that reads the words after it when they do not fit its form."""
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    glossary: Mapping[str, str] = field(default_factory=dict)
    """What `help` says of the game's words. A key lists those that share an entry, with commas."""
    check_belief: Callable[["Table", Any, str, str], None] = lambda table, sheet, slot, words: None
    """Refuses a belief that the rules do not allow."""
    pocket: Callable[["Table", Any, str, int, bool], None] = lambda table, *loot: None
    """Puts loot on a sheet, given its name, its count and whether it came from a QM or a sheet."""
    on_glory: Callable[["Table", Any], None] = lambda table, sheet: None
    """Called with a sheet whose Glory has changed."""
    on_set: Callable[["Table", Any, Any], None] = lambda table, was, sheet: None
    """Called with a sheet as it was before the QM's `set`, and as it is now."""
    owed_by: Callable[["Table", str], list[Owed]] = lambda table, member: []
    """What the rules wait on from a member, such as their turn in a fight."""
    turn_order: Callable[["Table"], TurnOrder | None] = lambda table: None
    """Returns the turn order of the fight in the table's thread, if there is a fight."""
    tables: Mapping[str, Any] = field(default_factory=dict)
    """Its own random tables, by name."""
    review: Callable[["Table"], list[str]] = lambda table: []
    """Checks the rules against the existing sheets. Raises `Refusal` or returns remarks."""
    after_post: tuple[Hook, ...] = ()
    """Hooks that are called when a post's commands have run, and again after any follow-ups."""

    opens_thread: Callable[["Ruleset", str], bool] = lambda ruleset, command: False
    """Whether a command, as typed, opens a private thread for the whole of its post."""

    def including(self, verbs: Iterable["Verb"], after_post: Iterable[Hook] = ()) -> Self:
        """Return this ruleset with more verbs. Where names clash, the ruleset's own verb wins."""
        own = {verb.name for verb in self.verbs}
        added = tuple(verb for verb in verbs if verb.name not in own)
        return replace(
            self,
            verbs=(*self.verbs, *added),
            added_verbs=added,
            after_post=(*self.after_post, *after_post),
        )

    @cached_property
    def vocabulary(self) -> dict[str, "Verb"]:
        aliases = {alias: verb for verb in self.verbs for alias in verb.aliases}
        return aliases | {verb.name: verb for verb in self.verbs}

    @cached_property
    def first_words(self) -> frozenset[str]:
        """The first word of each name in the vocabulary."""
        return frozenset(name.split()[0] for name in self.vocabulary)
