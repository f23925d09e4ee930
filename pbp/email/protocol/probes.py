"""A mail from the game to itself, which tests the way out and the way in."""

from datetime import datetime

from pbp.email.protocol.composing import compose
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.wire import wire_domain

_HEADER = "X-Pbp-Probe"


def probe(address: str, token: str, subject: str, text: str, date: datetime) -> bytes:
    return compose(
        sender=address,
        sender_name="pbp doctor",
        to=address,
        to_name="",
        subject=subject,
        text=text,
        html=None,
        message_id=f"<probe.{token}@{wire_domain(address.partition('@')[2])}>",
        date=date,
        reply_to=address,
        headers={_HEADER: token},
    )


def token_of(letter: Letter) -> str | None:
    # The token has a header of its own, since Outlook replaces the Message-ID.
    return next((value.strip() for value in letter.headers(_HEADER)), None)


def is_probe(letter: Letter) -> bool:
    return token_of(letter) is not None and letter.automatic
