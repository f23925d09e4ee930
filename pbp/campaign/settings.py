"""campaign.toml, and the environment that overrides it."""

import os
import re
import tomllib
from collections.abc import Iterator
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, model_validator

from pbp import rulesets
from pbp.campaign.zones import zone_name
from pbp.commands.pace.times import read_clock
from pbp.email.protocol.lists import MailingList
from pbp.email.protocol.transport.account import Server
from pbp.email.protocol.transport.providers import provider_for
from pbp.game.house import House, Settings, checked
from pbp.game.names import choose, fold
from pbp.game.sheet import Name
from pbp.game.state import explain
from pbp.refusal import Refusal
from pbp.regex import Regex

FILE = "campaign.toml"
NO_MAIL = {"address": "no-mailbox@pbp.invalid", "qm": "no-address@pbp.invalid"}
"""These stand in for the addresses of a game that is played only on a forum."""

M = TypeVar("M", bound=Settings)

_ADDRESS = Regex(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*")
_SECONDS = Regex(r"(?<=:\d\d):\d\d")


def mail_address(typed: str) -> str:
    """An address as we compare it. Accepts `Ann <ann@example.org>`."""
    address = typed.rpartition("<")[2].strip("> \t").lower().removeprefix("mailto:")
    if not _ADDRESS.fullmatch(address):
        raise Refusal(f"“{typed}” should be a mail address, such as ann@example.org.")
    return address


def _clock_time(typed: Any) -> time:
    return typed if isinstance(typed, time) else read_clock(_SECONDS.sub("", str(typed)))


def _rules(typed: str) -> str:
    if typed.lower().endswith(".toml"):
        return rulesets.FILE
    return choose("ruleset", fold(typed).replace(" and ", " "), rulesets.names())


def _web_address(typed: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^\s/]+/\S+", typed.strip()):
        raise Refusal(f"“{typed}” should be a thread's whole address, starting with https://.")
    return typed.strip()


MailAddress = Annotated[str, checked(mail_address)]
ImapUrl = Annotated[str, checked(lambda url: Server.parse(url, "imap") and url)]
SmtpUrl = Annotated[str, checked(lambda url: Server.parse(url, "smtp") and url)]


class MailSettings(Settings):
    imap: ImapUrl | None = Field(
        default=None,
        description="Where the game's mail is read. imap:// means STARTTLS. PBP_IMAP overrides it.",
        examples=["imaps://imap.example.org:993"],
    )
    smtp: SmtpUrl | None = Field(
        default=None,
        description="Where its mail is sent. smtp:// means STARTTLS. PBP_SMTP overrides it.",
        examples=["smtps://smtp.example.org:465"],
    )
    login: str | None = Field(
        default=None,
        description="The name to log in with, if it is not the game's address.",
        examples=["me@example.org"],
    )
    password_command: str | None = Field(
        default=None,
        description="A command that prints the password or token, in place of the system keyring.",
        examples=["pass show mail/game"],
    )
    oauth: bool = Field(default=False, description="Log in by XOAUTH2, with that command's token.")
    folder: str = Field(default="INBOX", description="The folder to read. It is never changed.")
    daily_cap: int | None = Field(
        default=None,
        ge=1,
        description="The most mails to send in 24 hours. Known providers have their own figure.",
        examples=[500],
    )
    posts_per_hour: int = Field(
        default=120, ge=1, description="A member's further posts wait their turn. None is dropped."
    )
    poll_seconds: int = Field(
        default=60,
        ge=1,
        description="How often to look for mail that the server has not announced.",
    )


class ListSettings(Settings):
    address: MailAddress | None = Field(
        default=None,
        description="The list's posting address. Public results go there, in place of relays.",
        examples=["fens@lists.example.org"],
    )
    trust: bool = Field(
        default=True,
        description="Take the list's word for who wrote a post, where it shows that it checked. "
        "Any other post that comes by the list must be confirmed by its author.",
    )
    trust_unchecked: bool = Field(
        default=False,
        description="Take the list's signed word even where it shows no check. "
        "If it accepts a forged From, anyone can then post as any player.",
    )
    unsubscribed: list[MailAddress] = Field(
        default=[],
        description="The addresses of members who are not on the list. They still get relays.",
    )
    footer: str | None = Field(
        default=None,
        description="The first words of the list's footer, if its owner has written their own.",
        examples=["The Fens list is run by"],
    )


class ForumSettings(Settings):
    thread: Annotated[str, checked(_web_address)] | None = Field(
        default=None,
        description="The address of the game's thread, which is then followed from that page or "
        "post on. With it, a game needs no mailbox.",
        examples=["https://forum.example.org/threads/the-fens.123/"],
    )
    poll_minutes: int = Field(default=15, ge=1, description="How often to look for new posts.")


class CampaignSettings(Settings):
    name: Name = Field(description="Stands in the subject of every mail.")
    rules: Annotated[str, checked(_rules)] = Field(
        description=f"{', '.join(rulesets.SHIPPED)}, or {rulesets.FILE} for a system of your own."
    )
    address: MailAddress = Field(description="The game's own mailbox, which players write to.")
    qm: MailAddress = Field(description="The quest master's own address.")
    timezone: Annotated[str, checked(zone_name)] = Field(
        default="UTC", description="For the digest and for deadlines."
    )
    digest_time: Annotated[time, checked(_clock_time, before=True)] = Field(
        default=time(21), description="When the nightly digest goes out."
    )
    pause_at_weekends: bool = Field(
        default=False, description="Leave Saturday and Sunday out of a deadline such as 48h."
    )
    fight_turn_days: int = Field(
        default=2,
        ge=0,
        le=365,
        description="After this many days, a silent player's turn in a fight passes. 0 is never.",
    )
    mail: MailSettings = MailSettings()
    list: ListSettings = Field(
        default=ListSettings(),
        description="For a game on a Mailman 3, Google Groups or groups.io list. "
        "Subscribe the game's address to it first.",
    )
    forum: ForumSettings = ForumSettings()
    house: House = House()

    @model_validator(mode="after")
    def _two_mailboxes(self) -> Self:
        if self.address == self.qm:
            local, _, domain = self.qm.partition("@")
            raise ValueError(
                "address is the QM's own, so the game would read your mail and answer itself. "
                f"Give the game its own mailbox, or a plus address such as {local}+game@{domain}"
            )
        if self.list.address in (self.address, self.qm):
            raise ValueError(
                f"{self.list.address} cannot be the list's address too, or secrets would go to "
                "the list. The game and the QM each need a mailbox of their own"
            )
        return self

    @property
    def has_mailbox(self) -> bool:
        return self.address != NO_MAIL["address"]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def mailing_list(self) -> MailingList | None:
        if not self.list.address:
            return None
        return MailingList(self.list.address, self.address, f"[{self.name}]", self.list.footer)


def load(folder: Path) -> CampaignSettings:
    path = folder / FILE
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig").replace("\xa0", " "))
        return validated(written, _environment())
    except (FileNotFoundError, NotADirectoryError):
        raise Refusal(
            f"There is no {FILE} in {folder}. Name a campaign's folder with “pbp -C DIR”, "
            "or make one with “pbp init”."
        ) from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        form = 'name = "value", with straight quotes, and a comment starts with #'
        raise Refusal(f"{path}: {error}. A setting is written {form}.") from None
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None


def validated(written: dict[str, Any], overrides: dict[str, str] | None = None) -> CampaignSettings:
    written = _respelt(CampaignSettings, written)
    if "address" not in written and isinstance(forum := written.get("forum"), dict):
        written = (NO_MAIL if forum.get("thread") else {}) | written
    house = written.pop("house", {})
    if isinstance(mail := written.setdefault("mail", {}), dict):
        mail |= overrides or {}
    settings = _validate(CampaignSettings, written)
    rules = rulesets.house(settings.rules)
    if provider := provider_for(settings.address):
        usual: dict[str, Any] = {
            "imap": provider.imap_url,
            "smtp": provider.smtp_url,
            "daily_cap": provider.daily_cap,
        }
        if "imap" not in mail and "smtp" not in mail:
            usual["oauth"] = provider.oauth
        settings = settings.model_copy(update={"mail": _validate(MailSettings, usual | mail)})
    return settings.model_copy(update={"house": _validate(rules, _respelt(rules, house), "house.")})


def _environment() -> dict[str, str]:
    overrides = {}
    for protocol in ("imap", "smtp"):
        if url := os.environ.get(variable := f"PBP_{protocol.upper()}"):
            try:
                Server.parse(url, protocol)
            except Refusal as refusal:
                raise Refusal(
                    f"it is overridden by {variable}, which is wrong. {refusal}"
                ) from None
            overrides[protocol] = url
    return overrides


def _respelt(model: type[Settings], written: Any) -> Any:
    """Correct the case and hyphens of settings' names, and refuse any name that is unknown."""
    if not isinstance(written, dict):
        return written
    respelt = {}
    for typed, value in written.items():
        if fold(typed) == "password":
            raise Refusal("a password does not belong here. Use “pbp password”, or PBP_PASSWORD.")
        if home := next(_sections_with(typed, model), None):
            raise Refusal(f"{typed} belongs {home}.")
        name = choose("setting", typed, model.model_fields)
        if name in respelt:
            raise Refusal(f"{name} is set twice. Keep one.")
        inner = model.model_fields[name].annotation
        nested = isinstance(inner, type) and issubclass(inner, Settings) and inner is not House
        respelt[name] = _respelt(inner, value) if nested else value  # type: ignore[arg-type]
    return respelt


def _sections_with(typed: str, model: type[Settings]) -> Iterator[str]:
    homes: dict[type[Settings], str] = {
        CampaignSettings: "at the top, above every [section]",
        MailSettings: "under [mail]",
        ListSettings: "under [list]",
        ForumSettings: "under [forum]",
    }
    name = fold(typed).replace(" ", "_")
    if name not in model.model_fields:
        yield from (home for other, home in homes.items() if name in other.model_fields)


def _validate(model: type[M], values: Any, prefix: str = "") -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = explain(error).replace("Field required", "is missing")
        raise Refusal(f"{prefix}{problem}{'' if problem.endswith('?') else '.'}") from None
