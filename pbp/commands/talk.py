"""Words that are not the plain story: whispers, table talk, passages and notes."""

from contextlib import suppress
from typing import Annotated

from pbp.game.audience import EVERYONE, QMS, audience_key, with_qm
from pbp.game.grammar import Command, split_free_text
from pbp.game.names import QM_NAMES, find, fold
from pbp.game.table import Table
from pbp.game.values import Passage, Reads, listed
from pbp.game.verbs import verb
from pbp.refusal import Refusal


def _hearers(table: Table, words: str) -> dict[str, tuple[str, ...]]:
    """Map each name that a whisper is addressed to, to the audience keys that it stands for."""
    named: list[tuple[str, tuple[str, ...]]] = [(title, (QMS,)) for title in QM_NAMES]
    named += [(member.name, (audience_key(member),)) for member in table.members()]
    for sheet in table.nameable():
        if sheet.status == "active":
            named += [(name, tuple(sheet.players)) for name in (sheet.name, *sheet.aliases)]
    if fold(words).startswith("to "):
        words = words.split(maxsplit=1)[1]
    with suppress(Refusal):
        return {words: find("player or character", words, named)}
    return {name: find("player or character", name, named) for name in listed(words) or [words]}


@verb(aliases=("w",), private=True)
def whisper(
    table: Table,
    to: Annotated[dict[str, tuple[str, ...]], Reads(_hearers, greedy=True)],
    *,
    words: Passage,
) -> None:
    """Say something that only the QM, and anyone you name, will read.

    It starts a private thread, and a reply stays in it. The others are not even told.

    [[whisper qm: I pocket the ring]] [[whisper Ann, Bob: run]]
    """
    hearers = [member for members in to.values() for member in members]
    for hearer in hearers:
        table.require_here(hearer)
    table.tell(
        with_qm(table.author.key, *hearers),
        "talk.whisper",
        who=table.author.name,
        to=["the QM" if members == (QMS,) else name for name, members in to.items()],
        words=words,
        secret=True,
        category="speech",
    )


@verb(aside=True, public=True)
def ooc(table: Table, *, words: Passage) -> None:
    """Talk out of character. Everyone gets it, but it stays out of the chronicle.

    [[ooc: back on Monday]]
    """
    table.tell(EVERYONE, "talk.ooc", who=table.author.name, words=words, category="speech")


@verb(public=True)
def aloud(table: Table, *, words: Passage) -> None:
    """Set off a passage, such as a letter or an inscription. By mail, lines after > are dropped.

    [[aloud: Here lies Osric, who kept the ford]]
    """
    table.tell(EVERYONE, "talk.aloud", words=words, category="speech")


@verb(aside=True, private=True)
def note(table: Table, *, words: Passage) -> None:
    """Keep a note for yourself, which no player is shown. “notes” sends them all back.

    [[note: the reeve is lying about the ford]]
    """
    kind = "talk.note" if table.by_qm else "talk.own_note"
    table.reply(kind, words=words, secret=True, category="speech")


def note_with_a_title(table: Table, text: str) -> list[Command]:
    """Read `note Miller: he limps` as one note. A player's name may be meant to address it."""
    title, words = split_free_text(text)
    is_a_title = words and not title.lower().startswith(("to ", "for "))
    if not is_a_title or any(fold(each.name) == fold(title) for each in table.members()):
        return []
    return [Command(note, frozenset(), f": {text}")]
