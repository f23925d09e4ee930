"""The table's current scene, and the scenes of a split party."""

from typing import ClassVar

from pbp.game.audience import TABLE, Thread
from pbp.game.state import Record, State


class Scene(Record):
    """The scene that the table is playing."""

    kind: ClassVar[str] = "scene"

    number: int = 0
    """The number of the entry that opened it."""
    title: str = ""


class SplitScene(Record):
    """A scene for only some players, keyed by the entry that opened it."""

    kind: ClassVar[str] = "split_scene"

    title: str
    players: list[str]
    present: list[str]
    """The players who have not yet gone back to the table, or on to another scene."""
    revealed: bool = False

    @property
    def thread(self) -> Thread:
        return Thread(None if self.revealed else tuple(sorted(self.players)), int(self.key))


_PROLOGUE = Scene()


def current_scene(state: State) -> Scene:
    return state.read_all(Scene).get("", _PROLOGUE)


def scene_in(state: State, thread: Thread) -> Scene:
    """Return the scene that a thread is playing: its own if it has one, or else the table's."""
    split = state.read_all(SplitScene).get(str(thread.scene))
    return Scene(number=thread.scene, title=split.title) if split else current_scene(state)


def open_splits(state: State) -> list[SplitScene]:
    return [scene for scene in state.read_all(SplitScene).values() if scene.present]


def revealed_scenes(state: State) -> set[int]:
    return {int(key) for key, scene in state.read_all(SplitScene).items() if scene.revealed}


def thread_of(state: State, member: str) -> Thread:
    """Where a member is playing just now."""
    hidden = (s.thread for s in open_splits(state) if member in s.present and not s.revealed)
    return next(hidden, TABLE)


def as_it_is_now(state: State, thread: Thread) -> Thread:
    """Bring a stored thread up to date, since its scene may have been revealed, ended or undone."""
    if not thread.scene:
        return thread
    if not (scene := state.read_all(SplitScene).get(str(thread.scene))):
        return Thread(thread.players)
    return TABLE if scene.revealed and not scene.present else scene.thread
