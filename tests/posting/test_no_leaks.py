"""Random games, in which each word is unique and belongs to the readers that its mail promised."""

import random
import re
from dataclasses import dataclass
from itertools import count
from urllib.parse import unquote

import pytest

from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from tests.support.pictures import with_picture

PLAYERS = ("ann", "bob", "cat")
QMS = frozenset({"qm", "mo"})
EVERYONE = frozenset({*PLAYERS, *QMS, "public"})
WORD = re.compile(r"zq[a-z]{3}", re.I)


@dataclass
class Word:
    readers: frozenset
    scene: str | None = None
    """The title of the private scene that would make it public."""
    taken_back: bool = False


def promised(mail):
    """Who a mail says will read a reply."""
    who = re.search(r"A reply to this mail goes to (.*)\.", mail.text)[1].lower()
    if who == "everyone":
        return EVERYONE
    return QMS | {mail.member} | {name for name in PLAYERS if name in who}


class RandomGame:
    def __init__(self, game, seed):
        self.game, self.chance = game, random.Random(seed)
        self.words, self.revealed, self.numbers = {}, set(), count()
        self.unanswered = list(game.welcomes.values())
        self.prose = []

    def word(self, readers, scene=None):
        number = next(self.numbers)
        word = "zq" + "".join(chr(97 + number // 26**place % 26) for place in range(3))
        self.words[word] = Word(readers, scene)
        return word

    def readers(self, word):
        known = self.words[word.lower()]
        if known.taken_back:
            return QMS
        return EVERYONE if known.scene in self.revealed else known.readers

    def check(self, reader, shown):
        for found in WORD.finditer(shown):
            assert reader in self.readers(found[0]), shown[
                max(found.start() - 300, 0) : found.end()
            ]

    def deliver(self):
        for mail in self.game.sent(gathered=self.chance.random() < 0.5):
            files = [each.get_filename() for each in mail.message.iter_attachments()]
            shown = f"{mail.message['Subject']} {mail.text} {unquote(mail.html)} {files}"
            for reader in promised(mail):  # whoever would get a careless quote of it
                self.check(reader, shown)
            self.unanswered.append(mail)

    def reply(self, mail):
        chance, author = self.chance, mail.member
        title = WORD.search(str(mail.message["Subject"]))
        scene = title[0] if title else None
        readers = EVERYONE if scene in self.revealed else promised(mail)
        subject = f"Re: {mail.message['Subject']}"
        if chance.random() < 0.1:
            subject, readers, scene = "For the GM only", QMS | {author}, None
        prose = self.word(readers, scene)
        command = chance.choice(self.commands(author, readers, scene))()
        quote = "".join(f"> {line}\n" for line in mail.text.splitlines())
        text = f"{prose} {command}\n\n{quote}"
        letter = self.game.letter(author, text, replying_to=mail, Subject=subject)
        if chance.random() < 0.1:
            letter = with_picture(letter, f"{self.word(readers, scene)}.jpg")
        fate = self.game.receive(letter, trust=True)
        if fate == "refused" and author in QMS:  # sent back whole, for its slip
            return
        assert fate == "played"
        with self.game.campaign.read() as tx:
            self.prose.append((tx.ledger.last_post, author, prose, mail))

    def commands(self, author, readers, scene):
        other, own = self.chance.choice(PLAYERS), QMS | {author}

        def here():
            return self.word(readers, scene)

        def to_other():
            return self.word(own | ({other} & readers))

        anyones = [
            lambda: "",
            lambda: "[[status]] [[party]] [[lore]]",
            lambda: "[[recap]] [[search zq]]",
            lambda: f"[[lore {here()}: {here()}]]",
            lambda: f"[[loot: {here()}]]",
            lambda: f"[[1d20 # {here()}]]",
            lambda: f"[[ooc: {here()}]]",
            lambda: f"[[whisper {other}: {to_other()}]]",
            lambda: f"[[whisper qm: {self.word(own)}]]",
            lambda: f"[[wisper {other}: {self.word(own)}]]",
            lambda: f"[[secret 1d20 # {self.word(own)}]]",
            lambda: f"[[macro axe: 1d8 # {here()}]] [[macro {here()}: 1d6]]",
            lambda: "[[axe]] [[macro]] [[table loot]] [[table]]",
        ]
        if author not in QMS:
            return [
                *anyones,
                lambda: f"[[belief world: {here()}]]",
                lambda: f"[[claim goal upheld: {here()}]]",
            ]
        return [
            *anyones,
            lambda: f"[[note: {self.word(QMS)}]]",
            lambda: f"[[table loot: {here()}; {here()}]] [[table {here()}: a; b]]",
            lambda: f"[[secret lore {self.word(QMS)}: {self.word(QMS)}]]",
            lambda: f"[[draft {self.word(QMS)}: {self.word(QMS)}]] [[drafts]]",
            lambda: f"[[note: {self.word(QMS)}]] [[trun 2h]]",
            lambda: f"[[turn 2h: {here()}]]",
            lambda: f"[[call {other} 1d20: {here()}]]",
            lambda: f"[[call {other} 1d6 privately: {to_other()}]]",
            lambda: f"[[undo {self.past_entry()}]]",
        ]

    def past_entry(self):
        """Undoing an edit, a retraction or a reveal would change who may read its words."""
        with self.game.campaign.read() as tx:
            entry = tx.ledger.entry(self.chance.randrange(1, tx.ledger.next_entry))
        return 1 if entry.verb in ("edit", "retract", "reveal") else entry.id

    def split(self):
        players = self.chance.sample(PLAYERS, self.chance.randint(1, 2))
        readers = QMS | set(players)
        title = self.word(readers)
        self.words[title].scene = title
        self.game.qm(f"{self.word(readers, title)} [[scene {', '.join(players)}: {title}]]")

    def reveal(self):
        if titles := [word for word, known in self.words.items() if known.scene == word]:
            title = self.chance.choice(titles)
            if not self.game.attempt("qm", f"[[reveal {title}]]").post.entries[0].refused:
                self.revealed.add(title)

    def revise(self):
        if self.prose:
            number, author, word, mail = self.prose.pop(self.chance.randrange(len(self.prose)))
            was = self.words[word]
            edit = f"[[edit {number}: {self.word(was.readers, was.scene)}]]"
            command = self.chance.choice([edit, f"[[retract {number}]]"])
            self.game.mail(author, command, replying_to=mail)
            was.taken_back = True

    def change_delivery(self):
        member, how = self.chance.choice([*PLAYERS, "mo"]), self.chance.choice(["each", "digest"])
        self.game.qm(f"[[player set {member} delivery {how}]]")

    def let_time_pass(self):
        self.game.wait(hours=self.chance.choice([1, 23]))
        keep_time(self.game.campaign)
        nightly.send_now(self.game.campaign)

    def step(self):
        rare = [self.split, self.reveal, self.revise, self.change_delivery, self.let_time_pass]
        if self.unanswered and self.chance.random() < 0.7:
            self.reply(self.unanswered.pop(self.chance.randrange(len(self.unanswered))))
        else:
            self.chance.choice(rare)()
        if self.chance.random() < 0.5:  # so that some mail is still unsent when a post is revised
            self.deliver()


@pytest.mark.parametrize("seed", [2, 10])
def test_no_one_is_shown_words_from_a_thread_that_they_are_not_in(new_game, pbp, tmp_path, seed):
    game = new_game(players=map(str.title, PLAYERS))
    for player in PLAYERS:
        game.import_sheet(player, f"Mouse of {player}\nGoal: Cheese")
    game.qm("[[player add Mo mo@players.test qm]] Dusk.")
    played = RandomGame(game, seed)
    for _ in range(70):
        played.step()
    nightly.send_now(game.campaign)
    played.deliver()

    def run(*args):
        return pbp("-C", game.folder, *args).output

    def exported(*args):
        run("export", "html", folder := tmp_path / "-".join(["copy", *args]), *args)
        files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".jpg")
        return " ".join(path.read_text() for path in files)

    run("export", "ledger", tmp_path / "dice.json")
    played.check("public", (tmp_path / "dice.json").read_text())
    played.check("public", exported() + run("export", "bbcode", "-", "--all"))
    for player in PLAYERS:
        log = run("log", "--as", player, "--last", 0)
        played.check(player, log + run("log", "--as", player, "--json", "--search", "zq"))
        played.check(player, exported("--as", player) + run("status", "--as", player))
        played.check("public", run("sheet", "show", player, "--json"))
        # Nor is anything kept from those who were promised it.
        theirs = {word for _, _, word, _ in played.prose if player in played.readers(word)}
        assert theirs <= set(WORD.findall(log))
