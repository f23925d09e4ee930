from datetime import time

import pytest

from pbp.campaign import settings
from pbp.refusal import Refusal

CLEAN = """\
name = "Mice"
rules = "toy"
address = "game@pbp.test"
qm = "qm@players.test"
timezone = "Europe/London"
digest_time = "21:30"
[mail]
poll_seconds = 5
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "campaign.toml").write_bytes(text.encode(encoding))
        return settings.load(tmp_path)

    return load


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        (" = ", "\xa0=\xa0"),
        ("name =", "\ufeff# My game\nName="),
        ('"toy"', '" Toy "'),
        ("game@pbp.test", "The Game <Game@PBP.test>"),
        ("Europe/London", "europe/london"),
        ("Europe/London", "London"),
        ('digest_time = "21:30"', 'Digest-Time = "9.30 PM"'),
        ('"21:30"', "21:30:00"),
        ("[mail]\npoll_seconds = 5", '[Mail]\nPOLL_SECONDS = "5"'),
    ],
)
def test_settings_read_alike_however_they_are_typed(load, clean, typed):
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)
    assert load(CLEAN).digest_time == time(21, 30)


@pytest.mark.parametrize(
    ("clean", "typed", "says"),
    [
        ("timezone", "timzone", "Did you mean “timezone”"),
        ("Europe/London", "Europe/Lodnon", "timezone is wrong.*such as Europe/London"),
        ("21:30", "25:00", "digest_time is wrong.*18:00"),
        ("21:30", "25pm", "digest_time is wrong.*18:00"),
        ('"toy"', '"bretwolda"', "Did you mean “bretwalda”"),
        ("= 5", "= 0", "mail.poll_seconds should be greater than or equal to 1"),
        ("poll_seconds = 5", 'imap = "imap.example.org"', "mail.imap is wrong.*imaps://"),
        ("poll_seconds = 5", 'timezone = "UTC"', "timezone belongs at the top"),
        ("poll_seconds = 5", 'password = "hunter2"', "does not belong here"),
        ("poll_seconds = 5", "[house]\nupheld = {dice = -1}", "house.upheld.dice should be"),
        ('qm = "qm@players.test"\n', "", "qm is missing"),
        ("qm@players.test", "game@pbp.test", "game\\+game@pbp.test"),
        ("name =", "My game\nname =", "line 1"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_should_be(load, clean, typed, says):
    with pytest.raises(Refusal, match=says) as refusal:
        load(CLEAN.replace(clean, typed))
    assert "hunter2" not in str(refusal.value)


def test_another_encoding_is_named(load):
    with pytest.raises(Refusal, match="UTF-8"):
        load(CLEAN, "utf-16")


def test_a_known_provider_fills_in_the_servers_and_the_environment_overrides(load, monkeypatch):
    monkeypatch.setenv("PBP_SMTP", "smtp://127.0.0.1:2525")
    mail = load(CLEAN.replace("pbp.test", "gmail.com")).mail
    assert "imap.gmail.com" in mail.imap
    assert (mail.smtp, mail.daily_cap) == ("smtp://127.0.0.1:2525", 500)


def test_changing_the_qms_address_hands_the_game_over(game):
    path = game.folder / "campaign.toml"
    path.write_text(path.read_text().replace("qm@players.test", "heir@players.test"))
    game.reopen()
    assert game.mail("qm", "Mine.") == "stranger"
    assert game.mail("heir", "[[award Pip glory 1]]") == "played"


def test_the_rules_cannot_change_under_the_sheets(game):
    path = game.folder / "campaign.toml"
    path.write_text(path.read_text().replace('"toy"', '"bretwalda"'))
    with pytest.raises(Refusal, match="began under the toy rules"):
        game.reopen()
