"""pbp export and pbp verify"""

from pathlib import Path
from typing import IO

import click

from pbp.campaign.templates import Templates
from pbp.cli.forum import bbcode
from pbp.cli.terminal import open_campaign, progress, read_text, say
from pbp.dice import chain
from pbp.reports import dice_ledger
from pbp.reports.chronicle import site

MAX_LEDGER_BYTES = 200_000_000


@click.group()
def export() -> None:
    """Write the public record: a web site, forum text or the dice ledger."""


export.add_command(bbcode)


@export.command()
@click.argument("path", type=click.Path(file_okay=False, path_type=Path))
@click.option("--as", "name", metavar="NAME", help="Make this player's own copy, with secrets.")
def html(path: Path, name: str | None) -> None:
    """Write the chronicle, a web site that needs no server, into the folder PATH.

    It replaces an earlier chronicle there, and leaves every other file alone.
    """
    with open_campaign().read() as tx:
        reader = None if name is None else tx.named(name)
        with progress("Writing the chronicle", site.steps(tx)) as advance:
            outline = site.write(tx, reader, path, advance)
        page = path / site.CONTENTS
        size = {"posts": outline.posts, "scenes": len(outline.chapters)}
        say(tx.phrase("exports.chronicle", page=page, reader=reader, **size))


@export.command()
@click.argument("path", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def ledger(path: Path) -> None:
    """Write the public rolls and the revealed seeds as JSON, for “pbp verify”.

    With - for PATH, print them.
    """
    with open_campaign().read() as tx:
        with progress("Reading the rolls", tx.chain.length) as advance:
            dice = dice_ledger.dice_ledger(tx, advance)
        if path == Path("-"):
            click.echo(dice_ledger.as_text(dice).encode(), nl=False)
        else:
            dice_ledger.FILE.save(dice_ledger.as_text(dice), path)
            seeds = sum(1 for epoch in dice.epochs if epoch.seed)
            say(tx.phrase("exports.ledger", rolls=len(dice.rolls), seeds=seeds, path=path))


@click.command(epilog=f"FILE is UTF-8 text of at most {MAX_LEDGER_BYTES // 10**6} MB.")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--commitment",
    "commitments",
    metavar="HEX",
    multiple=True,
    help="A seed's commitment, from your welcome mail or a digest. Give as many as you have.",
)
@click.option(
    "--head",
    "heads",
    metavar="HEX",
    multiple=True,
    help="The dice chain's head, from a receipt or a digest. Give as many as you have.",
)
def verify(file: IO[bytes], commitments: tuple[str, ...], heads: tuple[str, ...]) -> None:
    """Check an exported dice ledger against your own mail. It needs no campaign."""
    dice = chain.DiceLedger.read(read_text(file, MAX_LEDGER_BYTES))
    with progress("Checking the rolls", len(dice.rolls)) as advance:
        report = chain.verify(dice, commitments=commitments, heads=heads, progress=advance)
    facts = dice_ledger.findings(dice, report)
    say(Templates(None).render("shell/verify.txt", gave_heads=bool(heads), **facts).strip())
