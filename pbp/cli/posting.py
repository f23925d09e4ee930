"""pbp post"""

import sys
from pathlib import Path

import click

from pbp import private_files
from pbp.campaign.campaign import Campaign
from pbp.campaign.notifications import Attachment, PicturesSent
from pbp.cli.terminal import Wordy, as_option, open_campaign, read_text, say, scene_option
from pbp.game.grammar import Command
from pbp.game.ledger import Post
from pbp.game.members import FIRST_QM
from pbp.game.privacy_requests import once_answered
from pbp.game.splitting import Typed, split_post
from pbp.images import picture_type
from pbp.posting.readers import names_at, readers_of
from pbp.posting.shell import post_from_shell
from pbp.posting.unsent import Unsent
from pbp.refusal import Refusal

DRAFT = "draft.md"
UNSENT = "unsent.md"


@click.command(cls=Wordy)
@as_option
@scene_option
@click.option("--to", metavar="NAMES", help="Only to these players and the QMs, or to “everyone”.")
@click.option(
    "--preview", metavar="NAME", help="Show it as this player would see it. Send nothing."
)
@click.option(
    "--attach",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A map or picture to send with it.",
)
@click.argument("text", nargs=-1)
def post(
    name: str,
    scene: str | None,
    to: str | None,
    preview: str | None,
    attach: tuple[Path, ...],
    text: tuple[str, ...],
) -> None:
    """Post to the story, in Markdown, with any [[commands]] in it.

    With no TEXT your editor opens, and the draft is kept until it is sent. With -, standard input
    is read.
    """
    if option := next((word for word in text if word[:2] == "--" and word[2:].isalpha()), None):
        raise click.NoSuchOption(
            option, possibilities=["--as", "--attach", "--preview", "--scene", "--to"]
        )
    campaign = open_campaign()
    if preview and name != FIRST_QM:
        raise Refusal("A preview is of the QM's own post. Leave out --as.")
    pictures = [_picture(path) for path in attach]
    draft = campaign.folder / DRAFT
    if not text:
        private_files.create(draft)
        click.edit(filename=str(draft))
        with draft.open("rb") as file:
            written = read_text(file)
    else:
        written = read_text(sys.stdin.buffer) if text == ("-",) else " ".join(text)

    parts = split_post(campaign.ruleset, _addressed(campaign, written) if to else written)
    if preview:
        command = Command(
            campaign.ruleset.vocabulary["preview"], frozenset(), "", {"player": preview}
        )
        parts.append(Typed(f"preview {preview}", command=command))
    try:
        made, sent = post_from_shell(campaign, parts, name, pictures, scene=scene, to=to)
    except Unsent as unsent:
        if text:  # a draft that is under way must not be overwritten
            private_files.create(draft := campaign.folder / UNSENT)
            draft.write_text(written, encoding="utf-8")
        raise Refusal(f"{unsent}\nIts text is kept in {draft}.") from None
    say(
        campaign.templates.render(
            f"shell/{'entries' if preview else 'post'}.txt", post=made
        ).strip()
    )
    if not preview:
        _say_where_it_went(campaign, made, sent)
    if not text and not preview and not any(entry.verb == "preview" for entry in made.entries):
        draft.replace(draft.with_suffix(".sent.md"))  # a refused part can still be copied from it


def _addressed(campaign: Campaign, written: str) -> str:
    with campaign.read() as tx:
        return once_answered(campaign.ruleset, written, names_at(tx.table()))


def _say_where_it_went(campaign: Campaign, made: Post, sent: PicturesSent) -> None:
    with campaign.read() as tx:
        say(tx.phrase("threads.posted", number=made.id, readers=readers_of(tx, made.thread)))
        if sent.names or sent.left_out:
            readers = readers_of(tx, sent.thread)
            say(tx.phrase("threads.pictures", **vars(sent), readers=readers, can_answer=False))


def _picture(path: Path) -> Attachment:
    content = path.read_bytes()
    if not (content_type := picture_type(content)):
        raise Refusal(f"{path} should be a PNG, JPEG, HEIC, GIF, WebP or PDF file.")
    return Attachment(path.name, content_type, content)
