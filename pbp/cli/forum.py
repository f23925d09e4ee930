"""pbp import and pbp export bbcode"""

from datetime import datetime
from pathlib import Path
from typing import IO, get_args

import click

from pbp.cli.terminal import open_campaign, progress, read_text, say
from pbp.forum import exporting
from pbp.forum.bbcode import read_bbcode
from pbp.forum.exporting import Forum, Reach
from pbp.forum.importing import import_posts
from pbp.forum.pages import is_page, read_page
from pbp.forum.posts import ForumPost
from pbp.game.splitting import cleaned
from pbp.refusal import Refusal


@click.command("import")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb", lazy=True)
)
@click.option("--author", metavar="NAME", help="The forum name of whoever wrote the pasted post.")
@click.option("--as", "member", metavar="NAME", help="The member who wrote the pasted post.")
@click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"]),
    metavar="'YYYY-MM-DD HH:MM'",
    help="When the pasted post was written, in the campaign's time zone. By default, now.",
)
@click.option("--again", is_flag=True, help="The pasted post is new, though its words are not.")
def import_(
    files: tuple[IO[bytes], ...],
    author: str | None,
    member: str | None,
    at: datetime | None,
    again: bool,
) -> None:
    """Play thread pages saved from XenForo or phpBB, or one post's BBCode. - is standard input.

    Each post runs once, however often it is imported. Members whom “forum link” has named play as
    by mail. Anyone else can only vote and join pooled rolls.
    """
    if author and member:
        raise click.UsageError("Give --author or --as, not both.")
    campaign = open_campaign()
    zone = campaign.settings.zone
    if member:
        with campaign.read() as tx:
            named = tx.named(member)
        author = next(iter(named.forum_names), named.name)
    author = " ".join(cleaned(author or "").split())

    posts: list[ForumPost] = []
    for file in files:
        with file:
            text = read_text(file)
        try:
            # BBCode may show some HTML, but does not start with it.
            if is_page(text) and (not author or text.lstrip().startswith("<")):
                posts += read_page(text, zone, campaign.clock()).posts
            elif not text.strip():
                raise Refusal("It is empty.")
            elif not author:
                raise Refusal(
                    "It is not a saved page. If it is one post's BBCode, say whose it is, with "
                    "--author FORUM-NAME or --as MEMBER."
                )
            else:
                written = at and at.replace(tzinfo=zone)
                posts.append(ForumPost("the forum", None, author, read_bbcode(text)[0], written))
        except Refusal as refusal:
            raise Refusal(f"Nothing was imported, because of {file.name}. {refusal}") from None

    with progress("Importing", len(posts)) as advance:
        report = import_posts(campaign, posts, as_member=member, again=again, progress=advance)
    pasted = any(post.number is None for post in posts)
    say(campaign.templates.phrase("forum.imported", {"report": report, "pasted": pasted}))


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--forum",
    type=click.Choice(get_args(Forum), case_sensitive=False),
    default="phpbb",
    help="With xenforo, tables and spoilers are used. The default suits both.",
)
@click.option("--results", is_flag=True, help="Only the rolls and rulings, without the story.")
@click.option("--tally", "of_tally", is_flag=True, help="The count of the latest ballot.")
@click.option("--sheet", metavar="NAME", help="A character's sheet.")
@click.option("--again", is_flag=True, help="The same posts as last time.")
@click.option("--all", "everything", is_flag=True, help="From the start of the game.")
def bbcode(
    path: Path,
    forum: Forum,
    results: bool,
    of_tally: bool,
    sheet: str | None,
    again: bool,
    everything: bool,
) -> None:
    """Write what is new since the last export as forum text. PATH may be -, for standard output.

    It holds only what is public. It replaces an earlier export at PATH, but no other file.
    """
    if sum(map(bool, (results or again or everything, of_tally, sheet))) > 1:
        raise click.UsageError("--tally and --sheet each go alone, or with --forum.")
    if again and everything:
        raise click.UsageError("Give --again or --all, not both.")
    campaign = open_campaign()
    if of_tally:
        _write(path, exporting.tally(campaign, forum))
    elif sheet:
        _write(path, exporting.sheet(campaign, sheet, forum))
    else:
        reach: Reach = "again" if again else "all" if everything else "new"
        export = exporting.news(campaign, "results" if results else "update", reach, forum)
        if not export.text:
            click.echo("Nothing is new to write. --again repeats the last export.", err=True)
            return
        _write(path, export.text)
        if not again:
            exporting.mark_exported(campaign, export)


def _write(path: Path, text: str) -> None:
    text = cleaned(text) + "\n"
    if path == Path("-"):
        click.echo(text, nl=False)
    else:
        exporting.FILE.save(text, path)
        click.echo(f"Wrote {len(text):,} characters to {path}.", err=True)
