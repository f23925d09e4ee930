"""A marker goes into every kind of secret. Then Bob, and the public, get all that they can."""

import re

from pbp.campaign.bundled import bundled

SHEETS = bundled("campaigns") / "bretwalda" / "sheets"
MARKERS = re.compile("zq[a-z]+|4242|3737", re.I)

ANNS_SECRETS = [
    "[[whisper qm: zqwhisper is under the stone]]",
    "[[whisper Cy: zqtoplayer is the word]]",
    "[[secret 1d20 # zqsecretroll]]",
    "[[1d20 secret]] [[secret check sneak: zqsecretcheck]]",
    "[[blind check notice: zqblind]]",
    "[[wisper qm: zqmisspelt]]",
    "[[whisper Nobody: zqunknown]]",
    "[[whisper qm: a [[1d6]] zqnested]]",
    "[whisper qm: zqsingle]",
    "[[whisper qm: zqunclosed",
    "[[order: I slip away to zqorder {1d6}]]",
    "[[secret belief goal: zqrefused]]",
]
QMS_SECRETS = [
    "[[whisper Ann: zqfromqm lies beyond the third hill]]",
    "[[note: zqnote]]",
    "[[call all check notice vs 4242 hidden]]",
    "[[call Eadgyth check ken privately: zqprivatecall]]",
    "[[secret 1d6 # zqqmroll]]",
    "[[check hunt as Zqnpc]] [[award Zqnpc dice 1: zqnpcaward]] [[sheet Zqnpc]]",
    "[[belief goal as Zqnpc: zqnpcbelief]] [[set Zqnpc xp 3737: zqset]]",
    "[[call Wulfric check sneak against Zqnpc check notice]]",
    "[[awrad zqslip]]",
    "[[preview Bob]] zqpreview",
]


def test_no_secret_reaches_an_outsider(new_game, pbp, tmp_path):
    game = new_game("bretwalda", players=("Ann", "Bob", "Cy"))
    wulfric = (SHEETS / "wulfric.txt").read_text()
    game.import_sheet("Ann", (SHEETS / "eadgyth.txt").read_text())
    game.import_sheet("Bob", wulfric)
    game.import_sheet("npc", "Zqnpc\n" + wulfric.split("\n", 1)[1] + "\nNotes\n- zqnpcnote")

    for number, secret in enumerate(QMS_SECRETS):
        game.mail("qm", f"The night wears on, hour {number}. {secret}")
    answer = game.post("Ann", "[[check notice]] [[check ken]]")
    for number, secret in enumerate(ANNS_SECRETS):
        game.mail("Ann", f"I keep watch, hour {number}. {secret}", Subject="zqsubject")
    hidden = game.post("Ann", "[[secret 1d8 # zqruled]]")
    game.qm(f"[[rule {answer.id} vs 3737]] [[rule {hidden.id} mod 1]] [[undo {hidden.id}: zqundo]]")

    mails = game.sent()
    for receipt in [mail for mail in mails if mail.member == "ann" and MARKERS.search(mail.text)]:
        quoted = "".join(f"> {line}\n" for line in receipt.text.splitlines())
        bare = "\n".join(receipt.text.splitlines()[1:-2])  # a quote with nothing to mark it
        game.mail("Ann", f"[[ooc: so]]\n\n{quoted}")
        game.mail("Ann", f"[[ooc: so]]\n\n{bare}")
    probes = ["sheet Zxnpc", "sheet Eadgyth", "whisper Zxnpc: hi", "attack Zxnpc", "status", "help"]
    game.mail("Bob", "[[check notice]] [[check sneak]] " + "".join(f"[[{p}]]" for p in probes))

    def run(*args, status=0):
        return pbp("-C", game.folder, *args, status=status).output

    run("digest")
    mails += game.sent()
    run("export", "html", tmp_path / "out" / "public")
    run("export", "html", tmp_path / "out" / "bob", "--as", "Bob")
    run("export", "ledger", tmp_path / "out" / "dice.json")
    run("export", "bbcode", tmp_path / "out" / "forum.txt", "--all")
    outside = [
        *(f"{m.message['Subject']} {m.text} {m.html}" for m in mails if m.member == "bob"),
        *(path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()),
        run("log", "--as", "Bob", "--last", 0),
        run("log", "--as", "Bob", "--json"),
        run("status", "--as", "Bob"),
        run("sheet", "show", "Eadgyth", "--as", "Bob", "--json"),
        run("sheet", "show", "Zxnpc", "--as", "Bob", status=1),
        run("log", "--as", "Bob", "--character", "Zxnpc", status=1),
    ]
    assert any(mail.kind == "digest" and mail.member == "bob" for mail in mails)
    assert "I keep watch, hour 11." in "".join(outside)
    without_hashes = re.sub(r"[0-9a-f]{16,}|\d+\.\d+|<\d[^@>]*@", "", " ".join(outside))
    assert re.findall(f".{{0,60}}(?:{MARKERS.pattern})", without_hashes, re.I) == []

    # The search would have found them: the QM sees all that were sent.
    planted = set(MARKERS.findall(" ".join(ANNS_SECRETS + QMS_SECRETS))) - {"zqpreview", "zqslip"}
    assert planted <= set(MARKERS.findall(run("log", "--json")))
