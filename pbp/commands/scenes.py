"""Scenes, for the whole table or for a split party."""

from dataclasses import dataclass
from typing import Annotated

from pbp.commands.pace.schedules import Players
from pbp.commands.undo import undone
from pbp.game.audience import EVERYONE, QM_ONLY, Thread, may_see
from pbp.game.grammar import read_command, split_free_text
from pbp.game.members import Role
from pbp.game.names import Misspelt, find, fold
from pbp.game.ruleset import Ruleset
from pbp.game.scene import Scene, SplitScene, open_splits
from pbp.game.sheet_secrets import WaitingChange
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@dataclass(frozen=True)
class NumberedScene:
    number: int
    """The scene's number as people know it, counting from 1."""
    opened_by: int
    """The number of its entry, by which posts and threads name it."""
    title: str
    split: SplitScene | None


def all_scenes(table: Table) -> list[NumberedScene]:
    """List the scenes that have not been undone, including private ones."""
    taken_back, splits = undone(table.state), table.state.read_all(SplitScene)
    entries = table.history.entries_of(scene.name)
    standing = (entry for entry in entries if not entry.refused and entry.id not in taken_back)
    return [
        NumberedScene(number, entry.id, entry.notes[0].text, splits.get(str(entry.id)))
        for number, entry in enumerate(standing, start=1)
    ]


def scene_of(scenes: list[NumberedScene], thread: Thread, at_table: int) -> NumberedScene | None:
    """A post's scene. The posts of one that was undone belong to the one before."""
    split = (each for each in scenes if each.opened_by == thread.scene)
    public = (each for each in reversed(scenes) if not each.split and each.opened_by <= at_table)
    return next(split, None) or next(public, None)


def split_scene(table: Table, words: str) -> SplitScene:
    """A split party's scene, by its number, its entry's number or its title."""
    splits = [(each, each.split) for each in all_scenes(table) if each.split]
    if not splits:
        raise Refusal("No scene is private. Open one with [[scene Ann, Bob: The Mere]].")
    typed = fold(words).removeprefix("scene ")
    numbered = {str(each.opened_by): split for each, split in splits}
    if not words.startswith("#"):
        numbered |= {str(each.number): split for each, split in splits}
    if typed.isdigit() and typed not in numbered:
        choices = ", ".join(str(each.number) for each, _ in splits)
        raise Refusal(f"Scene {typed} is not a private scene. Those are: {choices}.")
    found = numbered.get(typed) or find("private scene", words, [(s.title, s) for _, s in splits])
    return _to_edit(table, found)


Split = Annotated[SplitScene, Reads(split_scene, greedy=True)]


def splits_the_party(ruleset: Ruleset, command: str) -> bool:
    """Whether a command opens a private scene. A misspelt one counts, so its post stays private."""
    try:
        read = read_command(ruleset, command[:200])
    except Refusal as refusal:
        is_scene = isinstance(refusal, Misspelt) and refusal.meant == scene.name
        return is_scene and len(split_free_text(command)[0].split()) > 1
    return read.verb.name == scene.name and bool(split_free_text(read.rest)[0].strip())


@verb(by=Role.QM, public=True)
def scene(table: Table, who: Players | None = None, *, title: Text) -> None:
    """Open a new scene, which starts a new mail thread and a new chapter of the chronicle.

    Name some players to split the party. Only they and the QMs see that scene, the whole of the
    post that opens it included, and it has its own turn, calls and fight.

    [[scene: The Ford at Dusk]] [[scene Aelfstan: The Mere]]
    """
    if who:
        _split(table, who, title)
        return
    if table.thread.is_private:
        raise Refusal(
            "Name the players whose scene it is, as in [[scene Ann, Bob: The Mere]]. "
            "For a scene that everyone sees, reply to one of the table’s mails."
        )
    current = table.state.ensure(Scene)
    current.number, current.title = table.entry.id, title
    for revealed in (each for each in open_splits(table.state) if each.revealed):
        _to_edit(table, revealed).present = []
    table.thread = Thread()
    table.tell(EVERYONE, "talk.scene", title=title)


def _split(table: Table, players: list[str], title: str) -> None:
    for player in players:
        table.require_here(player)
    for earlier in open_splits(table.state):
        _to_edit(table, earlier).present = [key for key in earlier.present if key not in players]
    number = len(all_scenes(table)) + 1
    opened = SplitScene(key=str(table.entry.id), title=title, players=players, present=players)
    table.thread = table.state.put(opened).thread
    table.tell(EVERYONE, "talk.scene", title=title)
    names = [table.name_of(player) for player in players]
    table.tell(QM_ONLY, "threads.split", number=number, names=names)


@verb(by=Role.QM, public=True, aliases=("end scene", "rejoin"))
def scene_end(table: Table, which: Split | None = None) -> None:
    """Bring a split party back to the table. What happened in their scene stays private.

    [[scene end]] [[scene end 4]]
    """
    ended = which or _meant(table)
    if not ended.present:
        raise Refusal("Everyone in that scene is back at the table already.")
    table.move_to(ended.thread)
    ended.present = []
    table.tell(EVERYONE, "threads.ended", title=ended.title)


@verb(by=Role.QM, public=True)
def reveal(table: Table, which: Split | None = None) -> None:
    """Make a split party's scene public, and put it in the chronicle. Its whispers stay private.

    [[reveal 4]]
    """
    shown = which or _meant(table)
    if shown.revealed:
        raise Refusal(f"“{shown.title}” is public already.")
    shown.revealed = True
    table.thread = Thread()
    names = [table.name_of(player) for player in shown.players]
    table.tell(EVERYONE, "threads.revealed", title=shown.title, names=names)
    for change in table.state.all(WaitingChange):
        if change.thread.scene == int(shown.key):
            change.release(table)


@verb(aside=True)
def reveal_sheet(table: Table) -> None:
    """Let the changes that you made in private show on your sheet, which everyone can read.

    [[reveal sheet]]
    """
    waiting = [
        each
        for each in table.state.all(WaitingChange)
        if may_see(table.author, each.thread.audience)
    ]
    if not (mine := [each for each in waiting if table.author.key in (each.member, *each.players)]):
        raise Refusal("No change to your sheet is waiting.")
    table.reply("threads.changes_released", count=len(mine))
    for change in mine:
        change.release(table)


def _meant(table: Table) -> SplitScene:
    """The scene that this post is in, or else the only one that is open."""
    if here := table.state.get(SplitScene, str(table.thread.scene)):
        return here
    if len(splits := open_splits(table.state)) != 1:
        raise Refusal("Say which scene, by the number that “status” shows.")
    return _to_edit(table, splits[0])


def _to_edit(table: Table, scene: SplitScene) -> SplitScene:
    stored = table.state.get(SplitScene, scene.key)
    assert stored
    return stored
