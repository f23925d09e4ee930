import re
import tomllib

import pytest

from pbp.campaign import settings
from pbp.cli import creating
from pbp.email import credentials
from pbp.store.database import Database, StorageFault
from tests.support.keyrings import memory_keyring

FLAGS = ("--rules", "bretwalda", "--address", "saga@gmail.com", "--qm", "me@example.org")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "games" / "fen-country"


@pytest.fixture
def ring():
    with memory_keyring() as ring:
        yield ring


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(creating, "_on_a_terminal", lambda: True)


def test_an_address_is_enough_for_a_known_provider(pbp, folder, monkeypatch):
    monkeypatch.setattr(creating, "get_localzone_name", lambda: "Europe/Oslo")
    said = pbp("init", folder, *FLAGS).output
    game = settings.load(folder)
    assert (game.name, game.timezone) == ("Fen Country", "Europe/Oslo")
    assert (game.mail.imap, game.mail.daily_cap) == ("imaps://imap.gmail.com:993", 500)
    for advice in ("apppasswords", "PBP_PASSWORD", "pbp doctor", "pbp serve"):
        assert advice in said


def test_a_providers_figures_are_shown_but_not_frozen(pbp, folder):
    pbp("init", folder, *FLAGS, "--smtp", "smtp://127.0.0.1:2525", "--name", 'The "Fens"')
    path = folder / "campaign.toml"
    text, before = path.read_text(), settings.load(folder)
    assert tomllib.loads(text)["mail"] == {"smtp": "smtp://127.0.0.1:2525"}
    path.write_text(re.sub("# (?=(imap|daily_cap|oauth|folder) = )", "", text))
    assert tomllib.loads(path.read_text())["mail"]["daily_cap"] == 500
    assert settings.load(folder) == before
    assert before.name == 'The "Fens"'


def test_the_campaign_is_its_owners_alone(pbp, folder):
    pbp("init", folder, *FLAGS)
    assert [path for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077] == []


def test_a_folder_with_other_things_in_it_keeps_its_permissions(pbp, folder):
    folder.mkdir(parents=True, mode=0o755)
    (folder / "notes.txt").touch()
    pbp("init", folder, *FLAGS)
    assert folder.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    ("flags", "status", "says"),
    [
        (FLAGS[:2], 2, "Missing --address, --qm"),
        ((*FLAGS, "--qm", "saga@gmail.com"), 1, "saga+game@gmail.com"),
        ((*FLAGS, "--qm", "me"), 1, "should be a mail address"),
        ((*FLAGS, "--timezone", "Europe/Olso"), 1, "Europe/Oslo"),
        ((*FLAGS, "--imap", "imaps://me:hunter2@example.org"), 1, "holds a password"),
    ],
)
def test_off_a_terminal_a_bad_or_missing_flag_is_an_error(pbp, folder, flags, status, says):
    said = pbp("init", folder, *flags, status=status, input="an answer\n").output
    assert says in said
    assert "hunter2" not in said
    assert not folder.parent.exists()


def test_a_failure_on_the_way_leaves_nothing(pbp, folder, monkeypatch):
    def full_disk(database):
        raise StorageFault("The disk is full.")

    monkeypatch.setattr(Database, "_migrate", full_disk)
    assert "disk is full" in pbp("init", folder, *FLAGS, status=1).output
    assert not folder.parent.exists()


def test_a_campaign_is_never_made_over_another(pbp, game):
    before = (game.folder / "campaign.toml").read_bytes()
    assert "already a campaign" in pbp("init", game.folder, *FLAGS, status=1).output
    assert (game.folder / "campaign.toml").read_bytes() == before


def test_on_a_terminal_it_asks_until_the_answers_will_do(pbp, folder, terminal, ring):
    answers = [
        *(str(folder), "", "bretwolda", "Bretwalda"),
        *("me+fens@example.org", "me+fens@example.org", "Me <me@example.org>"),
        *("", "mail.example.org:587", "", " abcd efgh "),
    ]
    said = pbp("init", input="\n".join(answers) + "\n").output
    game = settings.load(folder)
    assert (game.name, game.rules, game.qm) == ("Fen Country", "bretwalda", "me@example.org")
    assert game.mail.imap == "imaps://imap.example.org"
    assert game.mail.smtp == "smtp://mail.example.org:587"
    assert ring.passwords == {("pbp", "me@example.org"): "abcd efgh"}
    assert "Did you mean “bretwalda”" in said
    assert "abcd" not in said + (folder / "campaign.toml").read_text()


def test_with_everything_given_a_terminal_is_asked_nothing(pbp, folder, terminal, monkeypatch):
    monkeypatch.setenv("PBP_IMAP", "imap://127.0.0.1:1143")
    monkeypatch.setenv("PBP_SMTP", "smtp://127.0.0.1:1025")
    monkeypatch.setenv("PBP_PASSWORD", "hunter2")
    monkeypatch.setattr("click.prompt", lambda question, *_, **__: pytest.fail(question))
    pbp("init", folder, *FLAGS, "--address", "game@example.org")
    assert "127.0.0.1" not in (folder / "campaign.toml").read_text()


def test_outlook_is_told_of_tokens_and_not_asked_for_a_password(pbp, folder, terminal, ring):
    said = pbp("init", folder, *FLAGS, "--address", "saga@outlook.com").output
    assert "OAuth2" in said
    assert "App password (" not in said
    assert settings.load(folder).mail.oauth


def test_password_stores_and_replaces(pbp, new_game, ring):
    game = new_game(address="me+fens@gmail.com")
    for typed in ("first\n", "second\r\n"):
        pbp("-C", game.folder, "password", input=typed)
    assert "nothing has changed" in pbp("-C", game.folder, "password", input="", status=1).output
    login = credentials.login(game.campaign.settings)
    assert (login.name, login.secret()) == ("me@gmail.com", "second")


def test_password_says_when_it_was_not_kept(pbp, game):
    assert "no keyring" in pbp("-C", game.folder, "password", input="x\n", status=1).output
    with memory_keyring() as ring:
        ring.locked = True
        assert "Unlock it" in pbp("-C", game.folder, "password", input="x\n", status=1).output
