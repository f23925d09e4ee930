"""A QM's story is not sent without the commands that go with it."""

from pbp.game.ledger import Post
from pbp.game.splitting import Typed
from pbp.posting.submission import Submission
from pbp.refusal import Refusal


class Unsent(Refusal):
    """The refusal of a QM's whole post. Whoever catches it gives the text back to the author."""

    def __init__(self, reasons: list[str], *, has_secrets: bool) -> None:
        super().__init__("\n".join(["The post was not sent, and nothing was rolled.", *reasons]))
        self.reasons, self.has_secrets = reasons, has_secrets


def check_is_whole(submission: Submission, post: Post) -> None:
    """Raise `Unsent` if a QM's post has story and one of the QM's own commands was refused.

    A player's waiting command may also run, and be refused, within the post. That does not count.
    """
    typed = {part.text for part in submission.parts if isinstance(part, Typed)}
    own = [e for e in post.entries if e.author == post.author and e.command in typed]
    spoken = (n for e in own if e.is_story for n in e.notes if n.thread == post.thread)
    has_story = post.prose or any(note.category == "speech" for note in spoken)
    if has_story and (refused := [entry.notes[0].text for entry in own if entry.refused]):
        others = (thread for thread in post.threads if thread != submission.thread)
        raise Unsent(refused, has_secrets=any(thread.is_private for thread in others))
