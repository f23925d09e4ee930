from pbp.service import duties
from pbp.service.incoming import inbox
from pbp.service.opening import open_campaign
from pbp.store.tables import Stage


def test_a_second_process_sends_while_a_backlog_is_played(new_game, smtp, monkeypatch):
    game = new_game("bretwalda")
    monkeypatch.setenv("PBP_SMTP", smtp.url)
    monkeypatch.setenv("PBP_PASSWORD", smtp.password)
    monkeypatch.setattr(duties, "BACKLOG", 4)
    monkeypatch.setattr(duties, "_fetch", lambda campaign: None)
    monkeypatch.setattr(inbox, "BATCH", 2)
    campaign = open_campaign(game.folder)  # on the real clock
    inbox.receive(campaign, [game.letter("Ann", f"[[1d6 # {n}]]") for n in range(4)], trust=True)

    # The parent is held up after its first batch, so only the other process can send that.
    duties.poll(campaign, lambda done: smtp.wait_for(6, seconds=60))

    ids = [mail.message["Message-ID"] for mail in smtp.received]
    assert len(ids) == len(set(ids)) == 12
    with campaign.looking() as sitting:
        assert sitting.outtray.at(Stage.QUEUED) == []
    campaign.database.close()
