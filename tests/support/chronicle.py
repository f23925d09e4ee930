"""Exporting a game's chronicle, and reading it back."""

from base64 import b64decode

from selectolax.lexbor import LexborHTMLParser

from pbp.campaign.notifications import Attachment
from pbp.game.splitting import split_post
from pbp.posting.shell import post_from_shell
from pbp.reports.chronicle import site

PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class Chronicle:
    def __init__(self, game, name=None):
        self.folder = game.folder / "chronicle"
        with game.campaign.read() as tx:
            site.write(tx, name and tx.named(name), self.folder, lambda done: None)

    def __contains__(self, words):
        return any(words.encode() in file.read_bytes() for file in self.folder.iterdir())

    def find(self, page, selector):
        return LexborHTMLParser((self.folder / page).read_text(encoding="utf-8")).css(selector)

    def words(self, page, selector):
        return [" ".join(node.text().split()) for node in self.find(page, selector)]


def post_picture(game, text, name="map.png", content=PNG, content_type="image/png"):
    parts = split_post(game.campaign.ruleset, text)
    post_from_shell(game.campaign, parts, "qm", [Attachment(name, content_type, content)])
