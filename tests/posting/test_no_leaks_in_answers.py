"""The random games of test_no_leaks.py, with the notebook being written in and read."""

from tests.posting.test_no_leaks import PLAYERS, QMS, RandomGame

QUESTIONS = ["recap 30", "search zq", "lore", "lore Inn", "party", "clock", "date", "notes", "loot"]


class GameWithNotebook(RandomGame):
    def commands(self, author, readers, scene):
        def here():
            return self.word(readers, scene)

        anyones = [
            *[lambda: f"[[{self.chance.choice(QUESTIONS)}]]"] * 8,
            lambda: f"[[lore Inn: {here()}]]",
            lambda: f"[[npc {here()}: {here()}]]",
            lambda: f"[[loot: {here()}]]",
            lambda: f"[[note: {self.word(QMS | {author})}]]",
            lambda: f"[[whisper qm: {self.word(QMS | {author})}]]",
            lambda: f"[[cross out {self.chance.choice(['Inn', 'Doom'])}]]",
        ]
        if author not in QMS:
            return [*anyones, lambda: f"[[describe: {here()}]]", lambda: f"[[condition: {here()}]]"]
        return [
            *anyones,
            lambda: f"[[secret lore Inn: {self.word(QMS)}]]",
            lambda: f"[[secret clock Doom {self.word(QMS)} 9]]",
            lambda: f"[[clock {here()} 9]]",
            lambda: f"[[date: {here()}]]",
            lambda: "[[tick Doom]]",
        ]

    def revise(self):
        """An answer that is already on its way cannot be called back, so it is delivered first."""
        self.deliver()
        super().revise()


def test_no_answer_has_words_from_a_narrower_thread_than_its_mail(new_game, pbp, tmp_path):
    game = new_game(players=map(str.title, PLAYERS))
    for player in PLAYERS:
        game.import_sheet(player, f"Mouse of {player}")
    game.qm("[[player add Mo mo@players.test qm]] Dusk.")
    played = GameWithNotebook(game, seed=1)
    for _ in range(40):
        played.step()
    played.deliver()
    for player in PLAYERS:
        questions = " ".join(f"[[{each}]]" for each in QUESTIONS)
        played.check(player, game.attempt(player, questions).text)
        played.check(player, pbp("-C", game.folder, "log", "--as", player, "--last", 0).output)
    pbp("-C", game.folder, "export", "html", tmp_path / "site")
    for path in (tmp_path / "site").iterdir():
        if path.suffix in (".html", ".js"):
            played.check("public", path.read_text(encoding="utf-8"))
