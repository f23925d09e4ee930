"""What of a forum reader's post belongs to the story."""

from dataclasses import replace

from pbp.game.ledger import Post


def outcomes(post: Post) -> Post:
    """Only what it brought about, such as a pool being decided, and under no one's name."""
    parts = []
    for entry in post.entries:
        if not entry.aside and (entry.command is None or entry.author != post.author):
            parts.append(entry)
        elif decided := [note for note in entry.notes if note.kind == "calls.pooled"]:
            parts.append(entry.model_copy(update={"notes": decided}))
    return replace(post, speaker="", parts=tuple(parts))
