"""One post as its many readers see it."""

from pbp.game.audience import EVERYONE, OUTSIDER, Reader, Thread
from pbp.game.ledger import Post


class Viewpoints:
    """Most players have no part in a post, so what they see of it is worked out once for all."""

    def __init__(self, post: Post) -> None:
        self.post = post
        notes = (note for entry in post.entries for note in entry.notes)
        private = {post.thread.audience, *(note.audience for note in notes)} - {EVERYONE}
        self._insiders = {entry.author for entry in post.entries}.union(*private)
        self._seen: dict[tuple[str, Thread], Post] = {}

    def of(self, reader: Reader) -> Reader:
        """Return `OUTSIDER` for a reader who is shown the same words as one, or else the reader."""
        return reader if reader.is_qm or reader.key in self._insiders else OUTSIDER

    def seen_in(self, thread: Thread, reader: Reader) -> Post:
        """What a reader may see of the post in one thread."""
        viewer = self.of(reader)
        if (key := (viewer.key, thread)) not in self._seen:
            self._seen[key] = self.post.seen_by(viewer).in_threads(thread.__eq__)
        return self._seen[key]
