from pbp.game.splitting import Typed, split_post
from pbp.schedule.digest.nightly import send_now
from pbp.store.tables import OutboundStatus

COMMANDS = "[[1d4]] ［［1d6］］ 【【1d8】】 [roll 1d10]"


def nightly(game):
    game.sent()
    send_now(game.campaign)
    (mail,) = game.sent("qm", "digest")
    return mail


def offered(text):
    return sorted(line.strip() for line in text.splitlines() if line.lstrip().startswith("→"))


def test_status_and_the_digest_offer_the_same_commands(game):
    game.post("Ann", "[[belief goal: Cheese]]")
    claim = game.post("Ann", "[[claim goal fulfilled]]").id
    game.qm("[[turn 48h]]")
    with game.campaign.write() as tx:
        failed, bounced = tx.outbox.queued("receipt")
        bounced.raw = None  # as it is once it has been sent
        failed.status, bounced.status = OutboundStatus.FAILED, OutboundStatus.BOUNCED
    game.receive(game.letter("Bob", "Unsigned."))
    game.receive(game.letter("Zed", "A stranger."))
    expected = [
        f"→ approve {claim}  ·  deny {claim}",
        "→ dismiss",
        "→ held  ·  discard strangers",
        "→ release 1  ·  discard 1",
        "→ retry  ·  dismiss",
        "→ turn extend 24h  ·  turn end",
    ]
    assert offered(game.qm("[[status]]").text) == expected
    game.mail("qm", "[[status]]")
    by_mail = offered(game.sent("qm", "receipt")[-1].text)
    assert by_mail == offered(nightly(game).text)
    assert [line.replace("[[", "").replace("]]", "") for line in by_mail] == expected
    assert f"→ [[approve {claim}]]  ·  [[deny {claim}]]" in by_mail


def test_a_command_with_a_dot_in_it_is_one_button(game):
    ballot = game.qm("[[ballot: Which way?]]").id
    game.post("Ann", "[X] Ford · by night")
    game.post("Bob", "[X] Hill")
    game.qm("[[close]]")
    assert f">[[tiebreak {ballot}: Ford · by night]]</a>" in nightly(game).html


def test_status_cuts_a_long_queue_short(game):
    for _ in range(14):
        game.qm("[[ballot: Which way?]]")
        game.post("Ann", "[X] Ford")
        game.post("Bob", "[X] Hill")
        game.qm("[[close]]")
    text = game.qm("[[status]]").text
    assert text.count("→ tiebreak") == 12
    assert "And 2 more → pbp review" in text


def test_no_command_of_a_strangers_is_shown_so_that_it_could_run(game):
    game.receive(game.letter("Zed", f"{COMMANDS}\n/roll 1d12", Subject=COMMANDS))
    game.receive(game.letter("Bob", "Unsigned.", Subject=COMMANDS))
    shown = [game.qm(f"[[{command}]]").text for command in ("status", "held", "held 1")]
    for text in [*shown, nightly(game).text]:
        assert "1d8" in text
        commands = {p.text for p in split_post(game.campaign.ruleset, text) if isinstance(p, Typed)}
        assert commands <= {"release 2", "discard 2", "held", "discard strangers"}
