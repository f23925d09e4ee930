"""pbp init and pbp password"""

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

import click
from tzlocal import get_localzone_name

from pbp import rulesets
from pbp.admin.folder_checks import RiskyFolder, check_location
from pbp.admin.members import deliverable
from pbp.app import create_campaign
from pbp.campaign import settings
from pbp.campaign.creating import name_for
from pbp.campaign.folders import check_vacant
from pbp.campaign.settings import CampaignSettings
from pbp.campaign.zones import zone_name
from pbp.cli.terminal import folder as campaign_folder
from pbp.cli.terminal import read_text, say
from pbp.cli.wrapping import wrapped
from pbp.email import credentials
from pbp.email.protocol.routing import mailbox_of
from pbp.email.protocol.transport.account import Server
from pbp.email.protocol.transport.providers import provider_for
from pbp.refusal import Refusal
from pbp.shell_words import quoted

T = TypeVar("T")

PROTOCOLS: tuple[Literal["imap", "smtp"], ...] = ("imap", "smtp")


@click.command()
@click.argument(
    "folder", metavar="DIR", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--rules",
    metavar="|".join(rulesets.SHIPPED),
    help="A rulebook, a ready system, or a .toml file of your own.",
)
@click.option("--address", metavar="ADDRESS", help="The game's own mailbox.")
@click.option("--qm", metavar="ADDRESS", help="Your own address.")
@click.option("--name", metavar="NAME", help="For the subject of every mail. [from DIR]")
@click.option("--timezone", metavar="ZONE", help="For the digest and deadlines. [this machine's]")
@click.option("--imap", metavar="URL", help="Such as imaps://imap.example.org. [from --address]")
@click.option("--smtp", metavar="URL", help="Such as smtps://smtp.example.org. [from --address]")
@click.option("--login", metavar="NAME", help="The name to log in with. [from --address]")
@click.option("--forum", metavar="URL", help="A thread to follow. With it, a mailbox is optional.")
def init(folder: Path | None, forum: str | None, **flags: str | None) -> None:
    """Make a campaign. On a terminal, it asks for what you leave out.

    The servers of Gmail, Fastmail, iCloud, Yahoo and Outlook.com are known from the address.
    """
    written: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    written["mail"] = {key: written.pop(key) for key in (*PROTOCOLS, "login") if key in written}
    written["timezone"] = written.get("timezone") or _local_zone()
    written["forum"] = {"thread": forum} if forum else {}
    is_by_mail = not forum or "address" in written
    written = written if is_by_mail else settings.NO_MAIL | written
    missing = [f"--{name}" for name in ("rules", "address", "qm") if name not in written]
    if folder:
        check_vacant(folder)
    if _on_a_terminal():
        folder = folder or _ask("A new folder for the campaign", _vacant, "campaign")
        if missing:
            _ask_about_the_game(written, folder)
        if is_by_mail:
            _ask_about_the_servers(written)
    elif missing or not folder:
        raise click.UsageError(
            f"Missing {', '.join(missing if folder else ['DIR', *missing])}. For example: "
            "pbp init saga --rules bretwalda --address saga@gmail.com --qm you@example.org"
        )
    for address in (written["address"], written["qm"]):
        deliverable(address)

    campaign = create_campaign(folder, **written)
    campaign.database.close()
    _introduce(campaign.settings, folder)


@click.command()
def password() -> None:
    """Store the mailbox's password in the system keyring, or replace it.

    It is asked for on a terminal, and otherwise read from standard input.
    """
    game = settings.load(campaign_folder())
    if not credentials.has_keyring():
        raise Refusal(f"This machine has no keyring. Instead, {credentials.WITHOUT_KEYRING}.")
    if sys.stdin.isatty():
        _tell(credentials.how_to_get_one(game))
        secret = _ask_secret(f"Password for {credentials.login(game).name}")
    else:
        secret = read_text(sys.stdin.buffer).partition("\n")[0].strip()
    if not secret:
        raise Refusal("No password was given, so nothing has changed.")
    credentials.store(game, secret)
    say("The password is in the system keyring. “pbp doctor” tries it.")
    if (source := credentials.source(game)) != "the system keyring":
        say(f"It is not used while {source} is set.")


def _ask_about_the_game(written: dict[str, Any], folder: Path) -> None:
    def own_address(typed: str) -> str:
        return settings.validated({**written, "qm": deliverable(typed)}).qm

    if "name" not in written:
        written["name"] = _ask("The campaign's name", _valid("name"), name_for(folder))
    if "rules" not in written:
        _tell(f"The rules are a .toml file of your own, or one of {', '.join(rulesets.SHIPPED)}.")
        written["rules"] = _ask("Rules", lambda typed: _valid("rules")(typed) and typed)
    if "address" not in written:
        _tell("The game needs a mailbox of its own, which players write to. A free one will do.")
        written["address"] = _ask("The game's address", deliverable)
    if "qm" not in written:
        _valid_so_far(written)  # or a bad flag would be blamed on every answer
        written["qm"] = _ask("Your own address", own_address)


def _ask_about_the_servers(written: dict[str, Any]) -> None:
    game, mail = _valid_so_far(written), written["mail"]
    unknown = [
        protocol
        for protocol in PROTOCOLS
        if not (getattr(game.mail, protocol) or os.environ.get(f"PBP_{protocol.upper()}"))
    ]
    if not unknown:
        return
    domain = game.address.partition("@")[2]
    _tell(f"The servers for {domain} are in its provider's help, under IMAP and SMTP.")
    for protocol in unknown:
        mail[protocol] = _ask(f"{protocol.upper()} server", _url(protocol), f"{protocol}.{domain}")
    if "login" not in mail and mailbox_of(game.address) != game.address:
        mail["login"] = _ask("Login name", str, mailbox_of(game.address))


def _valid_so_far(written: dict[str, Any]) -> CampaignSettings:
    stand_ins = {"name": "Game", "rules": next(iter(rulesets.MODULES))}
    return settings.validated({**stand_ins, "address": "game@pbp", "qm": "qm@pbp", **written})


def _valid(name: str) -> Callable[[str], str]:
    return lambda typed: getattr(_valid_so_far({name: typed}), name)


def _url(protocol: Literal["imap", "smtp"]) -> Callable[[str], str]:
    """Make a reader that accepts a server's `host:port`, as providers give it, or its URL."""

    def read(typed: str) -> str:
        scheme = protocol if typed.endswith((":25", ":143", ":587")) else f"{protocol}s"
        url = typed if "://" in typed else f"{scheme}://{typed}"
        Server.parse(url, protocol)
        return url

    return read


def _vacant(typed: str) -> Path:
    check_vacant(folder := Path(typed).expanduser())
    return folder


def _local_zone() -> str:
    with warnings.catch_warnings(action="ignore"), suppress(LookupError, ValueError, Refusal):
        return zone_name(get_localzone_name() or "UTC")
    return "UTC"


def _introduce(game: CampaignSettings, folder: Path) -> None:
    say(f"{game.name} is ready, in {folder}.")
    try:
        check_location(folder)
    except RiskyFolder as risk:
        _tell(f"Take care: {risk}")
    if not game.has_mailbox:
        _suggest(
            folder,
            {
                "pbp forum link qm: YOUR-FORUM-NAME": "so that your updates are known",
                "pbp import": "read the thread",
                "pbp ballot early: QUESTION": "count from your last update",
                "pbp tally": "",
            },
        )
        return
    _tell(
        f"Players write to {game.address}. The digest goes out at {game.digest_time:%H:%M}, "
        f"{game.timezone} time. {settings.FILE} has these settings and more."
    )
    provider = provider_for(game.address)
    if provider and provider.alters_mail:
        _tell(
            f"{provider.name} alters the mail that it stores, so you will have to confirm each "
            "command that you send by mail. Another provider suits the game's mailbox better."
        )
    if not (game.mail.imap and game.mail.smtp):
        _tell(f"Set imap and smtp under [mail] in {folder / settings.FILE}.")
    steps = {
        **_arrange_password(game),
        "pbp doctor": "try the mailbox",
        "pbp player add Ann ann@example.org": "and so for each player",
        "pbp serve": "answer posts as they come",
        "pbp service install": "or do that in the background, for good",
    }
    _suggest(folder, steps)


def _suggest(folder: Path, steps: dict[str, str]) -> None:
    say("\nNext:")
    for command, purpose in {f"cd {quoted(folder)}": "", **steps}.items():
        say(f"  {command:36}{purpose and f'# {purpose}'}".rstrip())


def _arrange_password(game: CampaignSettings) -> dict[str, str]:
    """Help the QM to set the password, and return any shell commands that they must still run."""
    _tell(credentials.how_to_get_one(game))
    if credentials.login(game).secret():
        _tell(f"There is a password in {credentials.source(game)} already, and it will be used.")
        return {}
    if game.mail.oauth:
        return {}
    if not credentials.has_keyring():
        _tell(f"This machine has no keyring for the password, so {credentials.WITHOUT_KEYRING}.")
        return {"read -rs PBP_PASSWORD": "paste the password", "export PBP_PASSWORD": ""}
    if _on_a_terminal():
        try:
            if secret := _ask_secret("\nApp password (or Enter, to do this later)"):
                credentials.store(game, secret)
                say("It is in the system keyring.")
                return {}
        except (Refusal, click.Abort) as refusal:  # the campaign is made all the same
            say(str(refusal))
    return {"pbp password": "keep the password in the system keyring"}


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask(question: str, read: Callable[[str], T], default: str | None = None) -> T:
    while True:
        try:
            return read(click.prompt(question, default).strip())
        except Refusal as refusal:
            say(str(refusal))


def _ask_secret(question: str) -> str:
    return str(click.prompt(question, "", hide_input=True, show_default=False)).strip()


def _tell(paragraph: str) -> None:
    say(f"\n{wrapped(paragraph)}")
