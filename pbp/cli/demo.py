"""pbp demo"""

import re
import tempfile
from pathlib import Path

import click
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from pbp.cli.serving import serve
from pbp.demo import scene
from pbp.demo.players import DOMAIN, body
from pbp.demo.servers import MailServers
from pbp.game.names import fold
from pbp.shell_words import quoted

WIDTH = 96
_HIGHLIGHTS = {
    r"\[\[.*?\]\]": "bold cyan",
    r"«[^»]*»": "yellow",
    r": success": "bold green",
    r": failure": "bold red",
}


@click.command()
@click.option("--stay", is_flag=True, help="Leave the servers up, so that you can join in.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to keep the campaign and its mail. By default a new temporary folder.",
)
@click.pass_context
def demo(ctx: click.Context, stay: bool, into: Path | None) -> None:
    """Play a short game over real mail servers on this machine. It needs no account."""
    folder = (into or Path(tempfile.mkdtemp(prefix="pbp-demo-"))).resolve()
    console = Console(highlight=False, markup=False)
    with MailServers() as servers:
        campaign = scene.set_the_table(folder, servers)
        ctx.call_on_close(campaign.database.close)
        (folder / "mail").mkdir(exist_ok=True)
        saved: list[Path] = []
        for beat in scene.play(campaign, servers):
            console.print(_panel(beat), width=min(WIDTH, console.width))
            if beat.mail:
                name = f"{len(saved) + 1}-{fold(beat.caption).replace(' ', '-')}.html"
                saved.append(folder / "mail" / name)
                saved[-1].write_text(body(beat.mail, "html"), encoding="utf-8")

        click.echo("\nOpen these to see the mail as the players do:")
        click.echo("".join(f"  {path.as_uri()}\n" for path in saved))
        click.echo(f"Look round the campaign with:  pbp -C {quoted(folder)} log")
        if stay:
            click.echo(_joining_in(folder, servers))
            ctx.invoke(serve, folders=(folder,))


def _panel(beat: scene.Beat) -> Panel:
    # The first and last lines of a mail are there for quoting, not for reading.
    lines = body(beat.mail, "plain").strip().splitlines()[1:-1] if beat.mail else [beat.written]
    text = Text("\n".join(lines).strip())
    for pattern, style in _HIGHLIGHTS.items():
        text.highlight_regex(re.compile(pattern, re.S), style)
    return Panel(
        text,
        title=Text(beat.caption, "bold"),
        title_align="left",
        subtitle=Text(beat.mail["Subject"], "dim") if beat.mail else None,
        subtitle_align="right",
        border_style="green" if beat.mail else "blue",
    )


def _joining_in(folder: Path, servers: MailServers) -> str:
    return f"""
The game is running. Ctrl-C stops it.

From a mail client, log in as ann@{DOMAIN} (or bob@, or qm@) and press Reply on any mail:
  IMAP      {servers.host}, port {servers.imap_port}, no TLS
  SMTP      {servers.host}, port {servers.smtp_port}, no TLS
  Password  {servers.password}
Nothing signs mail here, so the QM is asked to confirm each mail that has commands.

From another shell:
  pbp -C {quoted(folder)} post --as Ann "I look back. [[check notice vs 8]]"
  pbp -C {quoted(folder)} status
"""
