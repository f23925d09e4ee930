"""Who may hear of a thing: audiences, and the threads in which they talk."""

from dataclasses import dataclass
from typing import Final, Literal, NamedTuple, Protocol

Audience = Literal["everyone"] | frozenset[str]
"""Everyone, or the keys of some players, usually with `QMS`."""

EVERYONE: Final = "everyone"
QMS: Final = "qm"
"""In an audience, this stands for every member whose role is QM."""
QM_ONLY: Final = frozenset({QMS})


class Reader(Protocol):
    """Someone to whom things are shown, usually a member."""

    @property
    def key(self) -> str: ...

    @property
    def is_qm(self) -> bool: ...


class _Viewpoint(NamedTuple):
    key: str
    is_qm: bool


OUTSIDER: Final[Reader] = _Viewpoint("", is_qm=False)
"""The reader of the public record, who is in no private audience."""
ANY_QM: Final[Reader] = _Viewpoint(QMS, is_qm=True)
"""The reader from whom no secret is kept."""


def with_qm(*members: str) -> Audience:
    """These members in private. No secret in the game is kept from the QMs."""
    return frozenset({QMS, *members})


def audience_key(reader: Reader) -> str:
    """Return the key by which an audience lists this reader. All the QMs share one key."""
    return QMS if reader.is_qm else reader.key


def may_see(reader: Reader, audience: Audience) -> bool:
    return audience == EVERYONE or audience_key(reader) in audience


def narrowed(audience: Audience, within: Audience) -> Audience:
    """Return the audience of those who are in both audiences."""
    if audience == EVERYONE:
        return within
    return audience if within == EVERYONE else audience & within


@dataclass(frozen=True)
class Thread:
    """A conversation. Every post and every mail is in one, and a reply stays in it."""

    players: tuple[str, ...] | None = None
    """The keys of the players in the thread, sorted, or None for everyone. QMs are always in."""
    scene: int = 0
    """For a split party, the number of the entry that opened their scene."""

    @classmethod
    def of(cls, audience: Audience, scene: int = 0) -> "Thread":
        return cls(None if audience == EVERYONE else tuple(sorted(audience - QM_ONLY)), scene)

    @classmethod
    def with_qms(cls, reader: Reader) -> "Thread":
        """The thread in which only this reader and the QMs talk."""
        return cls.of(with_qm(audience_key(reader)))

    @classmethod
    def with_key(cls, key: str) -> "Thread":
        """The private thread, with no scene, that has this `key`."""
        return cls(tuple(filter(None, key.removeprefix("with ").split(","))))

    @property
    def audience(self) -> Audience:
        return EVERYONE if self.players is None else with_qm(*self.players)

    @property
    def is_private(self) -> bool:
        return self.players is not None

    @property
    def key(self) -> str:
        """A key for the records that are kept once for each thread, such as its fight."""
        if self.scene:
            return f"scene {self.scene}"
        return "" if self.players is None else f"with {','.join(self.players)}"

    def is_within(self, audience: Audience) -> bool:
        return narrowed(self.audience, audience) == self.audience


TABLE: Final = Thread()
"""The thread that everyone is in."""
