"""What of a forum reader's post belongs to the story."""

from dataclasses import replace

from pbp.game.ledger import Post


def outcomes(post: Post) -> Post:
    """Reduce a forum reader's post to what it set off, such as a pool's result, with no speaker."""
    parts = []
    for entry in post.entries:
        if not entry.aside and (entry.command is None or entry.author != post.author):
            parts.append(entry)
        elif decided := [note for note in entry.notes if note.kind == "calls.pooled"]:
            parts.append(entry.model_copy(update={"notes": decided}))
    return replace(post, speaker="", parts=tuple(parts))
