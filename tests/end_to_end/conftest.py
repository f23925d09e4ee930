from itertools import count

import pytest

from tests.support import sabotage
from tests.support.forks import Process
from tests.support.live import LiveGame


@pytest.fixture
def smtp(start_smtp, dovecot):
    return start_smtp(tls="implicit", password=dovecot.password)


@pytest.fixture
def new_live(tmp_path, dovecot, smtp, nameserver, monkeypatch):
    """Makes a LiveGame. One that is `beside` another has a plus address at its mailbox.

    `at` gives the mailbox and the address instead.
    """
    monkeypatch.setenv("PBP_PASSWORD", dovecot.password)
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    games = []

    def make(name="fens", beside=None, players=("Ann", "Bob"), at=None, **mail):
        mailbox = beside.mailbox if beside else dovecot.new_user()
        address = mailbox.replace("@", f"+{name}@") if beside else mailbox
        mailbox, address = at or (mailbox, address)
        mail = {"imap": dovecot.url, "smtp": smtp.url, **mail}
        folder = tmp_path / name
        games.append(LiveGame(folder, dovecot, nameserver, mailbox, address, players, **mail))
        return games[-1]

    yield make
    for game in games:
        game.campaign.database.close()


@pytest.fixture
def live(new_live):
    """Ann and Bob play, so each post is three mails: a receipt and two relays."""
    return new_live()


@pytest.fixture
def start(tmp_path):
    """Starts pbp as a process."""
    started, numbers = [], count()

    def start(*args, sabotage=None):
        started.append(Process(args, tmp_path / f"{next(numbers)}.log", sabotage))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def serve(start):
    """Starts `pbp serve` on these games, with its pauses shortened."""

    def serve(*games):
        server = start("serve", *(game.folder for game in games), sabotage=sabotage.hurry)
        server.says("serving")
        return server

    return serve


@pytest.fixture
def status(pbp):
    return lambda game: pbp("-C", game.folder, "status").output
