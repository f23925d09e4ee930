"""pbp export ledger and pbp verify, with evidence taken from the players' own mail."""

import json
import re

import pytest

from pbp.cli import exports
from pbp.dice.chain import GENESIS, Link
from pbp.dice.seeded import commitment, seeded
from pbp.schedule.digest import nightly


class Table:
    """Three rolls by mail and a secret one, the digest that reveals them, and one roll more."""

    def __init__(self, game, pbp, file):
        self.game, self.pbp, self.file = game, pbp, file
        self.commitments = re.findall(r"epoch \d: (\w{32})", game.welcomes["ann"].text)
        self.roll("Bob", "[[1d20 # swim]]")
        self.head = self.roll("Ann", "[[8d100 # leap]] [[secret 8d100 # steal]] [[2d6+1 # land]]")
        nightly.send_now(game.campaign)
        self.roll("Bob", "[[1d6]]")
        pbp("-C", game.folder, "export", "ledger", file)
        self.ledger = json.loads(file.read_text())

    def roll(self, name, text):
        self.game.mail(name, text)
        receipt, *_ = self.game.sent(name.lower(), "receipt")
        return re.search(r"after roll \d+: (\w{16})", receipt.text)[1]

    def verify(self, *evidence, status=0):
        self.file.write_text(json.dumps(self.ledger))
        return " ".join(self.pbp("verify", self.file, *evidence, status=status).output.split())

    def verify_against_mail(self, status=0):
        return self.verify("--commitment", self.commitments[0], "--head", self.head, status=status)

    def rechain(self):
        """What a careful forger would do last."""
        head = GENESIS
        for number, roll in enumerate(self.ledger["rolls"], start=1):
            roll["number"] = number
            head = roll["head"] = Link(**roll).hash(head)


@pytest.fixture
def table(game, pbp, tmp_path):
    return Table(game, pbp, tmp_path / "dice.json")


def test_an_honest_ledger_passes_and_the_report_says_how_far(table):
    report = table.verify_against_mail()
    assert "No fault was found in this ledger of 4 public rolls." in report
    assert "The faces of 3 rolls follow from a revealed seed." in report
    assert "The faces of 1 roll cannot be checked yet." in report
    assert "Yours match epoch 1." in report
    assert "They do not vouch for 1 roll in epoch 2." in report
    assert "Yours vouch for rolls 1 to 3" in report
    assert "They do not vouch for roll 4." in report
    assert "The host" not in report


def test_evidence_can_be_given_many_times(table):
    first, second = table.commitments
    last = table.ledger["rolls"][-1]["head"]
    report = table.verify(
        *("--commitment", first.upper(), "--commitment", second[:16]),
        *("--head", last, "--head", table.head),
    )
    assert "Yours match epochs 1 and 2." in report
    assert "They will vouch for 1 roll only once the seed is revealed." in report
    assert "Yours vouch for rolls 1 to 4" in report
    assert "They cannot show whether later rolls were left off the end." in report


def test_with_no_evidence_the_report_says_how_little_is_shown(table):
    report = table.verify()
    assert "You gave none, so nothing shows that the seeds were fixed beforehand." in report
    assert "You gave none, so rolls could have been altered or left out" in report
    assert "Yours are from before the first roll" in table.verify("--head", GENESIS)


def alter_a_face(rolls):
    rolls[0]["faces"][0] = rolls[0]["faces"][0] % 20 + 1


def alter_a_total(rolls):
    rolls[2]["total"] += 1


def omit(rolls):
    del rolls[1]


def cut_short(rolls):
    del rolls[2:]


def reorder(rolls):
    rolls[1], rolls[2] = rolls[2], rolls[1]


@pytest.mark.parametrize("forge", [alter_a_face, alter_a_total, omit, cut_short, reorder])
def test_a_forgery_fails_even_with_its_chain_written_anew(table, forge):
    forge(table.ledger["rolls"])
    assert "ask the QM" in table.verify_against_mail(status=1)
    table.rechain()
    assert "ask the QM" in table.verify_against_mail(status=1)


def test_a_swapped_seed_fails_even_with_everything_made_to_agree(table):
    other, epoch = bytes(32), table.ledger["epochs"][0]
    epoch["seed"] = other.hex()
    assert "does not match its commitment" in table.verify(status=1)

    epoch["commitment"] = commitment(other)
    for roll in table.ledger["rolls"][:3]:
        roll["faces"] = faces_from(other, table.ledger, roll)
    table.rechain()
    table.verify()
    assert "a seed was swapped" in table.verify("--commitment", table.commitments[0], status=1)


def faces_from(seed, ledger, roll):
    of_roll = {name: roll[name] for name in ("epoch", "member", "post", "place")}
    source = seeded(seed, campaign=ledger["campaign"], **of_roll)
    return [source(sides) for sides in roll["sides"]]


def test_a_reveal_exposes_no_secret_roll_and_no_open_seed(table):
    text, game = table.file.read_text(), table.game
    with game.campaign.read() as tx:
        epochs = [(e.seed.hex(), e.secret_seed.hex()) for e in tx.seeds.epochs()]
    assert [seed in text for seed, _ in epochs] == [True, False, False]
    assert not any(secret in text for _, secret in epochs)
    assert "steal" not in text
    assert "players.test" not in text

    log = json.loads(table.pbp("-C", game.folder, "log", "--json").stdout)
    faces = {roll["label"]: roll["faces"] for entry in log for roll in entry["rolls"]}
    revealed, leap = bytes.fromhex(epochs[0][0]), table.ledger["rolls"][1]
    assert faces_from(revealed, table.ledger, leap) == faces["leap"]
    assert faces_from(revealed, table.ledger, leap | {"place": 2}) != faces["steal"]


def test_the_hosts_rolls_and_a_restore_are_reported(game, pbp):
    game.qm("[[1d6]]")
    with game.campaign.write() as tx:
        tx.chain.mark_break()
    printed = pbp("-C", game.folder, "export", "ledger", "-").stdout
    report = pbp("verify", "-", input=printed).output
    assert "The host made 1 roll" in report
    assert "A backup was restored after roll 1." in report


def test_a_file_is_read_as_editors_save_it(table):
    resaved = json.dumps(table.ledger, indent=2).replace("\n", "\r\n")
    table.file.write_bytes(resaved.encode("utf-8-sig"))
    table.pbp("verify", table.file, "--head", table.head)
    table.pbp("-C", table.game.folder, "export", "ledger", table.file)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a sound dice ledger"),
        (b"[" * 900, "not a sound dice ledger"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b" " * 1_000_001, "over the limit of 1 MB"),
    ],
    ids=["empty", "nested", "utf-16", "large"],
)
def test_other_files_are_refused(pbp, tmp_path, monkeypatch, content, complaint):
    monkeypatch.setattr(exports, "MAX_LEDGER_BYTES", 1_000_000)
    (file := tmp_path / "dice.json").write_bytes(content)
    assert complaint in pbp("verify", file, status=1).stderr


def test_an_export_overwrites_nothing_but_a_ledger(game, pbp):
    settings = game.folder / "campaign.toml"
    before = settings.read_bytes()
    refused = pbp("-C", game.folder, "export", "ledger", settings, status=1)
    assert "is not a dice ledger" in refused.stderr
    assert settings.read_bytes() == before


def test_a_retracted_label_is_left_out_and_the_report_says_what_that_costs(table):
    before = table.ledger["rolls"][0]["head"]
    table.game.post("Ann", "[[retract]]")
    table.pbp("-C", table.game.folder, "export", "ledger", table.file)
    table.ledger = json.loads(table.file.read_text())
    assert [roll["label"] for roll in table.ledger["rolls"]] == ["swim", None, None, None]
    last = table.ledger["rolls"][-1]["head"]
    report = table.verify("--head", last)
    assert "The faces of 3 rolls follow" in report and "do not vouch for rolls 1 to 3" in report
    assert "do not vouch for rolls 2 to 3" in table.verify("--head", last, "--head", before)
    table.ledger["rolls"][1]["faces"].reverse()
    assert "but its seed gives" in table.verify(status=1)
