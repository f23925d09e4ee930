"""Settings of the common mail providers, so that an address is enough to set up a game.

docs/hosting.md says where each figure was confirmed.
"""

from dataclasses import dataclass
from urllib.parse import urlsplit

# Proton is read through its Bridge, on the game's own machine, so it has no entry below.
_PROTON = ("proton.me", "protonmail.com", "protonmail.ch", "pm.me")


@dataclass(frozen=True, kw_only=True)
class Provider:
    name: str
    domains: tuple[str, ...]
    imap_url: str
    smtp_url: str
    oauth: bool = False  # it takes only an OAuth2 token, never a password
    daily_cap: int | None  # recipients in a rolling day; None if it publishes no figure
    password_help: str
    password_link: str
    alters_mail: bool = False  # it rewrites what it stores, which breaks players' signatures
    plus_addresses: bool  # mail to game+anything@ reaches game@


def _domains(name: str, endings: str) -> tuple[str, ...]:
    return tuple(f"{name}.{ending}" for ending in endings.split())


PROVIDERS = (
    Provider(
        name="Gmail",
        domains=("gmail.com", "googlemail.com"),
        imap_url="imaps://imap.gmail.com:993",
        smtp_url="smtps://smtp.gmail.com:465",
        daily_cap=500,
        password_help="Turn on 2-Step Verification for the Google account, "
        "then create an app password.",
        password_link="https://myaccount.google.com/apppasswords",
        plus_addresses=True,
    ),
    Provider(
        name="Fastmail",
        domains=(*_domains("fastmail", "com fm net org us ca co.uk com.au de fr nl"), "sent.com"),
        imap_url="imaps://imap.fastmail.com:993",
        smtp_url="smtps://smtp.fastmail.com:465",
        daily_cap=4000,
        password_help="Create an app password in Fastmail's Settings, under Privacy & Security. "
        "The Basic plan has none, and a trial account sends only 120 mails a day.",
        password_link="https://www.fastmail.help/hc/en-us/articles/360058752854",
        plus_addresses=True,
    ),
    Provider(
        name="iCloud",
        domains=("icloud.com", "me.com", "mac.com"),
        imap_url="imaps://imap.mail.me.com:993",
        smtp_url="smtp://smtp.mail.me.com:587",
        daily_cap=1000,
        password_help="Turn on two-factor authentication for the Apple Account, "
        "then create an app-specific password under Sign-In and Security.",
        password_link="https://support.apple.com/102654",
        plus_addresses=True,
    ),
    Provider(
        name="Yahoo",
        domains=(
            # Not yahoo.co.jp, which is another company with other servers.
            *_domains("yahoo", "com ca co.uk co.in com.au com.br com.mx de es fr ie in it"),
            "ymail.com",
            "rocketmail.com",
        ),
        imap_url="imaps://imap.mail.yahoo.com:993",
        smtp_url="smtps://smtp.mail.yahoo.com:465",
        daily_cap=None,
        password_help="Create an app password on the Account Security page, "
        "under External connections.",
        password_link="https://help.yahoo.com/kb/generate-manage-rd-party-passwords-sln15241.html",
        plus_addresses=False,
    ),
    Provider(
        name="Outlook.com",
        domains=(
            *_domains("outlook", "com com.au com.br de es fr ie in it jp"),
            *_domains("hotmail", "com ca co.uk com.au com.br de es fr it nl"),
            *_domains("live", "com ca co.uk com.au de fr it nl"),
            "msn.com",
        ),
        imap_url="imaps://outlook.office365.com:993",
        smtp_url="smtp://smtp-mail.outlook.com:587",
        oauth=True,
        daily_cap=None,
        password_help="Outlook.com takes no app password. Allow IMAP in its settings, "
        "and set password_command in campaign.toml to one that prints an OAuth2 token.",
        password_link="https://learn.microsoft.com/exchange/client-developer/legacy-protocols/"
        "how-to-authenticate-an-imap-pop-smtp-application-by-using-oauth",
        alters_mail=True,
        plus_addresses=True,
    ),
)


def provider_for(address: str) -> Provider | None:
    domain = address.strip().rpartition("@")[2].lower()
    return next((provider for provider in PROVIDERS if domain in provider.domains), None)


def alters_mail(address: str, imap_url: str) -> bool:
    """Whether a mailbox is known to be at a host that rewrites the mail it stores."""
    host = urlsplit(imap_url).hostname
    return address.rpartition("@")[2] in _PROTON or any(
        provider == provider_for(address) or host == urlsplit(provider.imap_url).hostname
        for provider in PROVIDERS
        if provider.alters_mail
    )
