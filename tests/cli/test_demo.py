import json


def test_the_demo_plays_a_belief_through_to_the_digest(pbp, tmp_path, monkeypatch):
    # A real game's servers may be in the environment. The demo must keep to its own.
    for name in ("IMAP", "SMTP"):
        monkeypatch.setenv(f"PBP_{name}", f"{name.lower()}://127.0.0.1:1")
    monkeypatch.setenv("PBP_PASSWORD", "a real one")
    shown = pbp("demo", "--into", tmp_path / "demo").output

    assert "Experience Dice" in shown
    pages = {path.stem[2:]: path.read_text() for path in (tmp_path / "demo" / "mail").iterdir()}
    assert "ran from it once" in pages["bobs-private-receipt"]
    assert "ran from it once" not in pages["bobs-nightly-digest"]
    assert "ran from it once" not in pages["ann-gets-bobs-post-less-his-whisper"]
    log = json.loads(pbp("-C", tmp_path / "demo", "log", "--json").stdout)
    assert not any(entry["refused"] for entry in log)
    assert sum(len(entry["rolls"]) for entry in log if entry["message_id"]) == 3
