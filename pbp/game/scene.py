"""The story's current scene."""

from typing import ClassVar

from pbp.game.state import Record, State


class Scene(Record):
    kind: ClassVar[str] = "scene"

    number: int = 0
    title: str = ""


_PROLOGUE = Scene()


def current_scene(state: State) -> Scene:
    return state.read_all(Scene).get("", _PROLOGUE)
