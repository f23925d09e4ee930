"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import re
import shlex
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from pbp.app import rulebook
from pbp.game.grammar import read_command
from pbp.refusal import Refusal
from scripts.reference import GENERATED

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(post|console|toml)(?: as (\w+))?\n(.*?)^```", re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def table(page, new_game, mail_servers, nameserver, monkeypatch):
    """The ruleset's example sheets go to Ann and Bob. Dee has no character."""
    rules = "gritwit" if page.stem == "gritwit" else "bretwalda"
    game = new_game(rules, players=("Ann", "Bob", "Dee"))
    game.now = datetime.now(UTC)  # the shell's commands run on the real clock
    sheets = shutil.copytree(ROOT / "campaigns" / rules / "sheets", game.folder / "sheets")
    in_order = sorted(sheets.iterdir(), reverse=rules == "gritwit")
    for player, sheet in zip(("Ann", "Bob"), in_order, strict=True):
        game.import_sheet(player, sheet.read_text())
    monkeypatch.setenv("PBP_IMAP", mail_servers.imap_url)
    monkeypatch.setenv("PBP_SMTP", mail_servers.smtp_url)
    monkeypatch.setenv("PBP_PASSWORD", mail_servers.password)
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    monkeypatch.chdir(game.folder)
    return game


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_every_example_runs(page, table, pbp, monkeypatch):
    for kind, author, text in EXAMPLE.findall(page.read_text()):
        if kind == "post":
            assert table.post(author or "Ann", text).post.entries
        elif kind == "toml":
            top = "name = 'x'\nrules = 'bretwalda'\naddress = 'a@x.test'\nqm = 'b@x.test'\n"
            Path("example").mkdir(exist_ok=True)
            Path("example/campaign.toml").write_text(top + text)
            pbp("-C", "example", "status")
        else:
            for line in text.splitlines():
                run_in_shell(pbp, monkeypatch, line.removeprefix("$ "))
            monkeypatch.chdir(table.folder)


def run_in_shell(pbp, monkeypatch, line):
    match shlex.split(line):
        case ["cd", folder]:
            monkeypatch.chdir(folder)
        case ["pbp", "serve"]:  # one round of it; tests/end_to_end has the server itself
            pbp("poll")
        case ["pbp", *args]:
            pbp(*args)
        case ["echo", text, "|", "pbp", *args]:
            pbp(*args, input=text)
        case _:
            pytest.fail(f"no way to run: {line}")


@each_page
def test_every_command_in_the_text_exists(page):
    def exists(command, rules):
        try:
            return read_command(rulebook(rules), command)
        except Refusal:
            return False

    if page.stem == "systems":  # tests/rulesets/systems runs these, in the page's own system
        return
    commands = re.findall(r"`\[\[(\w[^`]*?)\]\]`", page.read_text())
    assert [c for c in commands if not (exists(c, "bretwalda") or exists(c, "gritwit"))] == []


@each_page
def test_every_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([\w./-]+)[#)"]', page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name]() + "\n", "run scripts/docs"


def test_each_step_of_the_walk_through_is_where_it_says():
    steps = re.findall(r"`([\w/]+\.py)`: `(\w+)`", (ROOT / "docs/architecture.md").read_text())
    assert len(steps) == 10
    assert [s for s in steps if f"def {s[1]}(" not in (ROOT / "pbp" / s[0]).read_text()] == []
