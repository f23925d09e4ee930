"""The people at the table. Their addresses are the store's business, and never on the ledger."""

from enum import IntEnum
from typing import ClassVar, Final, Literal

from pydantic import AwareDatetime

from pbp.game.state import Record, State

Delivery = Literal["each", "digest"]

FIRST_QM: Final = "qm"
"""The key of the QM whom campaign.toml names. The shell acts as them unless told otherwise."""


class Role(IntEnum):
    READER = 0
    """Someone on a forum who is not a member: votes and joins pooled rolls."""
    PLAYER = 1
    QM = 2


class Member(Record):
    kind: ClassVar[str] = "member"
    business = "own"

    name: str
    role: Role = Role.PLAYER
    delivery: Delivery = "each"
    timezone: str | None = None
    forum_names: list[str] = []
    left: bool = False

    @property
    def is_qm(self) -> bool:
        return self.role is Role.QM


class Presence(Record):
    """When a member last took part."""

    kind: ClassVar[str] = "presence"
    on_ledger: ClassVar[bool] = False

    last_post: int = 0
    """The number of their last post that was more than an aside."""
    last_posted_at: AwareDatetime | None = None
    last_in_scene: dict[int, int] = {}
    """The number of their last such post in each scene of a split party."""
    last_story: int = 0
    """The number of their last post that had prose."""


def qms_presence(state: State) -> Presence:
    """Return the presence of the QM who most recently posted prose."""
    members, presences = state.read_all(Member), state.read_all(Presence).values()
    of_qms = (each for each in presences if each.key in members and members[each.key].is_qm)
    return max(of_qms, key=lambda each: (each.last_story, each.last_post), default=Presence())
