"""Dice that follow from a seed, so that anyone who is later shown the seed can check them."""

import hashlib
import hmac
from itertools import count
from typing import Final

from pbp.dice.roll import Source

VERSION: Final = 1
SEED_BYTES = 32
_DIGESTS = 2**256


def commitment(seed: bytes) -> str:
    """Return the hash that is published beforehand, which fixes a seed without revealing it."""
    return hashlib.sha256(seed).hexdigest()


def seeded(seed: bytes, *, campaign: str, epoch: int, member: str, post: str, place: int) -> Source:
    """The source for one roll: the one at `place` in the post whose key is `post`."""
    roll = pack(VERSION, campaign, epoch, member, post, place)
    dice = count(1)

    def draw(sides: int) -> int:
        die, attempt = next(dice), 0
        # Numbers past the last whole multiple of `sides` would favour the low faces.
        even_share = _DIGESTS - _DIGESTS % sides
        while True:
            drawn = int.from_bytes(hmac.digest(seed, roll + pack(die, sides, attempt), "sha256"))
            if drawn < even_share:
                return drawn % sides + 1
            attempt += 1

    return draw


def pack(*fields: str | int) -> bytes:
    """Each field as text after its length, so that no two lists of fields give the same bytes."""
    texts = [str(field).encode() for field in fields]
    return b"".join([len(text).to_bytes(4) + text for text in texts])
