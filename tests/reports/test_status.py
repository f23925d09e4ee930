import shutil

from pbp.schedule.digest import nightly


def test_the_qm_is_told_when_the_disk_is_nearly_full(game, monkeypatch):
    nightly.send_now(game.campaign)
    game.sent()
    assert "disk" not in game.qm("[[status]]")
    nearly_full = shutil.disk_usage(game.folder)._replace(free=3_400_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: nearly_full)
    nightly.send_now(game.campaign)
    assert "3 MB left" in game.sent("qm", "digest")[0].text
    assert "3 MB left" in game.qm("[[status]]")
    assert "disk" not in game.post("Ann", "[[status]]")
