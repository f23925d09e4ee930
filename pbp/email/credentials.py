"""The mail servers, and the password that is never written down."""

import os
import subprocess
from contextlib import suppress
from functools import partial
from typing import Literal

from pbp.campaign.settings import FILE, CampaignSettings
from pbp.email.protocol.routing import mailbox_of
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.providers import provider_for
from pbp.refusal import Refusal

KEYRING_SERVICE = "pbp"
COMMAND_SECONDS = 60
WITHOUT_KEYRING = f"set PBP_PASSWORD, or password_command under [mail] in {FILE}"

Source = Literal["PBP_PASSWORD", "password_command", "the system keyring"]


def server(settings: CampaignSettings, protocol: Literal["imap", "smtp"]) -> Server:
    if not (url := getattr(settings.mail, protocol)):
        raise Outage(
            f"No {protocol.upper()} server is set. Set {protocol} under [mail] in {FILE}, "
            f"or PBP_{protocol.upper()}."
        )
    return Server.parse(url, protocol)


def login(settings: CampaignSettings) -> Login:
    provider = provider_for(settings.address)
    shared = provider and provider.plus_addresses
    name = settings.mail.login or (mailbox_of(settings.address) if shared else settings.address)
    return Login(name, partial(_secret, settings, name), settings.mail.oauth)


def source(settings: CampaignSettings) -> Source:
    if os.environ.get("PBP_PASSWORD"):
        return "PBP_PASSWORD"
    return "password_command" if settings.mail.password_command else "the system keyring"


def how_to_get_one(settings: CampaignSettings) -> str:
    if provider := provider_for(settings.address):
        return f"{provider.password_help} See {provider.password_link}"
    return "Most providers want an app password, made in the account's security settings."


def has_keyring() -> bool:
    import keyring

    try:
        return bool(keyring.get_keyring().priority > 0)
    except RuntimeError:  # how a backend says that it cannot work here
        return False


def store(settings: CampaignSettings, password: str) -> None:
    import keyring
    from keyring.errors import KeyringError

    name = login(settings).name
    with suppress(KeyringError):
        keyring.set_password(KEYRING_SERVICE, name, password)
    if _from_keyring(name) != password:
        raise Refusal(
            f"The system keyring did not keep the password. Unlock it, or {WITHOUT_KEYRING}."
        )


def _secret(settings: CampaignSettings, name: str) -> str | None:
    match source(settings):
        case "PBP_PASSWORD":
            return os.environ["PBP_PASSWORD"]
        case "password_command":
            return _ask(settings.mail.password_command or "")
    return _from_keyring(name)


def _ask(command: str) -> str:
    """Run the password command in a shell, as mbsync and msmtp do, and return its first line."""
    problem = "printed nothing"
    try:
        ran = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8-sig",
            timeout=COMMAND_SECONDS,
            check=True,
        )
        if secret := ran.stdout.partition("\n")[0].strip():
            return secret
    except subprocess.TimeoutExpired:
        problem = f"did not finish in {COMMAND_SECONDS} seconds"
    except (OSError, ValueError, subprocess.SubprocessError):
        problem = "failed"
    # Its output could hold the secret, so none of it is shown.
    raise Outage(f"The password_command in {FILE} {problem}. Run it by hand to see why.")


def _from_keyring(name: str) -> str | None:
    import keyring
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(KEYRING_SERVICE, name)
    except KeyringError:  # a headless machine has no keyring
        return None
