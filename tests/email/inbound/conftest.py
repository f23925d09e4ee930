import pytest


@pytest.fixture
def sign(nameserver, monkeypatch):
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    return lambda raw, domain="players.test", **how: nameserver.sign(raw, domain, **how)
