"""pbp doctor"""

import click

from pbp.admin import folder_checks
from pbp.admin.doctor import examine
from pbp.app import open_campaign
from pbp.cli.terminal import folder
from pbp.cli.wrapping import wrapped
from pbp.game.splitting import cleaned
from pbp.refusal import Refusal

_MARKS = {
    "ok": ("ok", "green"),
    "warning": ("WARN", "yellow"),
    "failed": ("FAIL", "red"),
    "skipped": ("--", None),
}


@click.command()
@click.option(
    "--wait",
    type=click.FloatRange(0, 3600),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long the test mail may take to come back.",
)
@click.option("--make-private", is_flag=True, help="First shut others out of the game's files.")
def doctor(wait: float, make_private: bool) -> None:
    """Check the settings, the database, DNS, both logins and a round trip through the mailbox.

    It sends one test mail to the game's own address. It is safe while the server runs.
    """
    if make_private:
        folder_checks.make_private(folder())
    failed, warned = [], False
    for finding in examine(folder(), open_campaign, wait):
        mark, colour = _MARKS[finding.verdict]
        if finding.verdict == "failed":
            if finding.check == "Settings":  # nothing else can be checked
                raise Refusal(finding.words)
            failed.append(finding.check)
        warned |= finding.verdict == "warning"
        line = wrapped(cleaned(finding.words), f"{mark:6}{finding.check:14}")
        click.echo(click.style(mark, fg=colour) + line.removeprefix(mark))
    if failed:
        raise Refusal(f"Put right what failed ({', '.join(failed)}), and run “pbp doctor” again.")
    click.echo("The game can run, but see the warning above." if warned else "All is well.")
