import pytest

from pbp.email.protocol.transport.account import Server
from pbp.email.protocol.transport.providers import PROVIDERS, provider_for


@pytest.mark.parametrize(
    ("address", "name"),
    [
        (" Game+Saga@GMail.com ", "Gmail"),
        ("game@fastmail.fm", "Fastmail"),
        ("game@me.com", "iCloud"),
        ("game@yahoo.co.uk", "Yahoo"),
        ("game@hotmail.fr", "Outlook.com"),
    ],
)
def test_an_address_finds_its_provider(address, name):
    assert provider_for(address).name == name


@pytest.mark.parametrize("address", ["", "a@example.org", "a@gmail.com.example", "a@yahoo.co.jp"])
def test_other_addresses_find_none(address):
    assert provider_for(address) is None


@pytest.mark.parametrize("provider", PROVIDERS, ids=lambda provider: provider.name)
def test_each_scheme_suits_its_port(provider):
    imap, smtp = Server.parse(provider.imap_url, "imap"), Server.parse(provider.smtp_url, "smtp")
    assert (imap.port, imap.implicit_tls) == (993, True)
    assert (smtp.port, smtp.implicit_tls) in [(465, True), (587, False)]
