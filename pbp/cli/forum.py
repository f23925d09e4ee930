"""pbp import and pbp export bbcode"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import get_args

import click

from pbp.campaign.campaign import Campaign
from pbp.cli.terminal import open_campaign, progress, say
from pbp.forum import exporting
from pbp.forum.exporting import Reach
from pbp.forum.files import files_in, read_file
from pbp.forum.importing import import_posts
from pbp.forum.links import is_url
from pbp.forum.markdown_to_bbcode import Forum
from pbp.forum.pages import ThreadPage
from pbp.forum.posts import ForumPost
from pbp.forum.report import ImportReport
from pbp.game.splitting import cleaned
from pbp.refusal import Refusal


@click.command("import")
@click.argument(
    "sources", metavar="[URL | FILE... | FOLDER]", nargs=-1, type=click.Path(allow_dash=True)
)
@click.option("--new-thread", is_flag=True, help="The game has moved to this thread.")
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
    sources: tuple[str, ...],
    new_thread: bool,
    author: str | None,
    member: str | None,
    at: datetime | None,
    again: bool,
) -> None:
    """Play a forum's thread from its address to its end, or saved pages, or one post's BBCode.

    - is standard input. With nothing, the thread in campaign.toml is read now. Each post runs once,
    however often it is imported. Members whom “forum link” has named play as by mail. Anyone else
    can only vote and join pooled rolls.
    """
    if author and member:
        raise click.UsageError("Give --author or --as, not both.")
    campaign = open_campaign()
    if not sources or any(map(is_url, sources)):
        if sources[1:] or author or member:
            raise click.UsageError("Give one address by itself. It is read to the thread's end.")
        _import_thread(campaign, next(iter(sources), None), new_thread=new_thread)
        return
    if member:
        with campaign.read() as tx:
            named = tx.named(member)
        author = next(iter(named.forum_names), named.name)
    author = " ".join(cleaned(author or "").split())

    zone, files = campaign.settings.zone, [file for name in sources for file in files_in(name)]
    written = at and at.replace(tzinfo=zone)
    pages: list[ThreadPage] = []
    pasted: list[ForumPost] = []
    with progress("Reading", len(files)) as advance:
        for file in files:
            read = read_file(file, zone, campaign.clock(), author, written)
            pages += [read] if isinstance(read, ThreadPage) else []
            pasted += [read] if isinstance(read, ForumPost) else []
            advance(1)
    with progress("Importing", sum(len(page.posts) for page in pages) + len(pasted)) as advance:
        report = import_posts(
            campaign,
            pages,
            pasted,
            as_member=member,
            again=again,
            new_thread=new_thread,
            progress=advance,
        )
    _tell(campaign, report, pasted=bool(pasted))


def _import_thread(campaign: Campaign, url: str | None, *, new_thread: bool) -> None:
    from pbp.forum import following  # only this needs the web client

    if url:
        with _page_progress() as advance:
            fetched = following.fetch(campaign, url, advance)
        pages, problem = fetched.pages, fetched.problem
        with progress("Importing", sum(len(page.posts) for page in pages)) as imported:
            report = import_posts(
                campaign, pages, new_thread=new_thread, is_to_the_end=not problem, progress=imported
            )
        url = pages[-1].url if pages else None
    elif campaign.settings.forum.thread:
        with _page_progress() as advance:
            report, problem = following.follow(campaign, advance, reread=True)
    else:
        raise click.UsageError("Give the thread's address, or its saved pages.")
    if report.read or report.other_threads or not problem:
        _tell(campaign, report, pasted=False)
    if problem:
        facts = {"reason": str(problem), "address": url}
        raise Refusal(campaign.templates.phrase("forum.stopped_short", facts))


@contextmanager
def _page_progress() -> Iterator[Callable[[ThreadPage], None]]:
    """Show a progress bar for a thread's pages, once the first page says how many there are."""
    with ExitStack() as stack:
        bars: list[Callable[[int], object]] = []

        def advance(page: ThreadPage) -> None:
            if not bars:
                bars.append(stack.enter_context(progress("Reading pages", 1 + page.pages_after)))
            bars[0](1)

        yield advance


def _tell(campaign: Campaign, report: ImportReport, *, pasted: bool) -> None:
    phrase = campaign.templates.phrase
    if report.other_threads and not report.read:
        raise Refusal(phrase("forum.other_thread", {"threads": report.other_threads}))
    say(phrase("forum.imported", {"report": report, "pasted": pasted}))


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--forum",
    type=click.Choice(get_args(Forum), case_sensitive=False),
    help="With xenforo, tables and spoilers are used; phpbb suits any forum. "
    "By default it is that of the imported thread.",
)
@click.option("--results", is_flag=True, help="Only the rolls and rulings, without the story.")
@click.option(
    "--tally", "of_tally", is_flag=True, help="The count of the open ballots, or the last."
)
@click.option("--sheet", metavar="NAME", help="A character's sheet.")
@click.option("--again", is_flag=True, help="The same posts as last time.")
@click.option("--all", "everything", is_flag=True, help="From the start of the game.")
def bbcode(
    path: Path,
    forum: Forum | None,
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
        with campaign.read() as tx:
            _write(path, exporting.tally(tx, forum))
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
