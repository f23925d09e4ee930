"""Threads, the QM as a role, pictures without tags, and one name for the status of mail."""

import base64
import json
import re
from email import message_from_bytes, policy
from itertools import groupby
from operator import attrgetter
from typing import Any

import sqlalchemy as sa
from alembic import op

from pbp.images import without_tags
from pbp.pdfs import PDF, without_metadata
from pbp.store import search_index, trail_index

revision = "0002"
down_revision = "0001"

_CATEGORIES = {
    **dict.fromkeys(["talk.whisper", "talk.ooc", "talk.aloud", "talk.note"], "speech"),
    **dict.fromkeys(["pace.away", "pace.back"], "presence"),
    **dict.fromkeys(["bretwalda_battle.initiative", "bretwalda_battle.ambush_rolls"], "caption"),
    "table.held": "held",
    "calls.answered": "answer",
    "beliefs.awarded": "award",
}
_ALWAYS_SECRET = ("pace.order_filed", "pace.away_because", "table.withheld")
_HIDDEN_COMMAND = re.compile(r"\s*(?:roll\s+)?(?:secret|blind)\b", re.I)

Json = dict[str, Any]


def upgrade() -> None:
    _change_tables()
    db = op.get_bind()
    _mark_posts(db)
    secrets = _mark_entries(db)
    _mark_private_mail(db, secrets)
    _relay_secrets_left_to_the_digest(db, secrets, told=_mark_digests(db, secrets))
    _mark_private_calls(db)
    _strip_pictures(db)
    _empty_finished_mail(db)
    _add_indexes(db)


def _add_indexes(db: sa.Connection) -> None:
    """Build the search and undo indexes. The search index holds folded words, and no text."""
    op.execute(
        "CREATE VIRTUAL TABLE post_words USING "
        "fts5(words, content = '', detail = none, columnsize = 0, tokenize = ascii)"
    )
    op.execute(
        "CREATE TABLE trail_mark (mark INTEGER, entry INTEGER, PRIMARY KEY (mark, entry)) "
        "WITHOUT ROWID"
    )
    search_index.rebuild(db)
    trail_index.rebuild(db)


def _empty_finished_mail(db: sa.Connection) -> None:
    db.exec_driver_sql(
        "UPDATE raw_mail SET raw = x'' WHERE inbound IN (SELECT id FROM inbound "
        "WHERE status IN ('played', 'duplicate', 'refused', 'confirmation'))"
    )


def _change_tables() -> None:
    for table, old in (("inbound", "fate"), ("outbound", "stage")):
        op.drop_index(f"ix_{table}_{old}_id")
        op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO status")
        op.create_index(f"ix_{table}_status_id", table, ["status", "id"])
    for table in ("post", "picture", "outbound"):
        op.add_column(table, sa.Column("thread", sa.String, nullable=False, server_default=""))
    op.add_column("post", sa.Column("by_qm", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("post", sa.Column("character", sa.String))
    op.add_column("outbound", sa.Column("posts", sa.JSON))
    op.add_column("outbound", sa.Column("copies", sa.Integer, nullable=False, server_default="0"))
    op.add_column("inbound", sa.Column("post", sa.Integer))
    op.add_column("inbound", sa.Column("readers", sa.String))
    op.create_table(
        "mail_thread",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("thread", sa.String, nullable=False, unique=True),
        sa.Column("subject", sa.String, nullable=False),
    )
    op.drop_table("secret")


def _mark_posts(db: sa.Connection) -> None:
    """Mark the QM's posts, and give each player's post its character's key, found by name."""
    db.exec_driver_sql("UPDATE post SET by_qm = 1 WHERE author = 'qm'")
    renaming = """SELECT entry FROM entry WHERE instr(entry, '"path":["name"]')"""
    renames = [
        (change["key"], change.get("before"))
        for (text,) in db.exec_driver_sql(renaming).all()
        for change in json.loads(text).get("changes", ())
        if (change["kind"], change["path"]) == ("sheet", ["name"])
    ]
    names = db.exec_driver_sql(
        "SELECT key, json_extract(fields, '$.name') FROM record WHERE kind = 'sheet' ORDER BY id"
    ).all()
    for key, name in [*renames, *names]:
        db.exec_driver_sql(
            "UPDATE post SET character = ? WHERE speaker = ? AND NOT by_qm", (key, name)
        )


def _mark_entries(db: sa.Connection) -> dict[int, list[Json]]:
    """Add roles, categories and threads to entries. Returns the notes of posts with secrets."""
    notes: dict[int, list[Json]] = {}
    with_secrets = set()
    for number, post, text in db.exec_driver_sql("SELECT id, post, entry FROM entry").all():
        entry = json.loads(text)
        if entry["author"] == "qm":
            entry["by_qm"] = True
        for note in entry.get("notes", ()):
            is_turn = note["kind"].partition(".")[2].startswith("turn_")
            if category := "turn" if is_turn else _CATEGORIES.get(note["kind"]):
                note["category"] = category
            if _is_secret(entry, note):
                note["thread"] = {"players": _players(note["audience"])}
                with_secrets.add(post)
            note.pop("secret", None)
        told = (
            {"audience": n["audience"], "kind": n["kind"], "thread": n.get("thread")}
            for n in entry.get("notes", ())
        )
        notes.setdefault(post, []).extend(told)
        db.exec_driver_sql("UPDATE entry SET entry = ? WHERE id = ?", (_compact(entry), number))
    return {post: notes[post] for post in with_secrets}


def _is_secret(entry: Json, note: Json) -> bool:
    if note["audience"] == "everyone" or note["kind"] == "table.blind":
        return False
    hidden = bool(_HIDDEN_COMMAND.match(entry.get("command", "")))
    private_roll = _players(note["audience"]) and (
        note.get("rolls") or note["kind"] == "calls.called"
    )
    return bool(note.get("secret") or note["kind"] in _ALWAYS_SECRET or hidden or private_roll)


def _mark_private_mail(db: sa.Connection, notes: dict[int, list[Json]]) -> None:
    """Put mail that held secret words, or only secrets, in a private thread, for its replies."""
    query = """SELECT outbound.id, member, post, parts FROM outbound JOIN post ON post = post.id
        WHERE kind IN ('receipt', 'relay')"""
    for number, member, post, parts in db.exec_driver_sql(query).all():
        seen = [
            n for n in notes.get(post, ()) if n["audience"] == "everyone" or member in n["audience"]
        ]
        if not (secret := [note for note in seen if note["thread"]]):
            continue
        has_prose = any(isinstance(part, str) and part.strip() for part in json.loads(parts))
        is_mixed = has_prose or any(note["audience"] == "everyone" for note in seen)
        if any(map(_is_worded, secret)) or not is_mixed:
            in_all = set.intersection(*(set(note["thread"]["players"]) for note in secret))
            thread = json.dumps([sorted(in_all), 0])
            db.exec_driver_sql("UPDATE outbound SET thread = ? WHERE id = ?", (thread, number))


def _is_worded(note: Json) -> bool:
    return bool(note["thread"]) and note["kind"] not in ("rolls.rolled", "calls.answered")


def _mark_digests(db: sa.Connection, notes: dict[int, list[Json]]) -> int:
    """Put digests that held secret words in private threads, and note what unsent ones cover.

    Returns the last post before the first digest that is unsent, or still to be written.
    """
    fact = "SELECT value FROM fact WHERE name = 'digest.through'"
    told = last = int(db.exec_driver_sql(fact).scalar() or 0)
    posts = db.exec_driver_sql("SELECT id, at FROM post WHERE id <= ? ORDER BY id", (last,)).all()
    digests = db.exec_driver_sql(
        "SELECT id, member, status, queued FROM outbound WHERE kind = 'digest' ORDER BY id"
    ).all()
    done = 0
    for queued, mails in groupby(digests, key=attrgetter("queued")):
        first = done
        while done < len(posts) and posts[done].at <= queued:
            done += 1
        if not (covered := [post.id for post in posts[first:done]]):
            continue
        worded = (note for post in covered for note in notes.get(post, ()) if _is_worded(note))
        hearers = {member for note in worded for member in note["audience"]}
        for number, member, status, _ in mails:
            if member in hearers:
                thread = json.dumps([_players([member]), 0])
                db.exec_driver_sql("UPDATE outbound SET thread = ? WHERE id = ?", (thread, number))
            if status in ("queued", "held", "failed"):
                _note_issue(db, number, queued[:10], covered[0] - 1, covered[-1])
            if status == "queued":
                told = min(told, covered[0] - 1)
    return told


def _note_issue(db: sa.Connection, mail: int, day: str, after: int, through: int) -> None:
    issue = json.dumps({"day": day, "after": after, "through": through, "reveal": None})
    db.exec_driver_sql("UPDATE outbound SET post = ? WHERE id = ?", (through, mail))
    db.exec_driver_sql(
        "INSERT OR REPLACE INTO fact (name, value) VALUES (?, ?)",
        (f"digest.issue {through}", issue),
    )


def _relay_secrets_left_to_the_digest(
    db: sa.Connection, notes: dict[int, list[Json]], told: int
) -> None:
    """Queue relays for the secrets that were waiting for a digest, which no longer carries them."""
    waiting = """SELECT post.id, record.key, post.at FROM post, record
        WHERE kind = 'member' AND record.key != author AND NOT json_extract(fields, '$.left') AND (
            (post.id, record.key) IN (SELECT post, member FROM outbound WHERE status = 'folded')
            OR post.id > ? AND json_extract(fields, '$.delivery') = 'digest'
            AND (post.id, record.key) NOT IN
                (SELECT post, member FROM outbound WHERE kind = 'relay'))"""
    queue = """INSERT INTO outbound
        (kind, member, recipient, token, post, thread, queued, status, attempts, why)
        SELECT 'relay', member, address, lower(hex(randomblob(8))), ?, ?, ?, 'queued', 0, ''
        FROM address WHERE member = ? ORDER BY id LIMIT 1"""
    for post, member, at in db.exec_driver_sql(waiting, (told,)).all():
        theirs = (n for n in notes.get(post, ()) if n["thread"] and member in n["audience"])
        for thread in {json.dumps([note["thread"]["players"], 0]) for note in theirs}:
            db.exec_driver_sql(queue, (post, thread, at, member))


def _mark_private_calls(db: sa.Connection) -> None:
    for number, text in db.exec_driver_sql(
        "SELECT id, fields FROM record WHERE kind = 'call'"
    ).all():
        call = json.loads(text)
        if call["audience"] != "everyone" and (players := _players(call["audience"])):
            call["thread"] = {"players": players, "scene": 0}
            db.exec_driver_sql(
                "UPDATE record SET fields = ? WHERE id = ?", (json.dumps(call), number)
            )


def _strip_pictures(db: sa.Connection) -> None:
    """Strip camera tags from stored pictures.

    A picture that cannot be stripped is shown only to the QMs, and is left out of unsent mail.
    """
    for number, content_type in db.exec_driver_sql("SELECT id, content_type FROM picture").all():
        content = db.exec_driver_sql(
            "SELECT content FROM picture WHERE id = ?", (number,)
        ).scalar_one()
        if (clean := _stripped(content_type, content)) is None:
            hide = """UPDATE picture SET thread = '[[], 0]'
                WHERE post = (SELECT post FROM picture WHERE id = ?)"""
            db.exec_driver_sql(hide, (number,))
        elif clean != content:
            db.exec_driver_sql("UPDATE picture SET content = ? WHERE id = ?", (clean, number))
    pictured = """SELECT id FROM outbound WHERE instr(raw, CAST('Content-Type: image/' AS BLOB))
        OR instr(raw, CAST('Content-Type: application/pdf' AS BLOB))"""
    for (number,) in db.exec_driver_sql(pictured).all():
        raw = db.exec_driver_sql("SELECT raw FROM outbound WHERE id = ?", (number,)).scalar_one()
        mail = message_from_bytes(raw)
        for part in (
            p for p in mail.walk() if p.get_content_maintype() in ("image", "application")
        ):
            content = base64.b64decode(str(part.get_payload()))
            clean = _stripped(part.get_content_type(), content) or b""
            part.set_payload(base64.encodebytes(clean).decode())
        raw = mail.as_bytes(policy=policy.compat32.clone(linesep="\r\n", max_line_length=998))
        db.exec_driver_sql("UPDATE outbound SET raw = ? WHERE id = ?", (raw, number))


def _stripped(content_type: str, content: bytes) -> bytes | None:
    return without_metadata(content) if content_type == PDF else without_tags(content)


def _players(audience: list[str]) -> list[str]:
    return sorted(set(audience) - {"qm"})


def _compact(entry: Json) -> str:
    """Write an entry's JSON exactly as pydantic does, since queries search the stored text."""
    return json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
