import shutil
import socket
from types import SimpleNamespace

import pytest

from tests.support.forks import until
from tests.support.live import repeats, save, text_of


def test_two_servers_cannot_run_one_campaign(live, serve, start):
    first = serve(live)
    second = start("serve", live.folder)
    assert second.wait() == 1 and "already running" in second.log
    first.kill()
    serve(live)


def test_the_shell_works_while_the_server_does(live, smtp, serve, pbp):
    server = serve(live)
    for number in range(8):
        live.write(f"[[1d6 # mail {number}]]")
        pbp("-C", live.folder, "post", "--as", "Bob", f"[[1d6 # shell {number}]]")
        if number % 2:
            pbp("-C", live.folder, "poll")

    def told():
        return sum(text_of(mail).count("1d6 (") for mail in list(smtp.received))

    until(lambda: told() >= 48)
    server.stop()
    assert len(live.labels()) == len(set(live.labels())) == 16
    assert told() == 48 and not repeats(smtp.received)
    assert "failed" not in server.log


def test_broken_folders_stall_no_other_and_are_taken_up_once_mended(new_live, smtp, serve):
    games = sound, mistyped, corrupt, hanging = [new_live(name) for name in "abcd"]
    for game in games:
        game.write(f"[[1d6 # {game.folder.name}]]")
    hanging.qm("Dawn breaks.")
    corrupt.campaign.database.close()
    settings, database = mistyped.folder / "campaign.toml", corrupt.folder / "campaign.sqlite"
    good = {path: path.read_bytes() for path in (settings, database)}
    settings.write_text("name = Fens")
    database.write_bytes(b"moth-eaten" * 1000)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        hanging.edit(mail={"imap": f"imaps://{place}", "smtp": f"smtps://{place}"})
        server = serve(*games)
        smtp.wait_for(3)
        assert sound.labels() == ["a"]

        database.unlink()
        server.says("has gone")
        for path, content in good.items():
            save(path, content)
        smtp.wait_for(9)
        server.stop()  # without waiting for the hanging server
    assert (mistyped.labels(), corrupt.labels()) == (["b"], ["c"])
    assert server.log.count("failed") == 3
    assert "campaign.toml" in server.log and "pbp restore" in server.log


def test_an_edited_template_is_picked_up(live, smtp, serve):
    server = serve(live)
    template = live.folder / "templates" / "mail" / "relay.txt"
    template.parent.mkdir(parents=True)
    for edits, words in enumerate(["Hark!", "Listen well!"], 1):
        save(template, words.encode())
        server.says("edited files are now in use", times=edits)
        live.write("[[1d6]]")
        assert words in text_of(smtp.wait_for(3 * edits)[-1])


def test_folders_with_one_address_are_refused(live, new_live, tmp_path, start, serve):
    twin = SimpleNamespace(folder=shutil.copytree(live.folder, tmp_path / "twin"))
    refused = start("serve", live.folder, twin.folder)
    assert refused.wait() == 1 and refused.log.count("both have the address") == 1

    server = serve(live, twin, new_live("hills"))
    server.says("both have the address", times=2)
    assert server.log.count("serving") == 1


def test_games_on_one_mailbox_share_a_connection_and_a_download(
    new_live, dovecot, smtp, start_proxy, serve, status
):
    proxy = start_proxy(dovecot.port)
    heard = []
    proxy.rewrite = lambda data: heard.append(data) or data.replace(b" STARTTLS", b"")
    bare = new_live("bare", imap=proxy.url("imap"))
    fens, hills = (new_live(name, beside=bare, imap=proxy.url("imap")) for name in ("f", "h"))
    games = [bare, fens, hills]
    address = {game: game.campaign.settings.address for game in games}

    fens.write("[[1d6 # early]]")
    fens.poll()  # so that they start from different places
    server = serve(*games)
    until(lambda: all("Last read" in status(game) for game in games))
    heard.clear()
    for game in games:
        game.write(f"[[1d6 # {game.folder.name}-only]]")
    fens.arrive(fens.signed("Ann", "[[1d6 # both]]", Cc=address[hills]))
    smtp.wait_for(3 + 9 + 2)
    server.stop()

    assert [game.labels() for game in games] == [["bare-only"], ["early", "f-only"], ["h-only"]]
    assert sum("Send it to one game" in text_of(mail) for mail in smtp.received) == 2
    conversation = b"".join(heard)
    assert conversation.count(b"-only]]") == 3 and b"Logged in" not in conversation
    assert conversation.count(b"BYE") <= 1


def test_games_on_one_account_share_its_cap(new_live, smtp, serve):
    # Four welcomes and two relays leave three, which is as many as the second game has members.
    first = new_live(daily_cap=9)
    second = new_live("hills", beside=first, daily_cap=9)
    first.qm("Day.")
    first.poll()
    second.wait(hours=-1)  # so that its relays have waited as long as they may
    second.qm("Night.")
    server = serve(first, second)
    assert "close to its cap" in text_of(smtp.wait_for(3)[2])
    server.stop()
    assert len(smtp.received) == 3


def test_two_games_pointed_at_each_other_fall_silent(new_live, dovecot, smtp):
    games = first, second = new_live("fens", players=()), new_live("hills", players=())
    first.qm(f"[[player add Hills {second.mailbox}]]")
    second.qm(f"[[player add Fens {first.mailbox}]]")
    first.qm("Dawn breaks. [[1d6 # dawn]]")
    carried = []
    for _ in range(3):
        smtp.received.clear()
        for game in games:
            game.poll()
        for mail in smtp.received:
            dovecot.append(mail.recipient, mail.raw)
        carried.append(len(smtp.received))
    assert carried == [3, 0, 0]
    assert (first.labels(), second.labels()) == (["dawn"], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("campaign.toml", b"name = Fens", "line 1"),
        ("templates/mail/notice.txt", b"{% if", "line 1"),
    ],
)
def test_after_a_bad_edit_play_goes_on_and_the_qm_is_told(live, smtp, serve, name, content, cause):
    (live.folder / "templates" / "mail").mkdir(parents=True)
    server = serve(live)
    path = live.folder / name
    good = path.read_bytes() if path.exists() else b"{{ words }}"
    save(path, content)
    (told,) = smtp.wait_for(1)
    assert told.recipient == "qm@players.test" and cause in text_of(told)

    save(path, content)
    live.write("[[1d6 # leap]]")
    smtp.wait_for(4)
    save(path, good)
    server.says("edited files are now in use")
    server.stop()
    assert live.labels() == ["leap"] and len(smtp.received) == 4
