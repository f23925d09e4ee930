"""Public rolls as a numbered hash chain, and the checking of an exported one."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from pbp.dice.limits import MAX_SIDES
from pbp.dice.seeded import VERSION, commitment, pack, seeded
from pbp.refusal import Refusal

GENESIS = "0" * 64
"""The head of a chain with no rolls."""
MIN_PREFIX = 16
"""How many hex digits of a head or commitment are enough to name it."""

Hex = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)  # most runs of pbp never read a ledger


class Link(_Model):
    """One public roll."""

    model_config = ConfigDict(frozen=True)

    number: int
    entry: int
    epoch: int
    member: str
    post: str
    place: int
    by_host: bool
    label: str | None
    sides: list[Annotated[int, Field(ge=1, le=MAX_SIDES)]]
    faces: list[int]
    """The faces as they were drawn, each from 1 to the die's sides."""
    total: int
    after_break: bool = False
    """The first roll since a backup was restored. Rolls made after the backup may be lost."""

    def hash(self, previous_head: str) -> str:
        """The chain's head once this roll is added."""
        fields = pack(
            *(VERSION, previous_head, self.number, self.entry, self.epoch),
            *(self.member, self.post, self.place, int(self.by_host), self.label or ""),
            *(",".join(map(str, self.sides)), ",".join(map(str, self.faces))),
            *(self.total, int(self.after_break)),
        )
        return hashlib.sha256(fields).hexdigest()


class ChainedLink(Link):
    head: Hex
    label_retracted: bool = Field(default=False, exclude_if=lambda retracted: not retracted)
    """Its label is left out, so its head cannot be worked out from the roll before it."""


class PublishedEpoch(_Model):
    number: int
    commitment: Hex
    seed: Hex | None
    """None until it is revealed."""


class DiceLedger(_Model):
    """The exported JSON."""

    version: Literal[1] = VERSION
    campaign: str
    epochs: list[PublishedEpoch]
    rolls: list[ChainedLink]
    ends_in_break: bool = False
    """A backup was restored, and nobody has rolled since."""

    @classmethod
    def read(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as invalid:
            fault = invalid.errors(include_input=False)[0]
            where = ".".join(map(str, fault["loc"])) or "the file"
            raise Refusal(
                f"That is not a sound dice ledger ({where}: {fault['msg']}). "
                "Ask the QM for the file that “pbp export ledger” writes."
            ) from None


@dataclass(frozen=True)
class Report:
    checked: int
    """Rolls whose dice follow from a revealed seed."""
    awaiting: int
    """Rolls whose seed is not yet revealed."""
    by_host: int
    breaks: tuple[int, ...]
    """For each restore from a backup, the number of the last roll before it."""
    anchored_rolls: int
    """The last roll that a head from the player's mail proves to be unaltered."""
    anchored_epochs: tuple[int, ...]
    """The epochs whose commitments the player gave."""
    gaps: tuple[tuple[int, int], ...] = ()
    """The (first, last) runs of rolls that no head can vouch for, because of a retracted label."""


def verify(
    ledger: DiceLedger,
    *,
    commitments: Iterable[str] = (),
    heads: Iterable[str] = (),
    progress: Callable[[int], object] | None = None,
) -> Report:
    """Refuse a ledger at its first fault. `progress` is called with 1 as each roll passes."""
    mailed_commitments = [_prefix(typed, "commitment") for typed in commitments]
    mailed_heads = [_prefix(typed, "head") for typed in heads]
    seeds = _seeds(ledger.epochs)
    anchored_epochs = {_find_epoch(ledger, prefix) for prefix in mailed_commitments}
    last_revealed = max((number for number, seed in seeds.items() if seed), default=None)

    previous: ChainedLink | None = None
    places: dict[str, int] = {}
    for roll in ledger.rolls:
        _check_chain(roll, previous)
        _check_place(roll, places)
        if roll.epoch not in seeds:
            raise _fault(f"Roll {roll.number} is from epoch {roll.epoch}, which is not listed.")
        if seeds[roll.epoch] is None and last_revealed is not None and roll.epoch < last_revealed:
            raise _fault(
                f"The seed of epoch {roll.epoch} is withheld, though a later one is shown."
            )
        _check_dice(roll, ledger.campaign, seeds[roll.epoch])
        previous = roll
        if progress:
            progress(1)

    breaks = [roll.number - 1 for roll in ledger.rolls if roll.after_break]
    if ledger.ends_in_break:
        breaks.append(len(ledger.rolls))
    awaiting = sum(seeds[roll.epoch] is None for roll in ledger.rolls)
    anchors = _find_heads(ledger, mailed_heads, breaks)
    return Report(
        checked=len(ledger.rolls) - awaiting,
        awaiting=awaiting,
        by_host=sum(roll.by_host for roll in ledger.rolls),
        breaks=tuple(breaks),
        anchored_rolls=max(anchors),
        anchored_epochs=tuple(sorted(anchored_epochs)),
        gaps=tuple(_gaps(ledger, anchors)),
    )


def _fault(what: str) -> Refusal:
    return Refusal(f"{what} This ledger cannot be trusted: ask the QM to export it again.")


def _prefix(typed: str, what: str) -> str:
    digits = "".join(typed.split()).rstrip(".…").lower()
    if not re.fullmatch(rf"[0-9a-f]{{{MIN_PREFIX},64}}", digits):
        raise Refusal(
            f"“{typed}” is not a {what}. "
            f"Copy at least {MIN_PREFIX} of its hex digits from your mail."
        )
    return digits


def _seeds(epochs: list[PublishedEpoch]) -> dict[int, bytes | None]:
    seeds: dict[int, bytes | None] = {}
    committed: set[str] = set()
    for epoch in epochs:
        if epoch.number in seeds or epoch.commitment in committed:
            raise _fault(f"Epoch {epoch.number} repeats the number or commitment of another.")
        seed = seeds[epoch.number] = bytes.fromhex(epoch.seed) if epoch.seed else None
        if seed and commitment(seed) != epoch.commitment:
            raise _fault(f"The seed of epoch {epoch.number} does not match its commitment.")
        committed.add(epoch.commitment)
    return seeds


def _find_epoch(ledger: DiceLedger, prefix: str) -> int:
    for epoch in ledger.epochs:
        if epoch.commitment.startswith(prefix):
            return epoch.number
    raise Refusal(
        f"No epoch has the commitment {prefix}. If it is copied rightly and the ledger is newer "
        "than your mail, a seed was swapped or a backup restored: ask the QM."
    )


def _find_heads(ledger: DiceLedger, prefixes: list[str], breaks: list[int]) -> set[int]:
    """The numbers of the rolls that have these heads, and 0 for the chain's start."""
    heads = [GENESIS, *(roll.head for roll in ledger.rolls)]
    numbers = {head[:MIN_PREFIX]: number for number, head in enumerate(heads)}
    found = {0}
    for prefix in prefixes:
        number = numbers.get(prefix[:MIN_PREFIX])
        if number is None or not heads[number].startswith(prefix):
            # A break explains a missing head but does not excuse it: a forger can mark one too.
            lost = f", or lost when a backup was restored after roll {breaks[-1]}" if breaks else ""
            raise Refusal(
                f"No roll has the head {prefix}. If it is copied rightly and the ledger is newer "
                f"than your mail, a roll was altered or left out{lost}: ask the QM."
            )
        found.add(number)
    return found


def _gaps(ledger: DiceLedger, anchors: set[int]) -> Iterator[tuple[int, int]]:
    """Yield the runs of rolls that no head vouches for, as a retracted label breaks the chain."""
    cuts = [roll.number for roll in ledger.rolls if roll.label_retracted]
    for earlier, later in pairwise(sorted(anchors)):
        if between := [cut for cut in cuts if earlier < cut <= later]:
            yield earlier + 1, between[-1]


def _check_chain(roll: ChainedLink, previous: ChainedLink | None) -> None:
    due = previous.number + 1 if previous else 1
    if roll.number != due:
        raise _fault(f"Roll {roll.number} stands where roll {due} should be.")
    if not roll.label_retracted and roll.hash(previous.head if previous else GENESIS) != roll.head:
        raise _fault(f"Roll {roll.number} does not match its head, so something was altered.")
    if previous and (roll.epoch < previous.epoch or roll.entry < previous.entry):
        raise _fault(f"Roll {roll.number} is out of order: it is older than the one before it.")


def _check_place(roll: Link, places: dict[str, int]) -> None:
    """Check that a post's rolls are in order. Places may be skipped, for secret rolls."""
    if roll.post in places and roll.place <= places[roll.post]:
        raise _fault(f"Roll {roll.number} is repeated or out of order within its post.")
    places[roll.post] = roll.place


def _check_dice(roll: Link, campaign: str, seed: bytes | None) -> None:
    if len(roll.faces) != len(roll.sides) or not all(
        1 <= face <= sides for face, sides in zip(roll.faces, roll.sides, strict=True)
    ):
        raise _fault(f"Roll {roll.number} has faces that its dice cannot show.")
    if seed is None:
        return
    source = seeded(
        seed,
        campaign=campaign,
        epoch=roll.epoch,
        member=roll.member,
        post=roll.post,
        place=roll.place,
    )
    if (faces := [source(sides) for sides in roll.sides]) != roll.faces:
        raise _fault(f"Roll {roll.number} shows {roll.faces}, but its seed gives {faces}.")
